#pragma once

// The placements that a search compares.

#include <skewbench/harness/advise/trials.h>

#include <vector>

namespace skewbench::advise {

/// The placing of `stage` and `steps`, or null if they cannot be served.
std::shared_ptr<Placing> placing_of(const Stage& stage, std::vector<Step> steps);

using Placings = std::vector<std::shared_ptr<Placing>>;

/// `given`, whose first is what runs now, and every other size of their strategies that can serve
/// the cluster, the smallest first.
Placings placings_to_try(const Placings& given, const Catalog<StrategyInfo>& catalog,
                         const Trials& trials);

/// The first, and those that may yet be advised: any that hold the target in the `hardest` case,
/// the closest of the others, and the even one. Each then knows what it takes to get there.
std::vector<PlacingPtr> promising(const Placings& placings, const TrialCase& hardest, double target,
                                  const Trials& trials);

}  // namespace skewbench::advise
