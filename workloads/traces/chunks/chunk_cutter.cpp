#include <skewbench/core/input_buffer.h>
#include <skewbench/workloads/traces/chunks/chunk_cutter.h>

#include <algorithm>

namespace skewbench {
namespace {

/// How much is read at a time in search of a line break.
constexpr std::size_t kCutProbeBytes = 512;
/// Several batches of longer lines would crowd a core's cache.
constexpr double kShortLineBytes = 17;
constexpr std::size_t kLongestCutSearch = std::size_t{256} << 10;

}  // namespace

std::string_view ChunkText::load(std::vector<char>& room) const {
  const std::string_view held(buffer_.data(), size_);
  if (!unread_place_) return held;
  room.resize(std::max(room.size(), size_ + unread_bytes_ + InputBuffer::kPadding));
  held.copy(room.data(), unread_start_);
  unread_place_->read(std::span(room).subspan(unread_start_, unread_bytes_));
  held.copy(&room[unread_start_ + unread_bytes_], size_, unread_start_);
  return {room.data(), size_ + unread_bytes_};
}

std::span<char> ChunkText::room(std::size_t bytes) {
  buffer_.resize(std::max(buffer_.size(), size_ + bytes + InputBuffer::kPadding));
  return std::span(buffer_).subspan(size_, bytes);
}

ChunkCutter::ChunkCutter(ByteSource& source, std::size_t lines, std::string_view sample)
    : source_(source), lines_(lines) {
  measure(sample.substr(0, 8 * kCutProbeBytes));
}

/// Older samples fade, since a file's lines may change their length.
void ChunkCutter::measure(std::string_view sample) {
  std::uint16_t feeds = 0;
  std::uint16_t returns = 0;
  for (const char c : sample) {
    feeds += c == '\n';
    returns += c == '\r';
  }
  sampled_bytes_ = 0.9 * sampled_bytes_ + static_cast<double>(sample.size());
  sampled_lines_ = 0.9 * sampled_lines_ + std::max(feeds, returns);
}

std::size_t ChunkCutter::chunk_bytes() const {
  const double line_bytes =
      std::min<double>(sampled_bytes_ / (sampled_lines_ + 1), kMostBytesPerLine);
  const double batches = line_bytes <= kShortLineBytes ? kMostBatches : 1;
  return static_cast<std::size_t>(line_bytes * batches * static_cast<double>(lines_));
}

void ChunkCutter::cut(ChunkText& chunk) {
  const std::size_t bytes = is_first_ ? 0 : chunk_bytes();
  is_first_ = false;
  chunk.size_ = 0;
  chunk.ends_line = false;
  chunk.failure = nullptr;
  chunk.size_ = chunk.unread_start_ = ahead_.copy(chunk.room(ahead_.size()).data(), ahead_.size());
  chunk.unread_bytes_ = bytes;
  chunk.unread_place_ = source_.pass_over(bytes);
  try {
    append_to_line_end(chunk, chunk.size_ + (chunk.unread_place_ ? 0 : bytes));
  } catch (const InputError&) {
    chunk.failure = std::current_exception();
    has_more_ = false;
  }
}

void ChunkCutter::append(ChunkText& chunk, std::size_t bytes) {
  for (std::span<char> room = chunk.room(bytes); has_more_ && !room.empty();) {
    const std::size_t size = source_.read(room);
    has_more_ = size > 0;
    chunk.size_ += size;
    room = room.subspan(size);
  }
}

void ChunkCutter::append_to_line_end(ChunkText& chunk, std::size_t least) {
  ahead_.clear();
  for (std::size_t from = least; from < least + kLongestCutSearch; from = chunk.size_ - 1) {
    append(chunk, from + kCutProbeBytes - chunk.size_);
    chunk.ends_line = !has_more_;
    if (chunk.ends_line) return;
    const std::string_view probe = std::string_view(chunk.buffer_.data(), chunk.size_).substr(from);
    measure(probe);
    // Two bytes must be in view to tell CR from CRLF.
    const std::size_t found = probe.substr(0, probe.size() - 1).find_first_of("\r\n");
    if (found == std::string_view::npos) continue;
    ahead_ = probe.substr(found + (probe.substr(found).starts_with("\r\n") ? 2 : 1));
    chunk.size_ -= ahead_.size();
    chunk.ends_line = true;
    return;
  }
}

}  // namespace skewbench
