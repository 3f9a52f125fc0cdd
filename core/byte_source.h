#pragma once

#include <skewbench/core/error.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace skewbench {

/// Input that cannot be read. The message lacks the file's name, which reading() adds.
class InputError : public RunError {
 public:
  using RunError::RunError;
};

/// Runs `work`, and puts `where` in front of the message of any InputError. Other errors, such as
/// those of a callback, are not the input's fault and pass as they are.
template <class Work>
decltype(auto) reading(std::string_view where, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (InputError& error) {
    error.add_context(where);
    throw;
  }
}

/// A position in a file that stays open. Any thread may read there.
struct FilePlace {
  int descriptor;
  std::uint64_t offset;

  /// Fills `out`, or throws InputError.
  void read(std::span<char> out) const;
};

/// Bytes that are read once, in order.
class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  /// Fills the front of `out`, which is not empty, and returns how many bytes that took: 0 only
  /// at the end. Throws InputError.
  virtual std::size_t read(std::span<char> out) = 0;

  /// Moves past the next `bytes` if they lie in a file as they are, and says where.
  virtual std::optional<FilePlace> pass_over(std::size_t /*bytes*/) { return std::nullopt; }

  /// For a source whose ends may be only pauses: returns whether more follows the latest.
  virtual bool go_on() { return false; }
};

/// Reads text that the caller keeps alive.
class TextSource final : public ByteSource {
 public:
  explicit TextSource(std::string_view text) : rest_(text) {}
  std::size_t read(std::span<char> out) override;

 private:
  std::string_view rest_;
};

/// Reads a file, or standard input for `-`. A regular file is read by position, so that it can be
/// read again even as standard input.
class FileSource final : public ByteSource {
 public:
  explicit FileSource(const std::string& path);
  ~FileSource() override;

  std::size_t read(std::span<char> out) override;
  std::optional<FilePlace> pass_over(std::size_t bytes) override;

 private:
  int descriptor_;
  std::uint64_t size_ = 0;  // Of a regular file, when it was opened.
  std::uint64_t offset_ = 0;
};

/// What messages call the input at `path`.
std::string input_name(const std::string& path);

/// The size of the input at `path`, or 0 for a pipe. Throws InputError if it could not be read.
/// Does not open it, which would use up a named pipe.
std::uint64_t input_size(const std::string& path);

}  // namespace skewbench
