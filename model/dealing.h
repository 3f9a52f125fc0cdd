#pragma once

#include <skewbench/model/assignment.h>

#include <array>
#include <string_view>

namespace skewbench {

inline constexpr std::array<std::string_view, 4> kDealingNames{"round-robin", "range", "sticky",
                                                               "keep"};

/// Deals to the members that have weight, of which there are at least `copies`. Copies follow the
/// ZoneRule. `earlier` is the assignment so far, in the ids of `cluster`, with kNoNode for a node
/// that has gone; it may be null, or have other dimensions.
Assignment deal_partitions(Dealing dealing, const Cluster& cluster, PartitionId partitions,
                           std::size_t copies, const Assignment* earlier);

}  // namespace skewbench
