#pragma once

#include <skewbench/harness/engine/diagnosis/key_profile.h>
#include <skewbench/harness/engine/result.h>

#include <map>
#include <mutex>
#include <span>
#include <vector>

namespace skewbench {

struct Sharing;

/// Diagnoses the placements of one source. Any number of threads may call it.
class Diagnoser {
 public:
  /// `counted` has no mitigation, and `partition_shares` are those of `layout`, its first.
  Diagnosis diagnose(const Result& counted, const Layout& layout,
                     std::span<const double> partition_shares);

 private:
  /// For units that are thrown at nodes in proportion to their fair shares.
  PeakRange ideal_for(const std::vector<CountClass>& units, const std::vector<double>& fair_shares);
  /// Which kind of chance gives the busiest node an `excess` over the `mean` load.
  Cause cause_in_chance(const Sharing& sharing, double mean, double excess, Diagnosis& found);

  std::mutex mutex_;
  // Strategies on one cluster share theirs.
  std::map<std::pair<std::vector<CountClass>, std::vector<double>>, PeakRange> ideals_;
};

}  // namespace skewbench
