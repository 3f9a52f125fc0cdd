#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/records/find_first.h>
#include <skewbench/workloads/traces/tables/csv_columns.h>

#include <algorithm>

namespace skewbench {
namespace {

/// Takes a field that starts with the quote at `stop`, and moves that past its closing quote.
/// Returns false if there is none, or if the field is used and has a quote of its own.
bool take_quoted_cell(const char*& stop, const char* end, bool is_used, std::string_view& cell) {
  const char* const start = stop + 1;
  const char* close = find_first(start, end, '"');
  while (close + 1 < end && close[1] == '"') [[unlikely]] {
    if (is_used) return false;
    close = find_first(close + 2, end, '"');
  }
  cell = {start, close};
  stop = close + 1;
  return close != end;
}

template <bool kIsLast>
void cut_csv_column(LineBlock& block, char separator, Cells& cells, bool is_used) {
  block.cut(cells, separator, '"', /*reach=*/1);
  // A run of spaces is one separator, so then no field is empty.
  const std::int64_t least_size = separator == ' ';
  const auto is_plain = [=, &block, &cells](std::size_t i) -> bool {
    const char* const stop = cells.stops[i];
    const char* const end = block.lines.stops[i];
    const std::int64_t size = cells.size(i);
    const std::uint64_t edge = block.words[i];
    const bool is_trimmed = (byte_at(cells.heads[i], 0) > ' ') & (byte_at(edge, 0) > ' ');
    block.cursors[i] = stop + 1;
    return (kIsLast ? stop == end : (stop != end) & (byte_at(edge, 1) != '"')) &
           (is_trimmed | (size == 0)) & (size >= least_size);
  };
  block.mend_unless(is_plain, [&](std::size_t i) {
    const char* const end = block.lines.stops[i];
    const char* stop = cells.stops[i];
    std::string_view cell = trimmed(cells[i]);
    bool fits = std::ssize(cell) >= least_size;
    if (cell.empty() && stop != end && *stop == '"')
      fits = take_quoted_cell(stop, end, is_used, cell);
    // Spreadsheets leave separators at the ends of lines.
    while (kIsLast && stop < end && *stop == separator) ++stop;
    if (!fits || (kIsLast ? stop != end : stop == end || *stop != separator))
      return block.mark_odd(i);
    cells.set(i, cell);
    block.cursors[i] = stop + 1;
  });
}

}  // namespace

const Cells& cut_csv_columns(LineBlock& block, char separator, std::size_t width,
                             std::span<const CsvColumn> columns) {
  for (std::size_t place = 0;; ++place) {
    const auto first_use = std::ranges::find(columns, place, &CsvColumn::place);
    const bool is_used = first_use != columns.end();
    Cells& cells = block.column(is_used ? first_use->field : nullptr);
    const bool is_last = place + 1 == width;
    (is_last ? cut_csv_column<true> : cut_csv_column<false>)(block, separator, cells,
                                                             is_used || is_last);
    for (const CsvColumn& column : columns) {
      if (column.place == place && column.field != first_use->field)
        block.column(column.field) = cells;
    }
    if (is_last) return cells;
  }
}

}  // namespace skewbench
