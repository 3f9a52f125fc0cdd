#include <skewbench/core/numbers.h>
#include <skewbench/harness/engine/source_run.h>
#include <skewbench/harness/size/rushes.h>
#include <skewbench/strategies/mitigations/capacities.h>
#include <skewbench/strategies/mitigations/shared_params.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace skewbench {
std::unique_ptr<RushFinder> RushFinder::of(const OpenSource& source, const Result& probe,
                                           const Resources& resources,
                                           std::vector<std::string>& notes) {
  constexpr std::uint64_t kMostRequests = 1'000'000'000;
  const WorkloadTotals& totals = probe.totals();
  if (!probe.scenario.units.node_rate || !totals.has_order || totals.is_steady) return nullptr;
  std::string reason = "its keys do not fit in --memory";
  try {
    if (totals.requests > kMostRequests) {
      reason = fmt::format("it has over {} requests", with_commas(kMostRequests));
    } else if (probe.scenario.source->generator || totals.key_sample == 1) {
      return std::make_unique<RushFinder>(
          source.workload->replay(probe.scenario.source->warmup, probe.scenario.settings.seed,
                                  resources),
          probe, resources);
    }
  } catch (const OverBudget&) {  // NOLINT(bugprone-empty-catch): the note says so.
  }
  notes.push_back(fmt::format(
      "the answer is for the mean load: the traffic was not searched for bursts, since {}",
      reason));
  return nullptr;
}

RushFinder::RushFinder(std::unique_ptr<Replay> replay, const Result& probe,
                       const Resources& resources)
    : replay_(std::move(replay)),
      probe_(probe),
      resources_(resources),
      all_(traffic_during({0, replay_->measured()}, *replay_, probe)),
      is_timed_(time_of_request(*replay_, replay_->measured() - 1) >= 2.0) {}

std::optional<Rush> RushFinder::worst_on(const Layout& layout) {
  constexpr std::uint64_t kRequestsForEachNode = 500;  // Fewer would be mostly chance.
  constexpr std::uint64_t kFewestWindows = 8;
  constexpr std::uint64_t kMostWindows = 100'000;
  const std::uint64_t all = replay_->measured();
  const NodeId nodes = routing::serving_count(layout.cluster());
  const std::uint64_t wanted =
      is_timed_ ? kRequestsForEachNode * nodes : routing::default_window(nodes);
  Needs needs{.timeline = true,
              .window = std::max(std::min(wanted, all / kFewestWindows), all / kMostWindows + 1)};
  auto usual = static_cast<double>(needs.window);  // The requests of a window, on average.
  if (is_timed_) {
    const double rate = static_cast<double>(all) / *probe_.totals().seconds;
    needs.window_seconds = std::ceil(usual / rate);
    usual = rate * needs.window_seconds;
  }

  const Result run = count_layouts(all_, probe_.scenario, {&layout, 1}, needs, resources_)[0];
  double most =
      chance_window_load(run.evenness(0, Measure::kRequests).peak_load, usual, layout.cluster());
  std::optional<Rush> worst;
  for (std::uint64_t first = 0; const Window& window : run.step().timeline) {
    const double pace = static_cast<double>(window.requests) / usual;
    if (window.peak_load * pace > most) {
      most = window.peak_load * pace;
      worst = {{first, window.requests}, window.time, is_timed_ ? pace : 1};
    }
    first += window.requests;
  }
  return worst;
}

OpenSource RushFinder::traffic_of(const Rush& rush) const {
  return traffic_during(rush.interval, *replay_, probe_);
}

}  // namespace skewbench
