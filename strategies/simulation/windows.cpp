#include <skewbench/model/evenness.h>
#include <skewbench/strategies/simulation/windows.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace skewbench::simulation {

WindowCutter::WindowCutter(const ReplayPass& pass, const Replay& replay, std::uint64_t length,
                           double seconds)
    : pass_(pass),
      replay_(replay),
      length_(std::min(length, replay.measured())),
      seconds_(seconds),
      ops_before_(pass.ops().size()) {}

std::uint64_t WindowCutter::find_end() const {
  if (seconds_ == 0) return start_ + length_;
  std::uint64_t inside = start_;
  std::uint64_t past = replay_.warmup() + replay_.measured();
  if (inside == past) return past;
  const double number = window_number(*time_at(start_), seconds_);
  while (past - inside > 1) {
    const std::uint64_t middle = std::midpoint(inside, past);
    (window_number(*time_at(middle), seconds_) == number ? inside : past) = middle;
  }
  return past;
}

Window WindowCutter::close() {
  const std::uint64_t requests = pass_.position() - start_;
  std::ranges::transform(pass_.ops(), ops_before_, ops_before_.begin(), std::minus());
  const Peak peak = peak_of(ops_before_, static_cast<double>(requests), pass_.fair_shares(start_));
  Window window{requests, peak.load, peak.node, time_at(start_)};
  if (const auto misses = pass_.misses())
    window.misses = *misses - std::exchange(misses_before_, *misses);
  if (const Transition* const transition = pass_.transition()) {
    const auto& by_site = transition->migration_ops();
    const std::uint64_t ops = std::reduce(by_site.begin(), by_site.end());
    window.migration_ops = ops - std::exchange(migration_ops_before_, ops);
    window.is_after_step = pass_.has_stepped();
  }
  ops_before_ = pass_.ops();
  start_ = pass_.position();
  end_ = find_end();
  return window;
}

std::optional<Settled> settled_after_start(std::span<const Window> windows, double whole_peak,
                                           double late_peak) {
  constexpr double kRaisedPeak = 1.03;
  constexpr double kRaisedWindow = 1.25;
  if (windows.size() < 2) return std::nullopt;
  const double late_window = worst_peak_in(windows.subspan(windows.size() / 2));
  const double first = windows[0].peak_load;
  if (first > kRaisedWindow * late_window ||
      (first > kRaisedPeak * late_window && whole_peak > kRaisedPeak * late_peak))
    return Settled{late_peak, late_window};
  return std::nullopt;
}

void sum_extra_misses(std::span<const Window> windows, Aftermath& after) {
  const Window worst = std::ranges::max(windows, {}, &Window::extra_misses);
  const std::int64_t height = worst.extra_misses();
  after.miss_change =
      height <= 0 ? 1
                  : static_cast<double>(*worst.misses) / static_cast<double>(*worst.steady_misses);
  after.extra_misses = 0;
  std::uint64_t served = 0;
  std::uint64_t last_high = after.first_request;
  for (const Window& window : windows) {
    *after.extra_misses += window.extra_misses();
    served += window.requests;
    if (window.extra_misses() > kSettledMisses * static_cast<double>(height)) last_high = served;
  }
  // A short last window is quiet only for its length.
  if (2 * (served - last_high) >= served / windows.size() || height <= 0)
    after.settles_after = last_high - after.first_request;
}

}  // namespace skewbench::simulation
