#pragma once

#include <skewbench/workloads/traces/merging/trace_part.h>

#include <span>

namespace skewbench {

/// A replica's capture logs its master's writes again. This sets `repeated` for each capture to
/// the spans in which another one has those writes, so that each counts once and none is lost.
void find_repeated_writes(std::span<TracePart> parts);

}  // namespace skewbench
