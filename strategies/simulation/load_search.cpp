#include <skewbench/model/evenness.h>
#include <skewbench/strategies/simulation/load_search.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace skewbench::simulation {
namespace {

constexpr int kUsualSearchPasses = 6;
constexpr std::uint64_t kLeadInParts = 5;
constexpr std::uint64_t kLeastFanouts = 10'000;  // For a hundred beyond p99.

PassPlan whole_plan(const Setup& setup) {
  const std::uint64_t warmup = setup.replay.warmup();
  return {.measured_from = warmup, .end = warmup + setup.replay.measured()};
}

/// The whole replay if it is short. Otherwise a part from where measuring starts, behind a warm-up
/// of its own: a cold start would weigh more in the part than it does in the whole.
PassPlan first_plan(const Setup& setup, SearchStretch stretch) {
  const std::uint64_t enough = std::max({stretch.least, stretch.per_node * setup.capacities.count(),
                                         kLeastFanouts * setup.settings.fanout});
  const std::uint64_t lead_in = enough / kLeadInParts;
  PassPlan plan = whole_plan(setup);
  if (setup.replay.measured() > enough + lead_in) {
    plan.measured_from = std::max(plan.measured_from, lead_in);
    plan.end = plan.measured_from + enough;
  }
  return plan;
}

/// `plan`, moved to where the windows are worst, unless it has one that is about as bad as any.
PassPlan moved_to_worst(PassPlan plan, const Setup& setup, std::span<const Window> windows) {
  constexpr double kClearlyWorse = 1.15;
  const std::uint64_t length = windows[0].requests;
  const std::uint64_t warmup = setup.replay.warmup();
  const std::size_t count = (plan.end - plan.measured_from) / length;
  if (count == 0 || count >= windows.size()) return plan;
  const std::size_t first =
      std::min((plan.measured_from - warmup) / length, windows.size() - count);
  // Before that, a bad window may be only a cold start.
  const std::size_t earliest = learns(setup.stack) ? first : 0;
  if (worst_peak_in(windows.subspan(earliest)) <=
      kClearlyWorse * worst_peak_in(windows.subspan(first, count)))
    return plan;

  std::size_t worst = earliest;
  double gain = 0;
  double best_gain = 0;
  const auto weight = [&](std::size_t i) { return windows[i].peak_load * windows[i].peak_load; };
  for (std::size_t from = earliest; from + count < windows.size(); ++from) {
    gain += weight(from + count) - weight(from);
    if (gain > best_gain) worst = from + 1;
    best_gain = std::max(best_gain, gain);
  }
  const std::uint64_t from = warmup + worst * length;
  return {.start = from - std::min(from, plan.measured_from),
          .measured_from = from,
          .end = from + count * length};
}

/// The share of the ops that went to nodes with more to do than they can. A short pass ends before
/// their queues show it.
double share_past_capacity(const Setup& setup, const PassPlan& plan, const ReplayPass& pass) {
  const double capacity = static_cast<double>(plan.end - plan.measured_from) / plan.rho;
  double past = 0;
  double all = 0;
  for (NodeId node = 0; const std::uint64_t count : pass.ops()) {
    const auto ops = static_cast<double>(count);
    past += ops > capacity * setup.layout.cluster().fair_share(node++) ? ops : 0;
    all += ops;
  }
  return past == 0 ? 0 : past / std::max(all, capacity * plan.rho);
}

bool meets_slo(const Setup& setup, PassPlan plan) {
  constexpr std::uint64_t kRequestsBetweenLooks = 16'384;
  plan.latency = true;
  ReplayPass pass(setup, plan);
  pass.serve_until(plan.measured_from);
  while (pass.position() < plan.end) {
    pass.serve_until(std::min(pass.position() + kRequestsBetweenLooks, plan.end));
    if (pass.latencies().too_slow() > (plan.end - plan.measured_from) / setup.settings.fanout / 100)
      return false;
  }
  const Costs costs = pass.costs();
  return std::isfinite(costs.p99.value_or(0)) && share_past_capacity(setup, plan, pass) <= 0.01 &&
         plan.rho * costs.tier_load.value_or(0) <= 1;
}

bool keeps_up(const Setup& setup, PassPlan plan) {
  ReplayPass pass(setup, plan);
  pass.serve_until(plan.end);
  const Peak peak = peak_of(pass.ops(), static_cast<double>(plan.end - plan.measured_from),
                            setup.layout.cluster().fair_shares());
  return plan.rho * std::max(peak.load, pass.costs().tier_load.value_or(0)) <= 1;
}

/// By bisection, from `guess`.
double largest_load(const Setup& setup, PassPlan plan, bool (*bears)(const Setup&, PassPlan),
                    double guess, const Advance& advance) {
  constexpr double kLowest = 1e-6;
  constexpr double kHighest = 1e4;
  constexpr double kUnbounded = std::numeric_limits<double>::infinity();
  double met = 0;
  double missed = kUnbounded;
  plan.rho = std::clamp(guess, kLowest, kHighest);
  double stride = 1.16;
  int passes = 0;
  while (missed > 1.02 * met && plan.rho >= kLowest && plan.rho <= kHighest) {
    (bears(setup, plan) ? met : missed) = plan.rho;
    plan.rho = met == 0               ? missed / stride
               : missed == kUnbounded ? met * stride
                                      : std::sqrt(met * missed);
    stride = std::min(stride * stride, 4.0);
    advance(++passes <= kUsualSearchPasses ? 1.0 / kUsualSearchPasses : 0);
  }
  advance(std::max(0, kUsualSearchPasses - passes) / static_cast<double>(kUsualSearchPasses));
  return (met == 0) ? 0 : (met + missed) / 2;
}

}  // namespace

std::uint64_t search_requests(const Setup& setup, SearchStretch stretch) {
  return kUsualSearchPasses * first_plan(setup, stretch).end;
}

double find_slo_load(const Setup& setup, const SimulationResult& whole,
                     std::span<const Window> windows, const Advance& advance) {
  // Where routing ignores queues, the busiest node saturates at 1 / peak_load, and p99 reaches the
  // objective a little below that.
  const double guess = 0.85 / std::max(whole.peak_load, whole.costs.tier_load.value_or(0));
  const PassPlan all = whole_plan(setup);
  const PassPlan part = moved_to_worst(first_plan(setup, kSloStretch), setup, windows);
  const double load = largest_load(setup, part, meets_slo, guess, advance);
  // The stretch must not promise what the whole run has just failed to do.
  const bool is_refuted = whole.costs.p99 > setup.offer.slo && load > 1.02 * setup.offer.rho;
  if (!is_refuted || part.end - part.measured_from == all.end - all.measured_from) return load;
  return largest_load(setup, all, meets_slo, setup.offer.rho, [](double /*done*/) {});
}

double find_capacity(const Setup& setup, const SimulationResult& whole, const Advance& advance) {
  // Such routing evens the nodes out as they fill, so the mean is a better guess than the peak.
  const double guess =
      0.95 / std::max(whole.costs.amplification, whole.costs.tier_load.value_or(0));
  return largest_load(setup, first_plan(setup, kCapacityStretch), keeps_up, guess, advance);
}

}  // namespace skewbench::simulation
