#include <skewbench/core/numbers.h>
#include <skewbench/harness/engine/source_run.h>
#include <skewbench/harness/size/rushes.h>
#include <skewbench/strategies/mitigations/capacities.h>
#include <skewbench/strategies/mitigations/shared_params.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace skewbench {
namespace {

constexpr std::uint64_t kRequestsForEachNode = 500;  // Fewer would be mostly chance.

/// A replay whose clock shows the number of a window. Each window is whole seconds, or whole ticks
/// if they are longer, and as few as hold `wanted` requests. So quiet times do not dilute a burst.
class TimedWindows final : public ReplayView {
 public:
  TimedWindows(const Replay& inner, std::uint64_t wanted)
      : ReplayView(inner), wanted_(wanted), unit_(std::max(1.0, inner.tick_seconds())) {
    std::vector<double> times;
    Stretch unit;
    for (std::uint64_t done = 0; done < measured(); done += times.size()) {
      times.resize(std::min<std::uint64_t>(kBlockKeys, measured() - done));
      inner.read_times(warmup() + done, times);
      for (const double time : times) {
        const double number = window_number(time, unit_);
        if (unit.requests == 0 || number > unit.last_unit) {
          add(unit);
          unit = {unit.first + unit.requests, 0, number, number};
        }
        ++unit.requests;
      }
    }
    add(unit);
  }

  /// How many requests the window would have at the mean `rate`. One that was cut short counts as
  /// no briefer than a usual one, since its own rate would be mostly chance.
  double usual_requests(std::size_t number, double rate) const {
    const Stretch& window = windows_[number];
    const double usual = rate * unit_ * (window.last_unit - window.first_unit + 1);
    return window.requests < wanted_ ? std::max(usual, static_cast<double>(wanted_)) : usual;
  }

  bool read_times(std::uint64_t position, std::span<double> seconds) const override {
    std::uint64_t request = position - warmup();
    auto next = std::ranges::upper_bound(windows_, request, {}, &Stretch::first);
    for (double& time : seconds) {
      if (next != windows_.end() && request++ == next->first) ++next;
      time = static_cast<double>(next - windows_.begin());
    }
    return true;
  }

 private:
  struct Stretch {
    std::uint64_t first = 0;
    std::uint64_t requests = 0;
    double first_unit = 0;
    double last_unit = 0;
  };

  void add(const Stretch& unit) {
    if (unit.requests == 0) return;
    if (windows_.empty() || windows_.back().requests >= wanted_ || unit.requests >= wanted_)
      return windows_.push_back(unit);
    windows_.back().requests += unit.requests;
    windows_.back().last_unit = unit.last_unit;
  }

  std::uint64_t wanted_;
  double unit_;
  std::vector<Stretch> windows_;
};

}  // namespace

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
      auto finder = std::make_unique<RushFinder>(
          source.workload->replay(probe.scenario.source->warmup, probe.scenario.settings.seed,
                                  resources),
          probe, resources);
      if (totals.seconds >= 2.0 && !time_of_request(*finder->replay_, 0)) {
        notes.emplace_back(
            "the answer is for the mean rate: its peaks cannot be found while the times are out of "
            "order");
      }
      return finder;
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
      is_timed_(time_of_request(*replay_, replay_->measured() - 1) >= 2.0) {}

std::vector<Rush> RushFinder::worst_on(std::span<const Layout> layouts, NodeId nodes) const {
  if (!is_timed_) return worst_in_windows(layouts, routing::default_window(nodes), 0);
  std::vector<Rush> rushes = worst_in_windows(layouts, kRequestsForEachNode * nodes, 0);
  // A burst on one node is beyond chance in a window too short to judge all of them by.
  if (static_cast<double>(kRequestsForEachNode * nodes) * *probe_.totals().seconds >
      static_cast<double>(replay_->measured())) {
    std::ranges::copy(worst_in_windows(layouts, kRequestsForEachNode, kRequestsForEachNode * nodes),
                      std::back_inserter(rushes));
  }
  return rushes;
}

std::vector<Rush> RushFinder::worst_in_windows(std::span<const Layout> layouts,
                                               std::uint64_t wanted,
                                               std::uint64_t least_work) const {
  constexpr std::uint64_t kFewestWindows = 8;
  constexpr std::uint64_t kMostWindows = 100'000;
  const std::uint64_t all = replay_->measured();
  const Needs needs{
      .timeline = true,
      .window = std::max(std::min(wanted, all / kFewestWindows), all / kMostWindows + 1),
      .window_seconds = is_timed_ ? 1.0 : 0.0};
  const auto timed = is_timed_ ? std::make_unique<TimedWindows>(*replay_, needs.window) : nullptr;
  const auto usual_requests = [&](std::size_t window) {
    return timed
               ? timed->usual_requests(window, static_cast<double>(all) / *probe_.totals().seconds)
               : static_cast<double>(needs.window);
  };

  std::vector<Rush> rushes;
  OpenSource traffic = traffic_during({0, all}, timed ? *timed : *replay_, probe_);
  for (const Result& run : count_layouts(traffic, probe_.scenario, layouts, needs, resources_)) {
    const double mean = run.evenness(0, Measure::kRequests).peak_load;
    double most = 0;
    Rush worst;
    std::uint64_t first = 0;
    for (std::size_t number = 0; const Window& window : run.step().timeline) {
      const double usual = usual_requests(number++);
      const double pace = static_cast<double>(window.requests) / usual;
      const double load = window.peak_load * pace;
      const bool has_enough = load * usual >= static_cast<double>(least_work);
      if (has_enough && load > most &&
          load > chance_window_load(mean, usual, run.course().cluster())) {
        most = load;
        worst = {.interval = {first, window.requests}, .pace = is_timed_ ? pace : 1};
      }
      first += window.requests;
    }
    if (most == 0) continue;
    worst.time = time_of_request(*replay_, worst.interval.first);
    rushes.push_back(worst);
  }
  return rushes;
}

OpenSource RushFinder::traffic_of(const Rush& rush) const {
  return traffic_during(rush.interval, *replay_, probe_);
}

}  // namespace skewbench
