#pragma once

#include <skewbench/workloads/traces/records/line_block.h>

#include <cstddef>
#include <span>

namespace skewbench {

struct CsvColumn {
  std::size_t place;  ///< From 0.
  RecordField field;
};

/// Cuts each line of `block` into `width` fields as a CsvReader would, and keeps `columns`. A line
/// is odd if it has another width, a quote in an unusual place, or a field that goes on in the next
/// line. Returns the last column.
const Cells& cut_csv_columns(LineBlock& block, char separator, std::size_t width,
                             std::span<const CsvColumn> columns);

}  // namespace skewbench
