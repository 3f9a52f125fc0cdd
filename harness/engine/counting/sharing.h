#pragma once

#include <skewbench/harness/engine/diagnosis/key_profile.h>
#include <skewbench/harness/engine/result.h>

#include <span>
#include <utility>
#include <vector>

namespace skewbench {

/// The counted result of one layout, and how its copies share a key's load.
struct Sharing {
  const Result& result;
  const Layout& layout;
  Serving serving{layout.stage().reads, layout.stage().copies,
                  result.totals().writes ? std::nullopt : std::optional(result.writes())};

  /// How many nodes have a part in each key.
  std::size_t ways(Measure measure) const;
  /// What the busiest copy of this load has, as a share of what was offered.
  double heaviest_copy(const Load& load) const;
  /// The floor that single keys set, and the one that tags or partitions set.
  std::pair<double, double> floors() const;
  /// Each node's part of the work if load were even over the hash space.
  std::vector<double> ownership(std::span<const double> partition_shares) const;
  /// What chance throws at the nodes: the copies of keys, or of partitions where there are no keys.
  std::vector<CountClass> units(Measure measure) const;
  /// The node that is busiest by the measure, then its largest keys, tags and partitions.
  std::vector<Hotspot> hotspots(Measure measure) const;
};

}  // namespace skewbench
