#pragma once

#include <skewbench/harness/engine/step_result.h>
#include <skewbench/strategies/layout.h>
#include <skewbench/workloads/workload.h>

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace skewbench {

class Succession;

/// Places the keys of a scan at every step of one course and adds them up. Keys are summed by
/// partition, so a step that only gives partitions to other nodes looks at no key. All sums are
/// integers, so neither the order of the blocks nor the number of workers changes them.
class LoadCounter {
 public:
  /// Gives the current block's hashes under the hasher of a step.
  using HashesOfStep = std::function<std::span<const KeyHash>(std::size_t step)>;

  struct CountedSteps {
    std::vector<StepResult> steps;
    std::vector<Load> partitions;  ///< At step 0.
  };

  /// `layouts` must outlive the counter.
  LoadCounter(std::span<const Layout> layouts, bool with_flows, unsigned workers);
  LoadCounter(LoadCounter&&) noexcept;
  ~LoadCounter();

  void add(const KeyBlock& block, const HashesOfStep& hashes, unsigned worker);
  /// In place of keys. Throws UsageError unless every step has the partitions of step 0.
  void add_partitions(std::span<const Load> loads);

  /// `write_share` is for an input that does not record its writes.
  CountedSteps finish(std::optional<double> write_share);

 private:
  struct Sums;
  struct Placed;

  std::vector<Sums>& sums_of(unsigned worker);
  void add_moves(const KeyBlock& block, std::size_t step, Placed& before, Placed& after,
                 Sums& sums) const;

  std::span<const Layout> layouts_;
  bool with_flows_;
  std::vector<bool> places_keys_;        // By step: its partitions are not those of the one before.
  std::vector<Succession> successions_;  // Into step 1, 2, ...
  std::vector<std::vector<Sums>> sums_;  // By worker, then step; empty until the worker is used.
};

}  // namespace skewbench
