#include <skewbench/harness/engine/coverage.h>
#include <skewbench/workloads/stats/stats.h>

#include <numeric>

namespace skewbench {
namespace {

void require_measure(const Result& result, Measure measure, std::string_view option) {
  if (result.has(measure)) return;
  if (!info_of(measure).is_traffic && result.totals().key_sample < 1 &&
      (measure == Measure::kKeys || result.totals().bytes)) {
    throw UsageError("{}: too few of the keys fit in memory to tell; raise --memory", option);
  }
  std::vector<std::string> names;
  for (const MeasureInfo& info : kMeasures) {
    if (result.has(info.measure)) names.emplace_back(info.name);
  }
  throw UsageError("{}: the input does not record {}; it has {}", option, info_of(measure).noun,
                   joined(names, ", "));
}

/// By node at step 0: whether the source says anything of it.
std::vector<bool> observed_nodes(const Result& result, const StepResult& first) {
  const Cluster& cluster = result.course().cluster();
  std::vector<bool> observed(cluster.size(), true);
  const auto dumped = dumped_assignment(cluster, result.course().stages[0].dealt_partitions());
  if (!dumped || !result.course().stages[0].strategy->system.has_followers) return observed;

  std::vector<bool> seen(cluster.member_count());
  if (const auto& stats = result.scenario.source->stats) {
    std::vector<std::size_t> unlisted(seen.size());
    for (const NodeId master : dumped->places) ++unlisted[master];
    bool lists_idle_slots = false;
    for (const PartitionId partition : stats->listed) {
      const NodeId master = dumped->row(partition)[0];
      seen[master] = true;
      lists_idle_slots |= --unlisted[master] == 0;
    }
    if (!lists_idle_slots) return observed;
  } else {
    for (NodeId node = 0; node < seen.size(); ++node)
      seen[node] = first.loads.served[node].keys + first.loads.served[node].requests > 0;
    // With more busy masters than captures, these are not captures of this cluster's masters.
    const WorkloadTotals& totals = result.totals();
    const auto busy = static_cast<std::uint64_t>(std::ranges::count(seen, true));
    if (totals.captures == 0 || busy > totals.captures - totals.idle_captures ||
        totals.captures >= seen.size())
      return observed;
  }
  for (NodeId node = 0; node < cluster.size(); ++node) {
    const NodeId master = node < seen.size() ? node : cluster.find(cluster[node].follows);
    observed[node] = seen[master] || cluster[master].partitions.empty();
  }
  return observed;
}

}  // namespace

Measure checked_measure(const Result& result) {
  const Scenario& scenario = result.scenario;
  if (result.totals().writes && scenario.settings.writes > 0) {
    throw UsageError("--writes: the trace records its own reads and writes; drop the option");
  }
  if (scenario.is_simulated)
    require_measure(result, Measure::kRequests, "a mitigation needs requests");
  if (scenario.units.rate) require_measure(result, Measure::kRequests, "--rate");
  if (scenario.units.node_memory) require_measure(result, Measure::kStored, "--node-memory");
  if (scenario.units.node_rate) {
    require_measure(result, Measure::kRequests, "--node-rate");
    if (!result.rate())
      throw UsageError("--node-rate: the input has no times to give its own rate; add --rate");
  }
  if (scenario.by) {
    require_measure(result, *scenario.by, fmt::format("--by {}", info_of(*scenario.by).name));
    return *scenario.by;
  }
  for (const MeasureInfo& info : kMeasures) {
    if (result.has(info.measure)) return info.measure;
  }
  throw UsageError("too few of the keys fit in memory to tell their load; raise --memory");
}

void leave_out_unobserved(const Result& result, std::span<StepResult> steps) {
  const std::vector<bool> observed = observed_nodes(result, steps[0]);
  if (std::ranges::count(observed, false) == 0) return;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    std::vector<double> shares = result.course().cluster(step).fair_shares();
    const std::vector<NodeId> later_ids =
        result.course().cluster().ids_in(result.course().cluster(step));
    for (NodeId node = 0; node < observed.size(); ++node) {
      if (!observed[node] && later_ids[node] != kNoNode) shares[later_ids[node]] = 0;
    }
    const double left = std::reduce(shares.begin(), shares.end());
    if (left == 0) continue;
    for (double& share : shares) share /= left;
    if (shares == steps[step].fair_shares) continue;
    steps[step].fair_shares = std::move(shares);
    for (Window& window : steps[step].timeline) window.peak_load *= left;
    if (steps[step].window_peak_load) *steps[step].window_peak_load *= left;
  }
}

std::vector<NodeId> unobserved_nodes(const Result& result) {
  std::vector<NodeId> nodes;
  const Cluster& cluster = result.course().cluster();
  for (NodeId node = 0; node < cluster.member_count(); ++node) {
    if (cluster.serves(node) && result.step().fair_shares[node] == 0) nodes.push_back(node);
  }
  return nodes;
}

}  // namespace skewbench
