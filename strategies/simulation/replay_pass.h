#pragma once

#include <skewbench/strategies/simulation/arrivals.h>
#include <skewbench/strategies/simulation/latencies.h>
#include <skewbench/strategies/simulation/node_caches.h>
#include <skewbench/strategies/simulation/queues.h>
#include <skewbench/strategies/simulation/shared_tier.h>
#include <skewbench/strategies/simulation/simulation.h>
#include <skewbench/strategies/simulation/transition.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace skewbench::simulation {

/// What all the passes of one simulation share. It outlives them.
struct Setup {
  const Replay& replay;
  const Layout& layout;
  const MitigationStack& stack;
  const SimulationSettings& settings;
  const Offer& offer;
  const routing::Capacities& capacities;
  const routing::KeyStates& keys;
  std::span<const double> sizes;  ///< As Replay::request_sizes().
  MemoryBudget memory;            ///< What is left for one pass.
};

/// Where a TimedStep comes, and the keys' table from then on.
struct PlannedStep {
  std::uint64_t position = 0;
  routing::KeyStates keys;
};

/// The requests of one pass, by position, and how they are offered.
struct PassPlan {
  std::uint64_t start = 0;
  std::uint64_t measured_from = 0;
  std::uint64_t end = 0;
  double rho = 0;
  bool latency = false;
  bool counts_misses = false;
  const PlannedStep* step = nullptr;
};

/// Sends a replay's requests through fresh layers to fresh nodes, a batch at a time.
class ReplayPass {
 public:
  /// Claims its memory. It reads nothing from the key table until requests are served.
  ReplayPass(const Setup& setup, const PassPlan& plan,
             const SimulationObserver* observer = nullptr);
  ReplayPass(const ReplayPass&) = delete;
  ReplayPass& operator=(const ReplayPass&) = delete;

  std::uint64_t position() const { return position_; }
  void serve_until(std::uint64_t end);

  const Transition* transition() const { return transition_ ? &*transition_ : nullptr; }
  bool has_stepped() const { return plan_.step != nullptr && position_ > plan_.step->position; }
  /// What ops() are measured against, from a position until now.
  std::vector<double> fair_shares(std::uint64_t from) const;

  // These cover the measured requests so far, and need at least one.
  /// By node or, with a step, by site.
  const std::vector<std::uint64_t>& ops() const { return counter_->by_node(); }
  std::optional<std::uint64_t> misses() const;
  /// Only for a plan with `latency`.
  const Latencies& latencies() const { return *latencies_; }
  /// Those that one pass gives, without its windows.
  Costs costs() const;
  /// Sets those, and the work before and after the step.
  void report(SimulationResult& result) const;

 private:
  static constexpr std::size_t kRequestBatch = 1024;

  /// Of the requests under way. What the run does not have stays 0.
  struct RequestColumns {
    std::array<std::uint8_t, kRequestBatch> writes = {};
    std::array<std::uint32_t, kRequestBatch> clients = {};
    std::array<double, kRequestBatch> times = {};
  };

  routing::Nodes& build_nodes(const SimulationObserver* observer);
  void add_tier(Tier tier);
  Backlogs backlogs() const;
  void start_measuring();
  void take_step();
  void serve_batch(std::size_t size);
  void serve_one_by_one(std::span<const routing::Request> requests);
  void wait_for(const routing::Reply& reply, std::uint64_t position, double arrival);
  Work work_so_far() const;

  const Setup& setup_;
  PassPlan plan_;
  const SimulationObserver* observer_;
  MitigationTraits traits_;
  MemoryBudget memory_;
  // Those of the cluster that is current.
  Layout layout_ = setup_.layout;
  routing::Capacities capacities_ = setup_.capacities;
  routing::KeyStates keys_ = setup_.keys;
  // An operation goes through these from the last to the first.
  std::unique_ptr<OpCounter> counter_;
  Queues* queues_ = nullptr;  // The counter, if queues run.
  std::optional<NodeCaches> caches_;
  std::optional<Transition> transition_;
  std::unique_ptr<routing::Nodes> observed_nodes_;
  routing::EventCounts events_;
  routing::Pass shared_;
  std::vector<std::unique_ptr<routing::Layer>> layers_;  // Requests enter at the back.
  std::vector<SharedTier*> tiers_;                       // Among the layers.
  std::optional<Latencies> latencies_;
  Arrivals arrivals_;
  RequestColumns batch_;
  std::uint64_t position_ = plan_.start;
  routing::Reply slowest_;  // Of the fan-out under way.
  double requested_bytes_ = 0;
  Work before_step_;
  std::uint64_t writes_ = 0;
  std::uint64_t stale_reads_ = 0;
  std::uint64_t failed_ = 0;
  std::uint64_t failed_reads_ = 0;  // They are misses too.
};

}  // namespace skewbench::simulation
