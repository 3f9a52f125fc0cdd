#include <skewbench/core/file_kind.h>
#include <skewbench/workloads/traces/records/block_rows.h>
#include <skewbench/workloads/traces/records/record_rows.h>
#include <skewbench/workloads/traces/tables/csv_columns.h>
#include <skewbench/workloads/traces/tables/csv_rows.h>
#include <skewbench/workloads/traces/tables/table_checks.h>

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <utility>

namespace skewbench {
namespace {

/// Tells a list of keys from traffic, in which one of the first keys would come again.
class RepeatWatch {
 public:
  explicit RepeatWatch(bool is_wanted) : is_watching_(is_wanted) {}

  void see(std::string_view key) {
    if (!is_watching_) return;
    has_grown_ = has_grown_ || first_keys_.size() < kMostKeys;
    is_watching_ = first_keys_.size() < kMostKeys ? first_keys_.emplace(key).second
                                                  : !first_keys_.contains(std::string(key));
  }

  RepeatWatch fork() const {
    RepeatWatch later(is_watching_);
    if (is_watching_) later.first_keys_ = first_keys_;
    return later;
  }
  bool admits(const RepeatWatch& later) const { return !is_watching_ || !later.has_grown_; }
  void join(const RepeatWatch& later) { is_watching_ = is_watching_ && later.is_watching_; }

  bool is_watching() const { return is_watching_; }
  bool is_list() const { return is_watching_ && first_keys_.size() >= kFewestKeys; }

 private:
  static constexpr std::size_t kFewestKeys = 20;
  static constexpr std::size_t kMostKeys = 1000;

  absl::flat_hash_set<std::string> first_keys_;
  bool is_watching_;
  bool has_grown_ = false;
};

std::vector<CsvColumn> columns_of(const CsvLayout& layout) {
  std::vector<CsvColumn> columns{{layout.key, &Record::key}};
  for (const auto& [place, field] :
       {std::pair(layout.op, &Record::op), std::pair(layout.count, &Record::count),
        std::pair(layout.size, &Record::size), std::pair(layout.bytes, &Record::bytes),
        std::pair(layout.time, &Record::time), std::pair(layout.client, &Record::client)}) {
    if (place) columns.push_back({*place, field});
  }
  return columns;
}

/// Spreadsheets leave separators at the ends of some lines and not of others.
std::size_t needed_width(const CsvLayout& layout) {
  const std::size_t last_used = std::ranges::max(columns_of(layout), {}, &CsvColumn::place).place;
  std::size_t width = layout.header.headings.size();
  while (layout.header.line > 0 && layout.header.headings[width - 1].empty() &&
         width - 1 > last_used)
    --width;
  return width;
}

void skip_csv_header(TraceFile& file, std::uint64_t header_line) {
  LineReader& lines = file.lines();
  std::uint64_t titles = 0;
  for (std::string_view line; lines.number() + 1 < header_line && lines.next(line);) {
    titles += !trimmed(line).empty() && !is_table_rule(line);
  }
  lines.skip_to(header_line);
  file.tally("lines skipped above the header", titles);
}

/// Reads one chunk.
class CsvRows {
 public:
  CsvRows(TraceFile& file, const CsvLayout& layout, const CsvWishes& wishes, RecordRows& rows,
          TotalsRowCheck& totals_row, RepeatWatch& repeats)
      : file_(file),
        layout_(layout),
        reader_(file.lines(), layout.header.separator),
        rows_(rows),
        totals_row_(totals_row),
        repeats_(repeats),
        width_(needed_width(layout)),
        last_heading_size_(width_ == 1 || layout.header.line == 0
                               ? SIZE_MAX
                               : layout.header.headings[width_ - 1].size()),
        columns_(columns_of(layout)),
        escaped_keys_(layout.has_escaped_keys()),
        check_keys_(wishes.check_keys && !escaped_keys_),
        check_totals_(wishes.check_totals && !escaped_keys_) {}

  void read() {
    LineBlock block;
    BlockRows block_rows(rows_, block);
    const auto cut = [&] {
      const auto& last_cells = cut_csv_columns(block, layout_.header.separator, width_, columns_);
      mark_odd_rows(block, last_cells);
      block_rows.prepare();
    };
    const auto add_usual = [&](std::size_t first, std::size_t last) {
      const Cells& keys = block.column(&Record::key);
      for (std::size_t i = first; repeats_.is_watching() && i < last; ++i) repeats_.see(keys[i]);
      const auto amounts = block_rows.add(first, last);
      if (!check_totals_ || totals_row_.see_if_small(amounts, block.line_number(first))) return;
      for (std::size_t i = first; i < last; ++i)
        totals_row_.see(keys[i], amounts[i - first], block.line_number(i));
    };
    block.read(file_, cut, add_usual, [&](std::string_view line) { add_line(line); });
    file_.tally("comments skipped above the first row", comments_);
    file_.tally("rules and row counts of a database shell skipped", decorations_);
    file_.tally("repeats of the header skipped", repeated_headers_);
    file_.tally("rows whose key is NULL or \\N, counted under that text", null_keys_);
  }

 private:
  /// Those that add_line() might skip, refuse, change or count apart.
  void mark_odd_rows(LineBlock& block, const Cells& last_cells) const {
    const Cells& keys = block.column(&Record::key);
    block.load_ends(keys, 3);
    const std::int64_t least_size = width_ == 1 || escaped_keys_ ? INT64_MAX : sizeof "NULL";
    const std::uint64_t heading_size = last_heading_size_;
    const std::int64_t initial = byte_at(layout_.header.headings[width_ - 1][0] | 0x20, 0);
    const auto is_usual = [=, &block, &keys, &last_cells](std::size_t i) -> bool {
      const std::uint64_t last_size = last_cells.size(i);
      return (keys.size(i) >= least_size) & !marks_shortened_key(byte_at(block.words[i], 0)) &
             ((last_size != heading_size) |
              ((last_size != 0) & ((byte_at(last_cells.heads[i], 0) | 0x20) != initial)));
    };
    block.mend_unless(is_usual, [&](std::size_t i) {
      const std::string_view key = keys[i];
      if (key.empty() || is_null_marker(key) || may_be_last_heading(last_cells[i]) ||
          (check_keys_ && (is_rounded_number(key) || is_cut_short(key))) ||
          (escaped_keys_ && key.find('\\') != key.npos) ||
          (width_ == 1 && is_row_count_footer(key)))
        block.mark_odd(i);
    });
  }

  void add_line(std::string_view line) {
    if (!reader_.take(line)) return;
    const bool first = std::exchange(is_first_, false);
    const auto fields = reader_.fields();
    if ((first || fields.size() == 1) && is_decoration(first)) return;
    if (fields.size() < width_ && fields[0].starts_with('#') && !file_.has_requests()) {
      ++comments_;
      return;
    }
    reader_.require_width(width_);
    if (!repeats_header()) add_row(fields);
  }

  bool is_decoration(bool first) {
    const auto fields = reader_.fields();
    const auto is_rule = [](std::string_view cell) { return cell.empty() || is_table_rule(cell); };
    // Where a row is just a key, dashes are taken for a rule only right under the header.
    const bool found = (fields.size() == 1 && is_row_count_footer(fields[0])) ||
                       ((first || width_ > 1) && std::ranges::any_of(fields, is_table_rule) &&
                        std::ranges::all_of(fields, is_rule));
    decorations_ += found;
    return found;
  }

  bool may_be_last_heading(std::string_view cell) const {
    const std::string& heading = layout_.header.headings[width_ - 1];
    return cell.size() == last_heading_size_ &&
           (cell.empty() || ((cell[0] | 0x20) == (heading[0] | 0x20) && !is_digit(heading[0])));
  }

  /// Part files that were joined with `cat` each bring their header.
  bool repeats_header() {
    if (!may_be_last_heading(reader_.fields()[width_ - 1])) return false;
    const auto& headings = layout_.header.headings;
    for (std::size_t i = 0; i < width_; ++i) {
      if (lower_case(without_byte_order_mark(reader_.fields()[i])) != headings[i]) return false;
    }
    ++repeated_headers_;
    return true;
  }

  void add_row(std::span<const std::string_view> fields) {
    for (const auto& [place, field] : columns_) record_.*field = fields[place];
    std::string_view& key = record_.key;
    null_keys_ += is_null_marker(key);
    if (escaped_keys_ && key.find('\\') != std::string_view::npos) key = decoded(key);
    if (check_keys_ && key.size() > 3) refuse_if_shortened(key);
    repeats_.see(key);
    const std::uint64_t amount = rows_.add(record_);
    if (check_totals_) totals_row_.see(key, amount, reader_.line());
  }

  /// For the third byte from a key's end, as in `1E+15`, `a...` and `a…`.
  static bool marks_shortened_key(std::int64_t byte) {
    return (byte == '+') | (byte == '.') | (byte == 0xE2);
  }

  /// Only a table that was drawn for a screen has columns of limited width.
  bool is_cut_short(std::string_view key) const {
    const char separator = layout_.header.separator;
    return (separator == '|' || separator == ' ') && (key.ends_with("...") || key.ends_with("…"));
  }

  void refuse_if_shortened(std::string_view key) const {
    constexpr std::string_view kOverride = "if the keys are whole: csv:shortened=none";
    if (is_rounded_number(key)) {
      file_.fail("{} ({})", kRoundedKeys, kOverride);
    }
    if (is_cut_short(key)) {
      file_.fail(
          "a key ends in '...', as a tool cuts long ones short, so distinct keys would merge; "
          "export the table as CSV, or in Spark use show(truncate=False) ({})",
          kOverride);
    }
  }

  std::string_view decoded(std::string_view key) {
    auto bytes = unescaped(key);
    if (!bytes) file_.fail("under key_escaped, a backslash must start \\xHH; write \\x5c for one");
    return decoded_key_ = std::move(*bytes);
  }

  TraceFile& file_;
  const CsvLayout& layout_;
  CsvReader reader_;
  RecordRows& rows_;
  TotalsRowCheck& totals_row_;
  RepeatWatch& repeats_;
  std::size_t width_;
  std::size_t last_heading_size_;
  std::vector<CsvColumn> columns_;
  bool is_first_ = !file_.has_requests();
  bool escaped_keys_;
  bool check_keys_;
  bool check_totals_;
  Record record_;
  std::string decoded_key_;
  std::uint64_t comments_ = 0;
  std::uint64_t decorations_ = 0;
  std::uint64_t repeated_headers_ = 0;
  std::uint64_t null_keys_ = 0;
};

}  // namespace

void read_csv_rows(TraceFile& file, const CsvLayout& layout, const CsvWishes& wishes) {
  skip_csv_header(file, layout.header.line);
  RecordRows rows(file, {.format = "csv",
                         .has_op = layout.op.has_value(),
                         .has_count = layout.count.has_value(),
                         .has_size = layout.size || layout.bytes,
                         .has_time = layout.time.has_value(),
                         .has_client = layout.client.has_value(),
                         .time_unit = wishes.time_unit,
                         .counts_are_runs = layout.counts_are_runs});
  TotalsRowCheck totals_row;
  Recorded& recorded = file.recorded;
  recorded.traffic = wishes.is_traffic.value_or(!layout.is_memory_report());
  // `key,bytes` is also what a loop over MEMORY USAGE writes.
  RepeatWatch repeats(!wishes.is_traffic && recorded.traffic && needed_width(layout) == 2 &&
                      layout.bytes);
  file.read_in_chunks(
      [&](TraceFile& chunk, auto&... states) { CsvRows(chunk, layout, wishes, states...).read(); },
      rows, totals_row, repeats);

  refuse_totals_row(totals_row, file, "csv");
  rows.finish();
  if (repeats.is_list()) recorded.traffic = false;
  if (!recorded.traffic) recorded.order = false;
  if (!recorded.traffic && !wishes.is_traffic) {
    file.note("read as a list of stored keys; if its rows are requests, use csv:rows=requests");
  }
}

}  // namespace skewbench
