#pragma once

#include <skewbench/core/numbers.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench {

inline constexpr std::size_t kLineWidth = 80;

/// Rows of printable text, set in aligned columns for a terminal.
class Grid {
 public:
  /// A letter for each column: `l` for left or `r` for right.
  explicit Grid(std::string alignments) : alignments_(std::move(alignments)) {}

  void add(std::vector<std::string> cells) { rows_.push_back({std::move(cells), ""}); }
  /// A line that takes no part in the columns.
  void add_line(std::string line) { rows_.push_back({{}, std::move(line)}); }

  std::string text(std::string_view indent = "") const;
  /// The same within kLineWidth. The first `labels` columns name a row: where they are too long
  /// they get a line of their own, and they are repeated if the other columns need several bands.
  std::string fitted(std::string_view indent, std::size_t labels) const;
  std::size_t width() const;

 private:
  struct GridLine {
    std::vector<std::string> cells;
    std::string line;
  };

  std::vector<std::size_t> widths() const;
  /// Columns `first` to `end`, each followed by a gap.
  std::string cells_of(const GridLine& row, const std::vector<std::size_t>& widths,
                       std::size_t first, std::size_t end) const;

  std::string alignments_;
  std::vector<GridLine> rows_;
};

/// The terminal columns that printable text takes; East Asian characters take two.
std::size_t display_width(std::string_view text);

/// Breaks printable text at spaces into indented lines that fit a terminal. The first line starts
/// with `lead`, and the others with as many spaces.
std::string wrapped(std::string_view text, std::string_view lead = "");

/// The same, but breaks only between the items.
std::string wrapped_items(const std::vector<std::string_view>& items, std::string_view lead = "");

/// A command line that a shell still reads as one, broken between its options where it is too long.
std::string wrapped_command(std::string_view command, std::size_t indent);

/// A key or name, escaped, with its middle left out if it is long.
std::string short_name(std::string_view name);

/// A ratio as a change: `+39.0%`, `-10.1%` or `0%`.
std::string change_text(double ratio);

/// `312 million`.
std::string readable_count(double count);

}  // namespace skewbench
