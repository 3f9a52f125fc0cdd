#include <skewbench/core/csv_reader.h>
#include <skewbench/core/limits.h>
#include <skewbench/core/text.h>

#include <csv.h>

#include <algorithm>
#include <utility>

namespace skewbench {
namespace {

constexpr std::uint64_t kMostTitleLines = 100;
constexpr std::size_t kFieldPadding = sizeof(std::uint64_t);

/// One row's pass through libcsv, which appends the fields to `text`.
class QuotedRow {
 public:
  QuotedRow(char separator, std::string& text) : text_(text) {
    csv_init(&parser_, CSV_STRICT);
    csv_set_delim(&parser_, separator);
    // libcsv would pass over a tab or a space even where it is the separator.
    if (separator == '\t')
      csv_set_space_func(&parser_, [](unsigned char c) { return +(c == ' '); });
    if (separator == ' ')
      csv_set_space_func(&parser_, [](unsigned char c) { return +(c == '\t'); });
  }
  QuotedRow(const QuotedRow&) = delete;
  QuotedRow& operator=(const QuotedRow&) = delete;
  ~QuotedRow() { csv_free(&parser_); }

  /// Returns false for a misplaced quote.
  bool feed(std::string_view bytes) {
    // libcsv grows its buffer in fixed steps, which would be quadratic for a long field.
    fed_ += bytes.size();
    csv_set_blk_size(&parser_, fed_ + 1);
    return csv_parse(&parser_, bytes.data(), bytes.size(), on_field, on_row_end, this) ==
           bytes.size();
  }

  bool complete() const { return complete_; }
  std::size_t bytes_fed() const { return fed_; }
  const std::vector<std::size_t>& field_sizes() const { return field_sizes_; }

 private:
  static void on_field(void* field, std::size_t size, void* self) {
    auto& row = *static_cast<QuotedRow*>(self);
    row.text_ += std::string_view(static_cast<const char*>(field), size);
    row.field_sizes_.push_back(size);
  }
  static void on_row_end(int /*terminator*/, void* self) {
    static_cast<QuotedRow*>(self)->complete_ = true;
  }

  csv_parser parser_{};
  std::string& text_;
  std::vector<std::size_t> field_sizes_;
  std::size_t fed_ = 0;
  bool complete_ = false;
};

bool all_empty(std::span<const std::string_view> fields) {
  return std::ranges::all_of(fields, [](std::string_view field) { return field.empty(); });
}

}  // namespace

CsvReader::CsvReader(LineReader& lines, char separator)
    : lines_(lines),
      separator_(separator),
      separators_(lines, ByteMarks::of({&separator, 1})),
      quotes_(lines, ByteMarks::of("\"")),
      fields_(1) {}

bool CsvReader::next() {
  for (std::string_view text; lines_.next(text);) {
    if (take(text)) return true;
  }
  return false;
}

bool CsvReader::take(std::string_view text) {
  line_ = lines_.number();
  if (const std::string_view fault = split(text); !fault.empty()) fail_at_line(line_, "{}", fault);
  return size_ > 0;
}

/// Returns the place after the closing quote, or null if the line has none.
inline const char* CsvReader::take_quoted(const char* quote, const char* end,
                                          std::string_view& field) {
  const ByteMarks& quotes = quotes_.current();
  const auto is_doubled = [end](const char* at) { return at + 1 < end && at[1] == '"'; };
  const char* close = quotes.find(quote + 1, end);
  field = {quote + 1, close};
  if (is_doubled(close)) {
    // Reserved only once a row, so that earlier fields stay where they are.
    if (unquoted_.empty()) unquoted_.reserve(end - quote + kFieldPadding);
    const std::size_t start = unquoted_.size();
    for (; is_doubled(close); close = quotes.find(quote + 1, end)) {
      unquoted_.append(quote + 1, close - quote);
      quote = close + 1;
    }
    field = std::string_view(unquoted_.append(quote + 1, close - quote - 1)).substr(start);
  }
  return close == end ? nullptr : close + 1;
}

/// Gives up at a field that goes on in the next line, and at what may be a misplaced quote.
bool CsvReader::split_directly(std::string_view text) {
  if (separator_ == ' ') text = trimmed(text);
  const ByteMarks& separators = separators_.current();
  const char* const end = text.data() + text.size();
  const char* unquoted_from = text.data();
  bool has_bare_quote = false;  // As in 5" disk, which is harmless unless the row needs its quotes.
  bool needs_quotes = false;
  unquoted_.clear();
  std::size_t size = 0;
  for (const char* at = text.data();;) {
    const char* stop = separators.find(at, end);
    std::string_view field(at, stop);
    if (field.empty() || !is_plain(at, stop)) {
      field = trimmed(field);
      if (field.starts_with('"')) {
        has_bare_quote = has_bare_quote || quotes_.current().find(unquoted_from, at) != at;
        const char* const quote = field.data();
        unquoted_from = take_quoted(quote, end, field);
        if (unquoted_from == nullptr) return false;
        needs_quotes = needs_quotes || unquoted_from > stop || !unquoted_.empty();
        if (unquoted_from > stop) stop = separators.find(unquoted_from, end);
        if (!trimmed({unquoted_from, stop}).empty()) return false;
      } else if (field.empty() && separator_ == ' ') {
        at = stop + 1;
        continue;
      }
    }
    if (size == fields_.size()) fields_.resize(2 * size + 8);
    fields_[size++] = field;
    if (stop == end) break;
    at = stop + 1;
  }
  size_ = size;
  if (!unquoted_.empty()) unquoted_.append(kFieldPadding, '\0');
  return !needs_quotes || (!has_bare_quote && quotes_.current().find(unquoted_from, end) == end);
}

std::string_view CsvReader::split(std::string_view text) {
  size_ = 0;
  if (trimmed(text).empty()) return {};
  const std::string_view fault = split_directly(text) ? "" : split_with_libcsv(text);
  // A lone "" is a value, but a row of bare separators is a spreadsheet's blank row.
  if (!fault.empty() || (size_ > 1 && all_empty(fields()))) size_ = 0;
  return fault;
}

std::string_view CsvReader::split_with_libcsv(std::string_view text) {
  unquoted_.clear();
  QuotedRow row(separator_, unquoted_);
  while (true) {
    if (!row.feed(text)) {
      return "a quote is out of place; inside a quoted field, write it twice";
    }
    row.feed(lines_.line_break().empty() ? "\n" : lines_.line_break());
    if (row.complete()) break;
    if (row.bytes_fed() > kMaxLineBytes || !lines_.next_in_record(text)) {
      return "a quote is opened and never closed";
    }
  }
  unquoted_.append(kFieldPadding, '\0');
  fields_.clear();
  const char* start = unquoted_.data();
  for (const std::size_t size : row.field_sizes()) {
    fields_.emplace_back(start, size);
    start += size;
  }
  size_ = fields_.size();
  return {};
}

void CsvReader::require_width(std::size_t width) const {
  if (size_ >= width && all_empty(fields().subspan(width))) return;
  fail_at_line(line_, "expected {} field{}, found {}; {}", width, width == 1 ? "" : "s", size_,
               size_ > width
                   ? "quote values that hold the separator, and write no thousands separators"
                   : "complete the row, or delete it if it is a title or a footer");
}

std::vector<std::string> split_csv_line(std::string_view line, char separator) {
  TextLines text(line);
  CsvReader reader(text.lines, separator);
  if (text.lines.next(line)) reader.split(line);
  return {reader.fields().begin(), reader.fields().end()};
}

std::optional<std::size_t> CsvHeader::column(std::string_view heading) const {
  const auto found = std::ranges::find(headings, heading);
  if (found == headings.end()) return std::nullopt;
  if (std::find(found + 1, headings.end(), heading) != headings.end()) refuse_doubled(heading);
  return found - headings.begin();
}

void CsvHeader::refuse_doubled(std::string_view heading) const {
  fail_at_line(line, "two columns are headed {}; rename one", in_quotes(heading));
}

std::optional<CsvHeader> find_csv_header(
    std::string_view text, std::string_view separators,
    const std::function<bool(const std::vector<std::string>& headings)>& accepts) {
  TextLines input(text);
  std::optional<CsvHeader> best;
  std::string_view line;
  while (!best && input.lines.number() <= kMostTitleLines && input.lines.next(line)) {
    bool tried_whole = false;
    for (const char separator : separators) {
      if (line.find(separator) == line.npos && std::exchange(tried_whole, true)) continue;
      std::vector<std::string> headings = split_csv_line(line, separator);
      for (std::string& heading : headings) heading = lower_case(trimmed(heading));
      if (headings.size() > (best ? best->headings.size() : 0) && accepts(headings)) {
        best = CsvHeader{input.lines.number(), separator, std::move(headings)};
      }
    }
  }
  return best;
}

}  // namespace skewbench
