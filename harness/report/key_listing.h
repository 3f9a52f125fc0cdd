#pragma once

// A source's requests, written so that they read back as a trace.

#include <skewbench/core/parallel.h>
#include <skewbench/harness/engine/source.h>
#include <skewbench/harness/report/table_writer.h>

#include <functional>

namespace skewbench {

/// Whether its requests are listed as bare keys, one a line, and not as a table.
bool lists_bare_keys(const Source& source);

/// Each request, in order. `format` is that of the table, if it is one.
WorkloadTotals list_requests(const Source& source, Format format, Output& out,
                             const Resources& resources);

/// A row for each key, the hottest first. It calls `counted` before it writes any.
WorkloadTotals list_counts(const Source& source, Format format, Output& out,
                           const Resources& resources, const std::function<void()>& counted);

}  // namespace skewbench
