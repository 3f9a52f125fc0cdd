#pragma once

#include <skewbench/workloads/traces/merging/trace_part.h>
#include <skewbench/workloads/workload.h>

#include <span>
#include <string>
#include <vector>

namespace skewbench {

/// Sums up files that have been played, and puts `notes` after theirs. Throws InputError if they
/// had no request.
WorkloadTotals trace_totals(std::span<const TracePart> parts, std::vector<std::string> notes);

}  // namespace skewbench
