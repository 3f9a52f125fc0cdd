#pragma once

#include <skewbench/workloads/traces/merging/trace_part.h>

#include <span>
#include <string>
#include <vector>

namespace skewbench {

/// A server whose capture began late or ended early would look idle meanwhile. Where captures
/// overlap and one clearly did, this narrows their `counted` to the span that they share. Returns
/// what the user should know of it.
std::vector<std::string> keep_shared_span(std::span<TracePart> parts);

}  // namespace skewbench
