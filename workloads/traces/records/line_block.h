#pragma once

#include <skewbench/core/vectorized.h>
#include <skewbench/workloads/traces/records/record.h>
#include <skewbench/workloads/traces/records/word_bytes.h>
#include <skewbench/workloads/traces/trace_file.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

namespace skewbench {

inline constexpr std::size_t kBlockLines = 128;
template <class Value>
using ForEachLine = std::array<Value, kBlockLines>;
using LineBits = std::array<std::uint64_t, kBlockLines / 64>;

/// One field of each line of a block. Each may be loaded from as if it were in a LineReader's
/// lines ahead.
struct alignas(64) Cells {
  /// Vector code also reckons with the places past the last line, so none is null.
  static ForEachLine<const char*> empty_places();

  ForEachLine<const char*> starts = empty_places();
  ForEachLine<const char*> stops = starts;
  ForEachLine<std::uint64_t> heads{};  ///< The word at each start.

  std::string_view operator[](std::size_t line) const { return {starts[line], stops[line]}; }
  std::int64_t size(std::size_t line) const { return stops[line] - starts[line]; }
  void set(std::size_t line, std::string_view text) {
    starts[line] = text.begin();
    stops[line] = text.end();
    heads[line] = text.empty() ? 0 : load_word(text.data());
  }
};

/// Some lines that are taken apart together, one field of all of them at a time. A short loop finds
/// the field in each line and loads the words at its ends, and vector code then checks those.
///
/// A line that needs more than that is marked as odd. The format's general code reads it in its
/// turn, and makes all messages.
class LineBlock {
 public:
  /// Takes all lines of `file`. `fill()` cuts the block's lines into columns. Then, in the order of
  /// the file, `add_usual(first, last)` gets the places of lines that are not odd, and
  /// `add_odd(line)` each other one, as the current line. It may read on from there.
  template <class Fill, class AddUsual, class AddOdd>
  void read(TraceFile& file, const Fill& fill, const AddUsual& add_usual, const AddOdd& add_odd) {
    LineReader& reader = file.lines();
    const auto take_odd = [&] {
      std::string_view line;
      if (!reader.next(line)) return false;
      add_odd(line);
      return true;
    };
    do {
      while (file.takes_columns() && look_ahead(reader)) {
        fill();
        for (std::size_t first = 0; first < size; first = reader.number() - lines_before_) {
          const std::size_t last = next_odd(first);
          if (last > first) {
            reader.pass(last - first, lines.starts[last - 1]);
            add_usual(first, last);
          }
          if (last < size) take_odd();
        }
      }
    } while (take_odd());
  }

  /// Sets `cells` to reach from the cursors to the first of two bytes or the end of the line, and
  /// `words` to the last byte of each, if it has one, and at least `reach` bytes after it.
  void cut(Cells& cells, char stop, char other_stop, std::int64_t reach);
  /// Sets `words` to what starts `back` bytes before each stop.
  void load_ends(const Cells& cells, std::size_t back);

  /// Calls `mend(line)` where `is_usual(line)` is false and the line is not odd. That test is
  /// vector code: it captures by value, joins comparisons with & and |, may store to columns, loads
  /// nothing else, and also gets places past the last line.
  template <class IsUsual, class Mend>
  void mend_unless(IsUsual is_usual, const Mend& mend) {
    LineBits usual{};
    vectorized([=, count = size, &usual] {
      for (std::size_t first = 0; first < count; first += 64) {
        std::uint64_t bits = 0;
        for (std::uint64_t i = 0; i < 64; ++i) bits |= std::uint64_t{is_usual(first + i)} << i;
        usual[first / 64] = bits;
      }
    });
    for_each(mend, usual);
  }

  /// Calls `visit(line)` for each line that is neither odd nor `skipped`.
  template <class Visit>
  void for_each(const Visit& visit, LineBits skipped = {}) {
    for (std::size_t word = 0; word < skipped.size(); ++word) {
      for (std::uint64_t left = ~(skipped[word] | odd_[word]); left != 0; left &= left - 1)
        visit(64 * word + std::countr_zero(left));
    }
  }

  void mark_odd(std::size_t line) { odd_[line / 64] |= std::uint64_t{1} << line % 64; }
  std::uint64_t line_number(std::size_t line) const { return lines_before_ + line + 1; }

  /// Adds the column if it is new. A null `field` has one too, for cells that are of no use.
  Cells& column(RecordField field);
  /// Null if there is no such column.
  const Cells* find(RecordField field) const;
  /// Valid until the next call.
  const Record& record(std::size_t line);

  /// Sets a cell to `text`, or if that is not in the line, to a copy which lasts as long as the
  /// block's lines do. The line is odd if there is no room.
  void keep(Cells& cells, std::size_t line, std::string_view text);

  Cells lines;
  /// Where the next field of each line starts. One that is past the line's end stands for that.
  ForEachLine<const char*> cursors{};
  ForEachLine<std::uint64_t> words{};
  std::size_t size = 0;

 private:
  bool look_ahead(LineReader& reader);
  void cut_short(Cells& cells, char stop, char other_stop, std::int64_t reach);
  void cut_at_marks(Cells& cells, char stop, char other_stop);
  std::size_t next_odd(std::size_t line) const;

  std::uint64_t lines_before_ = 0;
  LineBits odd_{};  // Also for the places past the last line.
  std::vector<RecordField> fields_;
  std::vector<Cells> columns_;  // For each of `fields_`.
  Record record_;
  std::vector<char> kept_;
  std::size_t kept_bytes_ = 0;
};

}  // namespace skewbench
