#pragma once

#include <cstdio>
#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace skewbench {

/// Whoever read the output has gone, as `| head` does. That is no failure.
struct OutputClosed : std::exception {};

/// Buffered text for a file or standard output. A failed write, as on a full disk, is a RunError.
/// Text that was not flushed is dropped, so an error leaves as little behind as it can.
class Output {
 public:
  static Output standard();
  static Output file(const std::filesystem::path& path);
  /// For standard output, but held in a temporary file until flush(): for results that are
  /// written while their input may yet prove damaged.
  static Output standard_when_whole();
  /// A file that has no name, for copy_to().
  static Output temporary();
  /// Hands its text to `sink`, in large pieces.
  static Output into(std::function<void(std::string_view)> sink);

  void write(std::string_view text) {
    if (buffer_.size() + text.size() >= kBufferBytes) return drain(text);
    buffer_ += text;
  }
  void flush();
  /// Writes all that a temporary file holds to `out`.
  void copy_to(Output& out);
  bool is_terminal() const;

 private:
  static constexpr std::size_t kBufferBytes = std::size_t{64} << 10;
  using FileHandle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  Output() = default;
  Output(FileHandle file, std::string name);
  void drain(std::string_view more = {});

  FileHandle file_{nullptr, nullptr};
  std::function<void(std::string_view)> sink_;  // In place of the file.
  std::string name_;
  bool is_held_ = false;
  std::string buffer_;
};

}  // namespace skewbench
