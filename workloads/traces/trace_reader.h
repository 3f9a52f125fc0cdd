#pragma once

#include <skewbench/workloads/traces/chunks/batch_pipe.h>
#include <skewbench/workloads/traces/trace.h>
#include <skewbench/workloads/workload.h>

#include <cstdint>
#include <span>
#include <string>

namespace skewbench {

struct TraceInput {
  std::string path;
  std::uint64_t size = 0;  ///< 0 for a pipe.
};

/// Reads the files of a trace into `pipe`: by time if all have times, and otherwise one after
/// another. Returns the totals that are not about keys; `seconds` is 0 if there are times.
/// Throws InputError, with a file's name in front.
WorkloadTotals read_trace_files(std::span<const TraceInput> inputs, const TraceOptions& options,
                                BatchPipe& pipe, const Resources& resources);

}  // namespace skewbench
