#pragma once

#include <skewbench/harness/client/descriptor.h>

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace skewbench::live {

/// The executable of that name in PATH.
std::optional<std::string> find_program(std::string_view name);

/// A temporary folder that goes with everything in it, even if this program is killed: a small
/// watcher removes it once this program and all its Processes have ended.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  void start_watcher();

  std::filesystem::path path_;
  std::optional<Descriptor> lifeline_;  // The watcher waits until every copy of this is closed.
  pid_t watcher_ = 0;
};

/// A child that is killed when this object goes or this thread ends, however that happens. It is
/// out of the terminal's reach, and gets no password from the environment.
class Process {
 public:
  /// Runs `command`, whose first word is a path, in `folder`, which must outlive it.
  Process(const std::vector<std::string>& command, const ScratchFolder& folder);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  bool has_ended();
  bool has_succeeded() { return has_ended() && status_ == 0; }
  /// What it has written so far, to either stream.
  std::string output() const;
  /// The end of that, on one line.
  std::string last_words() const;

 private:
  Descriptor log_;
  pid_t id_;
  std::optional<int> status_;
};

}  // namespace skewbench::live
