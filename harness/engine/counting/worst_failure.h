#pragma once

#include <skewbench/harness/engine/source.h>
#include <skewbench/harness/engine/step.h>
#include <skewbench/strategies/layout.h>

namespace skewbench {

/// What failures are judged by: first the share of `lost` that finds no live copy, and then the
/// most of `by` that any node has for its size.
struct Harm {
  Measure by = Measure::kRequests;
  Measure lost = Measure::kRequests;
  std::optional<double> write_share;
};

/// The node or zone whose failure does most harm; the first, on a tie. Where a key's fate follows
/// from its copies or its next owner, one scan judges them all. Otherwise each has its placement
/// built. Throws UsageError if there is none to choose from, or past the limit on those placements.
change::Fail worst_failure(OpenSource& source, const Layout& layout, WorstFailure kind,
                           const Harm& harm, const Resources& resources);

/// The failures that worst_failure() chooses from. Throws UsageError unless there are two.
std::vector<change::Fail> possible_failures(const Cluster& cluster, WorstFailure kind);

}  // namespace skewbench
