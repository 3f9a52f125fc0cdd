#include <skewbench/strategies/simulation/latencies.h>

#include <limits>

namespace skewbench::simulation {

Latencies::Latencies(Backlogs first, double slo)
    : first_(std::move(first)), slo_(slo), waited_for_(first_.times.size() + 1) {}

void Latencies::report(const Backlogs& last, Costs& costs) const {
  // In a short run, 1% of the duration is no more than a healthy queue holds by chance.
  const double most_growth = std::max(0.01 * (last.now - first_.now), kUsualSlo);
  std::uint64_t overloaded_nodes = 0;
  std::uint64_t unbounded = 0;
  for (NodeId node = 0; node < last.times.size(); ++node) {
    if (last.times[node] - first_.times[node] <= most_growth) continue;
    ++overloaded_nodes;
    unbounded += waited_for_[node];
  }

  const std::uint64_t requests = histogram_.count();
  if (requests == 0) return;  // None had a live copy.
  // An overloaded node's requests are the slowest, and their latency says only how long the run
  // was.
  const auto with_slower = [&](std::uint64_t one_in) {
    return unbounded > requests / one_in ? std::numeric_limits<double>::infinity()
                                         : histogram_.exceeded_by(one_in);
  };
  costs.p50 = with_slower(2);
  costs.p99 = with_slower(100);
  costs.p999 = with_slower(1000);
  costs.overloaded_nodes = overloaded_nodes;
  costs.overloaded_share = static_cast<double>(unbounded) / static_cast<double>(requests);
}

}  // namespace skewbench::simulation
