#pragma once

#include <skewbench/core/byte_marks.h>
#include <skewbench/core/file_kind.h>
#include <skewbench/core/input_buffer.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace skewbench {

/// Splits input into lines, which end at LF, CRLF, CR or the end of the input. A UTF-8 byte order
/// mark is dropped from the start of any line, where joining files leaves it. A line longer than
/// kMaxLineBytes is an InputError.
class LineReader {
 public:
  /// Nothing else may consume `input` once next() has been called.
  explicit LineReader(InputBuffer& input);
  LineReader(const LineReader&) = delete;

  /// Moves to the next line and returns false if there is none. `line` excludes the line break
  /// and stays valid until the next call. It is padded as an InputBuffer is.
  [[gnu::always_inline]] bool next(std::string_view& line) {
    if (next_ == last_) [[unlikely]] {
      if (!view_more()) return false;
    }
    const char* const start = view_.data() + next_[0];
    const char* const stop = view_.data() + next_[1] - 1;
    ++next_;
    if (*stop == '\r' && stop[1] == '\n' && next_ != last_) ++next_;
    ++number_;
    line = {start, stop};
    if (*start == '\xEF') [[unlikely]] {
      line = without_byte_order_mark(line);
    }
    return true;
  }

  /// Lines that are already in view, for a caller that takes many at once.
  struct Ahead {
    const char* text;
    /// In `text`: the next line's start, and the place after each later CR and LF.
    std::span<const std::uint32_t> starts;
  };
  Ahead ahead() const { return {view_.begin(), {next_, next_ == nullptr ? next_ : last_ + 1}}; }
  /// Moves on over so many of them, each with a line break of `break_bytes`.
  void pass_alike(std::size_t lines, std::size_t break_bytes) {
    number_ += lines;
    next_ += lines * break_bytes;
  }

  /// Writes where some of the next lines start and stop, without moving on, and returns how many.
  /// They stay valid until it moves past the last, and may have a byte order mark. It gives only
  /// lines that keep to the two constants, so 0 does not mean the end.
  std::size_t look_ahead(std::span<const char*> starts, std::span<const char*> stops);
  static constexpr std::size_t kLongestLineAhead = std::size_t{64} << 10;
  static constexpr std::size_t kBytesBeforeLineAhead = 16;  ///< Which may be loaded.
  /// Moves on by `count` of those lines, to the one that starts at `last`.
  void pass(std::size_t count, const char* last);

  /// As next(), inside a record of several lines, which goes on past a pause in the input.
  bool next_in_record(std::string_view& line) {
    return next(line) || (input_.go_on() && next(line));
  }

  /// Counts lines that were read elsewhere, during a pause in the input.
  void count_lines(std::uint64_t lines) { number_ += lines; }

  /// Passes over lines until the current one is line `last`, or there are no more.
  void skip_to(std::uint64_t last);

  /// The number of the current line, from 1.
  std::uint64_t number() const { return number_; }
  /// The bytes that ended the current line.
  std::string_view line_break() const;

 private:
  friend class LineMarks;

  bool view_more();

  InputBuffer& input_;
  std::string_view view_;  // Whole lines, which have been taken from `input_`.
  std::uint64_t views_ = 0;
  ByteMarks breaks_;
  std::vector<std::uint32_t> starts_;  // In `view_`: 0, and after each CR and LF.
  const std::uint32_t* next_ = nullptr;
  const std::uint32_t* last_ = nullptr;
  std::uint64_t number_ = 0;
};

/// Keeps marks on whichever line a reader is at. It makes them for many lines at once.
class LineMarks {
 public:
  LineMarks(const LineReader& lines, ByteMarks marks) : lines_(lines), marks_(std::move(marks)) {}

  [[gnu::always_inline]] const ByteMarks& current() {
    if (view_ != lines_.views_) [[unlikely]] {
      view_ = lines_.views_;
      marks_.mark(lines_.view_);
    }
    return marks_;
  }

 private:
  const LineReader& lines_;
  ByteMarks marks_;
  std::uint64_t view_ = 0;
};

/// Throws an InputError about line `number`.
template <class... Args>
[[noreturn]] void fail_at_line(std::uint64_t number, fmt::format_string<Args...> format,
                               Args&&... args) {
  throw InputError("line {}: {}", number, fmt::format(format, std::forward<Args>(args)...));
}

/// The lines of text that the caller keeps alive.
struct TextLines {
  explicit TextLines(std::string_view text)
      : source(text), buffer(source, std::min(text.size() + 1, InputBuffer::kDefaultBytes)) {}

  TextSource source;
  InputBuffer buffer;
  LineReader lines{buffer};
};

}  // namespace skewbench
