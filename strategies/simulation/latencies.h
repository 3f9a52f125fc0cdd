#pragma once

#include <skewbench/model/latency_histogram.h>
#include <skewbench/strategies/simulation/simulation.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace skewbench::simulation {

/// The time that each node, and then each server of a shared tier, needs to finish what it has.
struct Backlogs {
  double now = 0;
  std::vector<double> times;
};

/// The latencies of the measured requests.
class Latencies {
 public:
  /// Counts from `first` on.
  Latencies(Backlogs first, double slo);

  /// `node` is the one that the request waited for longest, or kNoNode.
  void add(double latency, NodeId node) {
    histogram_.add(latency);
    std::uint64_t& waited = waited_for_[std::min<std::size_t>(node, waited_for_.size() - 1)];
    waited = latency > kUsualSlo ? waited + 1 : 0;
    too_slow_ += latency > slo_ ? 1 : 0;
  }

  /// The requests so far that took longer than the target.
  std::uint64_t too_slow() const { return too_slow_; }

  /// Sets the percentiles and the overload columns.
  void report(const Backlogs& last, Costs& costs) const;

 private:
  Backlogs first_;
  double slo_;
  LatencyHistogram histogram_;
  // By node, then for no node: the requests since its queue was last short.
  std::vector<std::uint64_t> waited_for_;
  std::uint64_t too_slow_ = 0;
};

}  // namespace skewbench::simulation
