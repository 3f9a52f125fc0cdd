#pragma once

#include <skewbench/model/replay.h>
#include <skewbench/strategies/simulation/exponential.h>
#include <skewbench/strategies/simulation/simulation.h>

#include <cstdint>
#include <optional>
#include <span>

namespace skewbench::simulation {

/// How a replay's requests are offered to a cluster. Throws UsageError if the latency target is in
/// seconds and nothing says how long one is.
Offer offer_of(const Replay& replay, const Cluster& cluster, const SimulationSettings& settings);

/// The stack with the parameters that were given as times in their own units. Throws UsageError.
MitigationStack in_ticks(MitigationStack stack, const Offer& offer);

/// When each request of a pass comes, and from whom. The keys of one fan-out come together.
class Arrivals {
 public:
  /// The pass starts at position `start`. `rate` is in requests per mean service time.
  Arrivals(const Replay& replay, const SimulationSettings& settings, const Offer& offer,
           std::uint64_t start, double rate);

  /// Each call goes on where the last one ended.
  void read_times(std::uint64_t position, std::span<double> times);
  void read_clients(std::uint64_t position, std::span<std::uint32_t> clients);

 private:
  const Replay& replay_;
  const SimulationSettings& settings_;
  const Offer& offer_;
  double rate_;
  double first_second_ = 0;
  ExponentialTimes exponential_;
  double time_ = 0;
  std::uint32_t client_ = 0;
};

}  // namespace skewbench::simulation
