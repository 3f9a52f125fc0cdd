#pragma once

#include <skewbench/harness/bench/throughput.h>
#include <skewbench/harness/engine/result.h>
#include <skewbench/harness/engine/result_details.h>

#include <optional>
#include <span>
#include <vector>

namespace skewbench {

/// One way of placing a source's load.
struct PassJob {
  std::span<const Layout> layouts;
  double write_share = 0;  ///< Unless the source records its writes.
  bool in_order = false;   ///< It wants the timeline or the worst window, as Needs says.
  bool seeks_burst = false;
  std::uint64_t steady_requests = 0;  ///< Those of a steady generator; otherwise 0.
};

struct Counted {
  std::vector<StepResult> steps;
  Whereabouts start;
};

struct PassOutcome {
  WorkloadFacts facts;
  std::vector<Counted> jobs;
  /// For layouts that spread the empty key, if it was requested. To them it is no hot key.
  std::optional<WorkloadFacts> spread_facts;

  const WorkloadFacts& facts_for(const Layout& layout) const {
    return spread_facts && layout.hasher().spreads_empty ? *spread_facts : facts;
  }
};

/// Scans a source once for all the jobs, hashing each key once for each distinct hash. `by` ranks
/// the keys of a partition. Fills `timing_keys`, if given, with some of the keys.
PassOutcome run_pass(OpenSource& source, std::span<const PassJob> jobs, const Needs& needs,
                     Measure by, const Resources& resources, TimingKeys* timing_keys = nullptr);

}  // namespace skewbench
