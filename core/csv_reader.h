#pragma once

#include <skewbench/core/line_reader.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench {

/// Splits lines into rows of fields. Unquoted fields are trimmed; quoted ones keep every byte,
/// line breaks included. A separator that is a space stands for any run of spaces.
class CsvReader {
 public:
  CsvReader(LineReader& lines, char separator);

  /// Moves to the next row that is not blank, and returns false if there is none. Throws
  /// InputError for bad quoting.
  bool next();
  /// The same for the row that starts with `text`, the current line. Returns false if it is blank.
  bool take(std::string_view text);

  /// Takes apart the row that starts with `text`, the current line. It has no fields if it is
  /// blank, or if its quoting is bad; what is wrong is then returned.
  std::string_view split(std::string_view text);

  /// Valid until the next call of next(). A word may be loaded from the start of each.
  std::span<const std::string_view> fields() const { return {fields_.data(), size_}; }
  /// The line on which the row starts.
  std::uint64_t line() const { return line_; }

  /// Throws InputError unless the row has `width` fields, apart from empty ones after them.
  void require_width(std::size_t width) const;

  /// Whether a field is sure to have no quotes and nothing to trim.
  [[gnu::always_inline]] static bool is_plain(const char* start, const char* stop) {
    return start == stop ||
           (static_cast<unsigned char>(*start) > '"' && static_cast<unsigned char>(stop[-1]) > ' ');
  }

 private:
  bool split_directly(std::string_view text);
  const char* take_quoted(const char* quote, const char* end, std::string_view& field);
  std::string_view split_with_libcsv(std::string_view text);

  LineReader& lines_;
  char separator_;
  LineMarks separators_;
  LineMarks quotes_;
  std::uint64_t line_ = 0;
  std::vector<std::string_view> fields_;  // The first `size_`, and room for more.
  std::size_t size_ = 0;
  std::string unquoted_;
};

/// The fields of one line; none if it is blank or badly quoted.
std::vector<std::string> split_csv_line(std::string_view line, char separator);

struct CsvHeader {
  std::uint64_t line = 0;
  char separator = ',';
  std::vector<std::string> headings;  ///< Trimmed, in lower case.

  /// Throws InputError if two columns have this heading.
  std::optional<std::size_t> column(std::string_view heading) const;
  [[noreturn]] void refuse_doubled(std::string_view heading) const;
};

/// The first line of `text`, below any title rows, whose headings `accepts` when it is split at
/// one of `separators`. If several fit, the one that gives most columns wins.
std::optional<CsvHeader> find_csv_header(
    std::string_view text, std::string_view separators,
    const std::function<bool(const std::vector<std::string>& headings)>& accepts);

}  // namespace skewbench
