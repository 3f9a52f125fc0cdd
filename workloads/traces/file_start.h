#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench {

class InputBuffer;

/// Lines that mostly split into the same number of fields.
struct TableShape {
  char separator = ',';
  std::size_t width = 1;
  std::vector<std::vector<std::string>> rows;  ///< Those lines that have this width.
};

/// Whether `line` is one that a database shell draws under a header, such as `-----+----`.
bool is_table_rule(std::string_view line);
/// Whether it is psql's `(12 rows)`, or MySQL's `12 rows in set (0.01 sec)`.
bool is_row_count_footer(std::string_view line);

/// The beginning of a file, from which its format is recognised.
struct FileStart {
  explicit FileStart(const InputBuffer& input);

  std::string bytes;
  std::vector<std::string> lines;  ///< The first few hundred that are not blank.

  using LineTest = std::function<bool(std::string_view line)>;
  bool any_line(const LineTest& test) const;
  /// Whether two thirds of the lines pass, which leaves room for titles, totals and damage.
  bool most_lines(const LineTest& test) const;

  /// The table of two or more columns that most lines make under the first of `separators` to
  /// give one. A database shell's rules and row counts are no lines of it.
  std::optional<TableShape> table(std::string_view separators) const;
};

}  // namespace skewbench
