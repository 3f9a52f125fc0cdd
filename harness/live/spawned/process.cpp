#include <skewbench/core/temporary_file.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/client/access.h>
#include <skewbench/harness/live/spawned/process.h>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

namespace skewbench::live {
namespace {

struct ChildSetup {
  int input = -1;
  int output = -1;
  const char* folder = "/";
  bool dies_with_us = false;
};

std::vector<char*> environment_without_passwords() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = split(*entry, '=')[0];
    if (std::ranges::count(kPasswordVariables, name) == 0) kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

/// posix_spawn cannot ask for a signal at the parent's death.
pid_t start_child(std::vector<std::string> command, const ChildSetup& setup) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  const std::vector<char*> environment = environment_without_passwords();
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw RunError("cannot start {}: {}", command[0], std::strerror(errno));
  if (child > 0) return child;

  setsid();
  // Either may have the number of a standard stream, if we were started without that one.
  const int input = fcntl(setup.input, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int output = fcntl(setup.output, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const bool is_orphan =
      setup.dies_with_us && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent);
  if (!is_orphan && chdir(setup.folder) == 0 && dup2(input, STDIN_FILENO) >= 0 &&
      dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0) {
    execve(words[0], words.data(), environment.data());
  }
  _exit(EXIT_FAILURE);
}

/// Its group too, in case it is a script that wraps the real program.
void end_child(pid_t child) {
  kill(child, SIGKILL);
  kill(-child, SIGKILL);
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

/// In memory if possible: a cluster node saves its map for every slot that moves.
std::string scratch_home() {
  return temporary_folder(access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp");
}

Descriptor open_null_device() { return {open("/dev/null", O_RDWR | O_CLOEXEC), "open /dev/null"}; }

Descriptor open_log_in(const ScratchFolder& folder) {
  std::string pattern = folder.path() / "log-XXXXXX";
  return {mkostemp(pattern.data(), O_CLOEXEC | O_APPEND), "make a log file"};
}

}  // namespace

std::optional<std::string> find_program(std::string_view name) {
  const char* const folders = std::getenv("PATH");
  for (const std::string_view folder : split(folders != nullptr ? folders : "", ':')) {
    if (folder.empty()) continue;
    std::filesystem::path path = std::filesystem::absolute(folder) / name;
    std::error_code unreadable;
    if (is_regular_file(path, unreadable) && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

ScratchFolder::ScratchFolder() {
  const auto home = std::filesystem::absolute(scratch_home());
  std::string pattern = home / "skewbench-live-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw RunError("cannot make a folder in {}: {}; set TMPDIR", home.string(),
                   std::strerror(errno));
  }
  path_ = pattern;
  try {
    start_watcher();
  } catch (const Error&) {
    rmdir(path_.c_str());
    throw;
  }
}

void ScratchFolder::start_watcher() {
  std::array ends{-1, -1};
  const Descriptor watched(pipe2(ends.data(), O_CLOEXEC) == 0 ? ends[0] : -1, "make a pipe");
  lifeline_.emplace(ends[1], "make a pipe");
  watcher_ = start_child({"/bin/sh", "-c", R"(read -r _; command -p rm -rf -- "$1")", "sh", path_},
                         {.input = watched.get(), .output = open_null_device().get()});
  fcntl(lifeline_->get(), F_SETFD, 0);  // Later children inherit it.
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  end_child(watcher_);
}

Process::Process(const std::vector<std::string>& command, const ScratchFolder& folder)
    : log_(open_log_in(folder)),
      id_(start_child(command, {.input = open_null_device().get(),
                                .output = log_.get(),
                                .folder = folder.path().c_str(),
                                .dies_with_us = true})) {}

Process::~Process() {
  if (!status_) end_child(id_);
}

bool Process::has_ended() {
  if (int status = 0; !status_ && waitpid(id_, &status, WNOHANG) != 0) status_ = status;
  return status_.has_value();
}

std::string Process::output() const {
  struct stat about = {};
  fstat(log_.get(), &about);
  std::string text(about.st_size, '\0');
  text.resize(std::max<ssize_t>(pread(log_.get(), text.data(), text.size(), 0), 0));
  return text;
}

std::string Process::last_words() const {
  constexpr std::size_t kLastWordsBytes = 240;
  std::string text = output();
  text.erase(0, text.size() - std::min(text.size(), kLastWordsBytes));
  std::ranges::replace(text, '\n', ' ');
  return text.empty() ? "it printed nothing" : std::string(trimmed(text));
}

}  // namespace skewbench::live
