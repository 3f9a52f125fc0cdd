#include <skewbench/core/numbers.h>
#include <skewbench/harness/report/costs.h>

#include <algorithm>
#include <cmath>

namespace skewbench {
namespace {

template <auto Member>
std::optional<double> cost_in(const Costs& costs) {
  return costs.*Member;
}

std::string as_count(double count) { return with_commas(std::llround(count)); }

template <int Decimals>
std::string as_rate(double rate) {
  return fmt::format("{:.{}f}", rate, Decimals);
}

}  // namespace

const std::vector<CostInfo>& cost_table() {
  constexpr double kKiB = 1024;
  constexpr Margin kCountNoise{1.1, 0};
  constexpr Margin kFewKeys{2, 32};
  static const std::vector<CostInfo> costs{
      // A cache that is larger than the target needs saves operations, but that was not asked for.
      {"amplification",
       cost_in<&Costs::amplification>,
       as_rate<2>,
       "operations a request",
       "ops/req",
       1,
       false,
       {1.01, 0},
       {1.05, 1}},
      {"read_amp", cost_in<&Costs::read_amp>},
      {"write_amp", cost_in<&Costs::write_amp>},
      {"window_peak_load", cost_in<&Costs::window_peak_load>},
      {"off_owner", cost_in<&Costs::off_owner>, percent, "of requests away from their owner"},
      {"cold_misses", cost_in<&Costs::cold_misses>},
      {"absorbed", cost_in<&Costs::absorbed>, percent, "of reads absorbed"},
      {"stale_reads",
       cost_in<&Costs::stale_reads>,
       percent,
       "of reads stale",
       "stale",
       3,
       false,
       kCountNoise,
       {2, 0}},
      {"invalidations",
       cost_in<&Costs::invalidations>,
       as_rate<3>,
       "",
       "inval/req",
       5,
       true,
       {1.1, 0.001},
       {2, 0.01}},
      {"extra_copies", cost_in<&Costs::extra_copies>, as_count, "extra copies", "copies", 2, false,
       kCountNoise, kFewKeys},
      {"state_bytes",
       cost_in<&Costs::state_bytes>,
       readable_bytes,
       "of routing state",
       "state",
       6,
       true,
       {1.1, kKiB},
       {2, 64 * kKiB}},
      {"moved_keys", cost_in<&Costs::moved_keys>, as_count, "keys migrated", "migrated", 4, false,
       kCountNoise, kFewKeys},
      {"detect_lag", cost_in<&Costs::detect_lag>},
      {"hot_precision", cost_in<&Costs::hot_precision>},
      {"hot_recall", cost_in<&Costs::hot_recall>},
      {"p50", cost_in<&Costs::p50>},
      {"p99", cost_in<&Costs::p99>},
      {"p999", cost_in<&Costs::p999>},
      {"overloaded_nodes", cost_in<&Costs::overloaded_nodes>},
      {"overloaded_share", cost_in<&Costs::overloaded_share>},
      {"slo_load", cost_in<&Costs::slo_load>},
  };
  return costs;
}

std::vector<CostInfo> weighed_costs() {
  std::vector<CostInfo> costs = cost_table();
  std::erase_if(costs, [](const CostInfo& cost) { return cost.heading.empty(); });
  std::ranges::sort(costs, {}, &CostInfo::place);
  return costs;
}

}  // namespace skewbench
