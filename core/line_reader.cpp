#include <skewbench/core/limits.h>
#include <skewbench/core/line_reader.h>
#include <skewbench/core/numbers.h>

#include <cstring>

namespace skewbench {

LineReader::LineReader(InputBuffer& input) : input_(input), breaks_(ByteMarks::of("\n\r")) {}

std::size_t LineReader::look_ahead(std::span<const char*> starts, std::span<const char*> stops) {
  if ((next_ == last_ && !view_more()) || view_.size() > kLongestLineAhead ||
      input_.bytes_before(view_.data() + *next_) < kBytesBeforeLineAhead)
    return 0;
  const char* const text = view_.data();
  const std::size_t breaks = std::min<std::size_t>(last_ - next_, starts.size());
  // CRLF is two breaks with nothing between them.
  const bool has_no_pair = vectorized([=, next = next_] {
    std::uint32_t least = UINT32_MAX;
    for (std::size_t i = 0; i < breaks; ++i) {
      starts[i] = text + next[i];
      stops[i] = text + next[i + 1] - 1;
      least = std::min(least, next[i + 1] - next[i]);
    }
    return least > 1;
  });
  if (has_no_pair && *stops[breaks - 1] != '\r') return breaks;
  std::size_t count = 0;
  for (const std::uint32_t* next = next_; next != last_ && count < starts.size(); ++count) {
    starts[count] = text + *next;
    const char* const stop = stops[count] = text + *++next - 1;
    if (next != last_ && std::memcmp(stop, "\r\n", 2) == 0) ++next;
  }
  return count;
}

void LineReader::pass(std::size_t count, const char* last) {
  const auto offset = static_cast<std::uint32_t>(last - view_.data());
  // Each line before it has one break or two.
  const std::uint32_t* const most = next_ + std::min<std::size_t>(2 * (count - 1), last_ - next_);
  next_ += count - 1;
  if (*next_ != offset) next_ = *most == offset ? most : std::find(next_, most, offset);
  number_ += count - 1;
  std::string_view line;
  next(line);
}

void LineReader::skip_to(std::uint64_t last) {
  std::string_view skipped;
  while (number_ < last && next(skipped)) continue;
}

std::string_view LineReader::line_break() const {
  if (next_ == nullptr || *next_ > view_.size()) return {};
  const std::string_view read = view_.substr(0, *next_);
  return read.substr(read.size() - (read.ends_with("\r\n") ? 2 : 1));
}

bool LineReader::view_more() {
  next_ = last_ = nullptr;
  for (std::size_t reach = kLongestLineAhead;;) {
    const std::string_view unread = input_.unread();
    std::string_view text = unread.substr(0, reach);
    const bool is_all = text.size() == unread.size();
    const bool is_end = is_all && input_.exhausted();
    if (is_end && text.empty()) return false;
    if (!is_end && text.ends_with('\r')) text.remove_suffix(1);  // It may be half of CRLF.
    breaks_.mark(text);
    std::size_t count = breaks_.list(starts_);
    if ((count > 0 ? starts_[1] - 1 : text.size()) > kMaxLineBytes) {
      fail_at_line(number_ + 1, "longer than the limit of {} for a line",
                   readable_bytes(kMaxLineBytes));
    }
    if (is_end && starts_[count] < text.size()) starts_[++count] = text.size() + 1;
    if (count > 0) {
      view_ = text.substr(0, starts_[count]);
      input_.consume(view_.size());
      ++views_;
      next_ = starts_.data();
      last_ = next_ + count;
      return true;
    }
    reach = std::min(4 * reach, kMaxLineBytes + 2);
    if (!is_all) continue;
    try {
      input_.refill();
    } catch (InputError& error) {
      error.add_context(fmt::format("after line {}", number_));
      throw;
    }
  }
}

}  // namespace skewbench
