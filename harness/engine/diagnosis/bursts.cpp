#include <skewbench/core/portable_math.h>
#include <skewbench/harness/engine/diagnosis/bursts.h>
#include <skewbench/harness/engine/diagnosis/timeline.h>
#include <skewbench/model/evenness.h>
#include <skewbench/strategies/mitigations/capacities.h>
#include <skewbench/strategies/mitigations/shared_params.h>

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace skewbench {

void identify_keys(std::span<const std::string_view> keys, std::vector<std::uint32_t>& ids) {
  ids.resize(keys.size());
  std::ranges::transform(keys, ids.begin(), [](std::string_view key) {
    return static_cast<std::uint32_t>(XXH3_64bits(key.data(), key.size()));
  });
}

BurstFinder::BurstFinder(const Layout& layout, double write_share)
    : layout_(layout), write_share_(write_share) {
  const std::uint64_t window = routing::default_window(routing::serving_count(layout.cluster()));
  series_ = {{.window = window}, {.window = window / 16}};
}

void BurstFinder::add(const KeyBlock& block, std::span<const std::uint32_t> ids,
                      std::span<const NodeId> holders) {
  const std::size_t width = Timeline::width_for(layout_);
  for (WindowSeries& series : series_) {
    with_charge(layout_, write_share_, block, holders, width,
                [&](const auto& charge) { add_rows(block, ids, series, charge); });
  }
  if (series_[0].peaks.size() >= 8) series_.resize(1);
}

template <class Charge>
void BurstFinder::add_rows(const KeyBlock& block, std::span<const std::uint32_t> ids,
                           WindowSeries& series, const Charge& charge) {
  constexpr std::uint64_t kWorthNaming = 8;
  if (series.work.empty()) {
    const std::size_t nodes = layout_.cluster().size();
    series.all_work = series.work = std::vector<double>(nodes);
    series.ballots.resize(std::bit_ceil(std::clamp<std::size_t>(32 * nodes, 1024, 65'536)));
  }
  const std::size_t mask = series.ballots.size() - 1;
  for (std::size_t row = 0; row < ids.size();) {
    if (series.open.requests == 0 && !block.times.empty()) {
      if (!first_time_) first_time_ = block.times[row];
      series.open.time = std::max(0.0, static_cast<double>(block.times[row] - *first_time_) / 1e9);
    }
    std::uint64_t filled = series.open.requests;
    double squares = series.squares;
    for (; row < ids.size() && filled < series.window; ++row) {
      const std::uint64_t requests = block.requests[row];
      const auto amount = static_cast<double>(static_cast<std::int64_t>(requests));
      charge(row, amount, series.work.data());
      filled += requests;
      squares += amount * amount;

      Ballot& ballot = series.ballots[ids[row] & mask];
      if (ballot.id != ids[row]) {
        if (ballot.lead > requests) {
          ballot.lead -= requests;
          continue;
        }
        ballot = {ids[row]};
      }
      ballot.lead += requests;
      ballot.requests += requests;
      if (ballot.name == 0 && ballot.requests >= kWorthNaming) {
        series.names.emplace_back(block.keys[row]);
        ballot.name = static_cast<std::uint32_t>(series.names.size());
      }
    }
    series.open.requests = filled;
    series.squares = squares;
    if (filled >= series.window) close_window(series);
  }
}

void BurstFinder::close_window(WindowSeries& series) const {
  Burst& open = series.open;
  const auto requests = static_cast<double>(open.requests);
  const Peak peak = peak_of(series.work, requests, layout_.cluster().fair_shares());
  series.peaks.push_back(static_cast<float>(peak.load));
  if (peak.load > series.worst.peak_load) {
    open.node = peak.node;
    open.peak_load = peak.load;
    open.first_request = series.seen + 1;
    name_key(series, open);
    series.worst = open;
    series.worst_draws = requests * requests / series.squares;
  }
  series.seen += open.requests;
  std::ranges::transform(series.all_work, series.work, series.all_work.begin(), std::plus());
  std::ranges::fill(series.work, 0);
  std::ranges::fill(series.ballots, Ballot());
  series.names.clear();
  series.squares = 0;
  open = {};
}

void BurstFinder::name_key(const WindowSeries& series, Burst& burst) const {
  for (const Ballot& ballot : series.ballots) {
    const double share = static_cast<double>(ballot.requests) / static_cast<double>(burst.requests);
    if (ballot.name == 0 || share <= burst.key_share) continue;
    const std::string_view key = series.names[ballot.name - 1];
    std::vector<NodeId> holders(layout_.width());
    const KeyHash hash = layout_.hasher()(key);
    layout_.holders({&key, 1}, {&hash, 1}, holders);
    holders.resize(Timeline::width_for(layout_));
    if (std::ranges::count(holders, burst.node) == 0) continue;
    burst.key = key;
    burst.key_share = share;
  }
}

std::optional<Burst> BurstFinder::finish() {
  constexpr double kFalseAlarms = 0.01;
  constexpr double kWorthTelling = 1.2;  // Times the peak load of the whole.
  WindowSeries& series = series_.back();
  if (4 * series.open.requests >= series.window) close_window(series);
  if (series.peaks.size() < 2 || series.worst.peak_load == 0) return std::nullopt;

  // Bernstein's bound on a node's share of a window, for every node and window at once.
  const std::vector<double>& fair_shares = layout_.cluster().fair_shares();
  const auto seen = static_cast<double>(series.seen);
  const double rarity =
      portable_log(static_cast<double>(series.peaks.size() * fair_shares.size()) / kFalseAlarms) /
      series.worst_draws;
  std::vector<double> bounds;
  for (const double work : series.all_work) {
    const double share = std::min(1.0, work / seen);
    bounds.push_back(share + std::sqrt(2 * share * (1 - share) * rarity) + 2 * rarity / 3);
  }
  Burst burst = series.worst;
  burst.chance_load = peak_of(bounds, 1, fair_shares).load;
  const double overall = peak_of(series.all_work, seen, fair_shares).load;
  if (burst.peak_load <= std::max(burst.chance_load, kWorthTelling * overall)) return std::nullopt;

  const double excess =
      burst.peak_load * fair_shares[burst.node] - series.all_work[burst.node] / seen;
  if (4 * burst.key_share < excess) burst.key.reset();
  burst.window_requests = series.window;
  burst.windows = series.peaks.size();
  burst.windows_over = std::ranges::count_if(
      series.peaks, [&](float peak) { return peak >= static_cast<float>(burst.chance_load); });
  burst.lowest_load = std::ranges::min(series.peaks);
  return burst;
}

}  // namespace skewbench
