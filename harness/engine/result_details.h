#pragma once

#include <skewbench/harness/engine/diagnosis/hot_tags.h>
#include <skewbench/harness/engine/diagnosis/key_profile.h>
#include <skewbench/harness/engine/diagnosis/patterns.h>
#include <skewbench/harness/engine/result.h>

#include <optional>
#include <string>
#include <vector>

// The parts of a Result that only tables, diagnoses and remedies read.

namespace skewbench {

/// What one pass found out about a source, whatever the placement.
struct WorkloadFacts {
  WorkloadTotals totals;
  ByMeasure<bool> has;
  ByMeasure<KeyProfile> profiles;  ///< Of requests, bytes and stored bytes, where there are keys.
  std::uint64_t spread_requests = 0;  ///< For the empty key, if some layout spreads it.
};

/// Where things are at step 0.
struct Whereabouts {
  std::optional<Layout> layout;                      ///< With Needs::partitions.
  std::vector<Load> partitions;                      ///< With that, or for a caller of run_pass().
  std::vector<std::optional<std::string>> top_keys;  ///< Of each partition; none without keys.
  std::vector<HotTag> tags;
  ByMeasure<std::vector<NodeId>> hot_key_owners;  ///< Of KeyProfile::shown(); kNoNode if down.
  ByMeasure<double> tag_squares;
  std::vector<PatternLoad> patterns;
  std::optional<Burst> burst;
};

}  // namespace skewbench
