#pragma once

#include <skewbench/harness/size/sizing.h>

#include <optional>
#include <vector>

// What rules out numbers of nodes without counting them. A `probe` is the source counted at any
// one size, with no steps; and `largest` is that cluster at the most nodes that are tried.

namespace skewbench {

/// Those that the units set.
std::vector<NodeLimit> limits_in(const Units& units);

/// What keeps every size of this stage from surviving.
std::optional<Lacking> lack_of(const Stage& stage, Survive survive);

/// The heaviest key that is too much for any node; failing that a tag, and then a partition. The
/// probe has a diagnosis and its partitions. With `grown`, only the clusters that add nodes to that
/// layout are meant, in which a key either stays where it is or goes to a new node.
std::optional<TooHeavy> too_heavy(OpenSource& source, const Result& probe, const Cluster& largest,
                                  const SizeGoal& goal, const Resources& resources,
                                  const Layout* grown = nullptr);

/// The fewest members that have room for all the load between them; nothing if `largest` has not.
std::optional<NodeId> fewest_with_room(const Result& probe, const Cluster& largest,
                                       const SizeGoal& goal);

}  // namespace skewbench
