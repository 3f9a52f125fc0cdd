#pragma once

#include <skewbench/model/serving.h>
#include <skewbench/model/window.h>
#include <skewbench/strategies/simulation/simulation.h>

#include <optional>
#include <vector>

namespace skewbench {

struct Flow {
  NodeId from = 0;  ///< In the cluster before the step.
  NodeId to = 0;    ///< In the cluster after it.
  Load moved;
};

/// The copies that a step puts on other nodes. Nodes that only stand by are left out.
struct Migration {
  std::vector<std::uint64_t> keys_in;
  std::vector<std::uint64_t> keys_out;  ///< By the ids of the step before; lost copies count too.
  Load moved;
  std::uint64_t needless_keys = 0;  ///< Moved between two nodes that the step left unchanged.
  std::vector<Flow> flows;          ///< Ordered by `from`, then `to`.
};

struct HeatCell {
  PartitionId partition = 0;
  NodeId node = kNoNode;  ///< Its first copy that is up.
  std::uint64_t requests = 0;
};

struct HeatWindow {
  std::uint64_t requests = 0;
  std::optional<double> time;     ///< As Window::time.
  std::vector<HeatCell> busiest;  ///< Most requests first, then by partition.
};

/// One step of one scenario, whether it was counted or simulated. Keys are those of the key sample,
/// and requests are in the workload's unit.
struct StepResult {
  NodeLoads loads;
  /// The cluster's, but for nodes that the input says nothing of, which have none.
  std::vector<double> fair_shares;
  /// What loads are measured against: the traffic that clients offer, and all that the nodes hold.
  Load offered;
  Migration migration;  ///< Empty at step 0.

  std::optional<Costs> costs;          ///< If it was simulated.
  std::vector<std::uint64_t> misses;   ///< By node, with node caches.
  std::optional<Aftermath> aftermath;  ///< At step 1, if that is timed.
  // At step 0, where there is an order.
  std::vector<Window> timeline;
  std::vector<HeatWindow> heat;  ///< What clients ask for, before any mitigation.
  std::optional<double> window_peak_load;
};

}  // namespace skewbench
