#pragma once

#include <skewbench/harness/engine/result.h>

#include <functional>
#include <span>
#include <vector>

namespace skewbench {

/// More work on a result while its source is still open. `layout` is its first. Calls for different
/// sources may overlap.
using FollowUp = std::function<void(Result& result, const Layout& layout, OpenSource& source,
                                    const Resources& resources)>;

/// Runs the scenarios and returns a result for each, in order. Throws OverBudget if they do not fit
/// `resources.memory` even one at a time.
///
/// Each placement is built once and each workload is scanned once for as many placements as fit
/// in cache (a trace, once for all). Timings are taken last, with nothing else running.
std::vector<Result> run_scenarios(std::span<const Scenario> scenarios, const Needs& needs,
                                  const Resources& resources, const FollowUp& follow_up = {});

}  // namespace skewbench
