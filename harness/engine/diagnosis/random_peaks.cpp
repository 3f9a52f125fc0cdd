#include <skewbench/core/random.h>
#include <skewbench/harness/engine/diagnosis/random_peaks.h>
#include <skewbench/model/evenness.h>

#include <boost/random/binomial_distribution.hpp>
#include <boost/random/discrete_distribution.hpp>
#include <boost/random/normal_distribution.hpp>

#include <algorithm>
#include <cmath>

namespace skewbench {
namespace {

/// Keys as shares of all requests: the heavy ones singly, the rest as sums of powers.
struct SplitKeys {
  std::vector<double> heavy;
  double light_sum = 0;
  double light_squares = 0;
  double light_cubes = 0;
};

SplitKeys split_keys(std::span<const CountClass> classes, double nodes) {
  constexpr std::size_t kAlwaysHeavy = 128;
  constexpr std::size_t kMostHeavy = std::size_t{1} << 18;
  double total = 0;
  for (const CountClass& peers : classes) total += peers.amount;
  const auto share_of = [&](const CountClass& peers) { return peers.amount / total / peers.keys; };
  std::vector<double> squares_from(classes.size() + 1);
  for (std::size_t i = classes.size(); i-- > 0;) {
    squares_from[i] = squares_from[i + 1] + share_of(classes[i]) * classes[i].amount / total;
  }

  SplitKeys keys;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    const double share = share_of(classes[i]);
    // A key is heavy if it stands out from a node's noise and matters beside the hottest key.
    const bool stands_out =
        16 * share * share > squares_from[i] / nodes && 500 * share > share_of(classes[0]);
    const std::size_t room = std::max(stands_out ? kMostHeavy : kAlwaysHeavy, keys.heavy.size());
    const std::uint64_t heavy = std::min<std::uint64_t>(classes[i].keys, room - keys.heavy.size());
    keys.heavy.insert(keys.heavy.end(), heavy, share);
    const double light = share * (classes[i].keys - heavy);
    keys.light_sum += light;
    keys.light_squares += light * share;
    keys.light_cubes += light * share * share;
  }
  return keys;
}

/// Sets each node's share of the light keys: a Cornish-Fisher term each, made to sum exactly.
void spread_light_keys(const SplitKeys& keys, std::span<const double> chances, RandomStream& random,
                       std::span<double> shares) {
  std::ranges::fill(shares, 0);
  if (keys.light_squares == 0) return;
  const double typical_key = keys.light_cubes / keys.light_squares;
  boost::random::normal_distribution<double> normal;
  double surplus = 0;
  for (std::size_t node = 0; node < shares.size(); ++node) {
    const double z = normal(random);
    const double deviation = std::sqrt(keys.light_squares * chances[node]);
    shares[node] = deviation * z + std::min(typical_key, 2 * deviation) * (z * z - 1) / 6;
    surplus += shares[node];
  }
  for (std::size_t node = 0; node < shares.size(); ++node) {
    shares[node] = std::max(0.0, shares[node] + chances[node] * (keys.light_sum - surplus));
  }
}

}  // namespace

PeakRange random_peaks(std::span<const CountClass> classes, std::span<const double> chances,
                       std::span<const double> fair_shares) {
  const std::size_t nodes = chances.size();
  const SplitKeys keys = split_keys(classes, nodes);
  const bool even = std::ranges::count(chances, chances[0]) == std::ssize(chances);
  const boost::random::discrete_distribution<std::size_t> by_chance(
      chances.begin(), even ? chances.begin() : chances.end());

  std::vector<double> peaks(std::clamp<std::size_t>(1e7 / (keys.heavy.size() + nodes), 60, 1000));
  std::vector<double> shares(nodes);
  RandomStream random(0, "ideal hash");
  for (double& peak : peaks) {
    spread_light_keys(keys, chances, random, shares);
    for (const double share : keys.heavy) {
      shares[even ? random.below(nodes) : by_chance(random)] += share;
    }
    peak = 1;
    for (std::size_t node = 0; node < nodes; ++node) {
      const double fair = fair_shares[node];
      if (fair > 0 && shares[node] > peak * fair) peak = shares[node] / fair;
    }
  }
  std::ranges::sort(peaks);
  const std::size_t tail = peaks.size() / 20;
  return {peaks[tail], peaks[peaks.size() / 2], peaks[peaks.size() - 1 - tail]};
}

double worst_random_window(const StepResult& step, std::uint64_t window, std::uint64_t requests) {
  constexpr std::uint64_t kMostDraws = 50'000;
  const std::vector<Load>& loads = step.loads.served;
  RandomStream random(requests, "windows");
  for (const Load& load : loads) random = random.branch(load.requests);
  const std::uint64_t windows = std::min(requests / window, kMostDraws / loads.size() + 1);
  std::vector<double> work(loads.size());
  double worst = 0;
  for (std::uint64_t drawn = 0; drawn < windows; ++drawn) {
    auto left = static_cast<std::int64_t>(window);
    std::uint64_t left_in_all = step.loads.once.requests;
    for (std::size_t node = 0; node < loads.size(); ++node) {
      const std::uint64_t own = loads[node].requests;
      const double chance =
          own == 0 ? 0 : static_cast<double>(own) / static_cast<double>(left_in_all);
      const std::int64_t taken =
          boost::random::binomial_distribution<std::int64_t>(left, chance)(random);
      work[node] = static_cast<double>(taken);
      left -= taken;
      left_in_all -= own;
    }
    worst = std::max(worst, peak_of(work, static_cast<double>(window), step.fair_shares).load);
  }
  return worst;
}

}  // namespace skewbench
