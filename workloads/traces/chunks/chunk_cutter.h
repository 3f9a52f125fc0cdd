#pragma once

#include <skewbench/core/byte_source.h>

#include <cstddef>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench {

/// A stretch of a file. That of a plain file is read by the thread that parses it.
class ChunkText {
 public:
  /// The text, padded as an InputBuffer is. What has yet to be read is put together in `room`. Any
  /// thread may call it. Throws InputError.
  std::string_view load(std::vector<char>& room) const;

  /// False where a line is too long to look for its end, and at a failure.
  bool ends_line = false;
  /// What the source threw after this text.
  std::exception_ptr failure;

 private:
  friend class ChunkCutter;
  std::span<char> room(std::size_t bytes);

  std::vector<char> buffer_;  // All but the unread bytes.
  std::size_t size_ = 0;
  std::optional<FilePlace> unread_place_;
  std::size_t unread_start_ = 0;
  std::size_t unread_bytes_ = 0;
};

/// Cuts a source at line breaks. Where it cuts depends on nothing but the bytes.
class ChunkCutter {
 public:
  /// Longer lines make no longer chunks, which therefore stay in a core's own cache.
  static constexpr std::size_t kMostBytesPerLine = 80;

  /// A chunk of short lines has so many batches of them, to be worth handing to another thread.
  static constexpr std::size_t kMostBatches = 2;

  /// A batch has about `lines` lines, like those of `sample`. The first chunk only ends the current
  /// line.
  ChunkCutter(ByteSource& source, std::size_t lines, std::string_view sample);

  bool has_more() const { return has_more_; }
  /// About the size of the next chunk, unless that is the first.
  std::size_t chunk_bytes() const;
  void cut(ChunkText& chunk);

 private:
  void append(ChunkText& chunk, std::size_t bytes);
  void append_to_line_end(ChunkText& chunk, std::size_t least);
  void measure(std::string_view sample);

  ByteSource& source_;
  std::size_t lines_;
  std::string ahead_;  // Read past the latest cut.
  bool has_more_ = true;
  bool is_first_ = true;
  double sampled_bytes_ = 0;
  double sampled_lines_ = 0;
};

}  // namespace skewbench
