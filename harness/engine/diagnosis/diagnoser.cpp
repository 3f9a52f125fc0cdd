#include <skewbench/harness/engine/counting/sharing.h>
#include <skewbench/harness/engine/diagnosis.h>
#include <skewbench/harness/engine/diagnosis/diagnoser.h>
#include <skewbench/harness/engine/diagnosis/random_peaks.h>
#include <skewbench/harness/engine/result_details.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace skewbench {
namespace {

constexpr double kEvenEnough = 1.05;

/// What the node's largest keys, tags or partitions add to its load: all that are known, or the
/// first.
double load_in(const std::vector<Hotspot>& hotspots, std::string_view kind,
               bool just_first = false) {
  double sum = 0;
  for (const Hotspot& spot : hotspots)
    sum += spot.kind == kind && (!just_first || sum == 0) ? spot.load : 0;
  return sum;
}

/// Whether a few hot keys have met on the node, which needs only bad luck, and it has no more than
/// `due` without them.
bool is_collision(const Diagnosis& found, double due) {
  const double group =
      std::max(load_in(found.hotspots, "tag", true), load_in(found.hotspots, "partition", true));
  return found.peak_load - load_in(found.hotspots, "key") <= due &&
         group < 1.5 * load_in(found.hotspots, "key", true);
}

/// What has put more keys together on the node than chance would, by `excess` times its share.
Cause cause_of_bunching(const Sharing& sharing, const std::vector<Hotspot>& hotspots,
                        double excess) {
  constexpr double kRareDeviations = 5;
  const Result& result = sharing.result;
  const Stage& stage = sharing.layout.stage();
  const double tag_deviation =
      std::sqrt(result.start->tag_squares[result.by] / result.step().fair_shares[hotspots[0].node]);
  const bool is_tags =
      2 * load_in(hotspots, "tag") > excess || excess < kRareDeviations * tag_deviation;
  // Where a system fixes its hash, it is the partitions that its operator can move.
  const bool has_fixed_partitions =
      stage.dealt_partitions() > 0 &&
      (result.scenario.source->stats || stage.strategy->pinned_hash != nullptr);
  return has_fixed_partitions || is_tags ? Cause::kHotPartition : Cause::kHash;
}

/// The other measure that is worst, if it is clearly worse than the chosen one.
std::optional<Measure> worse_measure(const Result& result) {
  constexpr double kClearlyWorse = 1.2;
  std::optional<Measure> worst;
  double peak = kClearlyWorse * std::max(1.0, result.evenness().peak_load);
  for (const MeasureInfo& info : kMeasures) {
    if (info.measure == result.by || !result.has(info.measure)) continue;
    if (const double its = result.evenness(0, info.measure).peak_load; its > peak) {
      worst = info.measure;
      peak = its;
    }
  }
  return worst;
}

std::optional<Burst> burst_of(const Result& result) {
  std::optional<Burst> burst = result.start->burst;
  if (!burst || result.step().fair_shares[burst->node] == 0) return std::nullopt;
  // Windows were measured against all nodes, before any was known to be unobserved.
  const double scale =
      result.course().cluster().fair_share(burst->node) / result.step().fair_shares[burst->node];
  for (double* load : {&burst->peak_load, &burst->chance_load, &burst->lowest_load}) *load *= scale;
  return burst;
}

/// Whether the worst window says more than the whole run does.
bool is_decided_by_burst(const Diagnosis& found) {
  return found.burst && (found.cause == Cause::kNone ||
                         found.burst->peak_load >=
                             std::max(1.5 * found.peak_load, 1.25 * found.burst->chance_load));
}

}  // namespace

std::string_view cause_name(Cause cause) {
  constexpr std::array kNames{"none",          "few-keys", "hot-keys",     "layout",
                              "hot-partition", "hash",     "few-requests", "bursts"};
  return kNames[static_cast<int>(cause)];
}

PeakRange Diagnoser::ideal_for(const std::vector<CountClass>& units,
                               const std::vector<double>& fair_shares) {
  if (units.empty()) return {};
  const std::pair key(units, fair_shares);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = ideals_.find(key); known != ideals_.end()) return known->second;
  }
  const PeakRange ideal = random_peaks(units, fair_shares, fair_shares);
  const std::scoped_lock lock(mutex_);
  return ideals_[key] = ideal;
}

Cause Diagnoser::cause_in_chance(const Sharing& sharing, double mean, double excess,
                                 Diagnosis& found) {
  const Result& result = sharing.result;
  const Source& source = *result.scenario.source;
  const std::vector<double>& fair_shares = result.step().fair_shares;
  const double by_keys = found.ideal.median / mean;
  if (result.by == Measure::kRequests && !source.options.exact) {
    const std::uint64_t draws = result.totals().requests * sharing.ways(result.by);
    const PeakRange noise = ideal_for({{draws, draws}}, fair_shares);
    // Among keys, the draws must make half of the variance. Partitions are not thrown at random.
    if (source.stats ? excess <= 1.3 * mean * (noise.high - 1)
                     : noise.median - 1 >= std::sqrt(0.5) * (by_keys - 1)) {
      found.hotspots.push_back({result.by, found.hotspots[0].node, "noise", std::nullopt,
                                std::nullopt, mean * noise.high});
      return Cause::kFewRequests;
    }
  }
  const double few_keys = ideal_for(sharing.units(Measure::kKeys), fair_shares).median;
  if (few_keys >= by_keys / few_keys && few_keys > 1) return Cause::kFewKeys;
  return source.stats ? Cause::kHotPartition : Cause::kHotKeys;
}

Diagnosis Diagnoser::diagnose(const Result& counted, const Layout& layout,
                              std::span<const double> partition_shares) {
  const Sharing sharing{counted, layout};
  const std::vector<double>& fair_shares = counted.step().fair_shares;
  const std::vector<double> ownership = sharing.ownership(partition_shares);
  const Evenness evenness = counted.evenness();
  // Above 1 where several copies serve each request. Chance and the layout add to that.
  const double mean = layout.stage().spreads_reads() && evenness.peak_load > 0
                          ? evenness.peak_load / evenness.peak_to_mean
                          : 1 - counted.unavailable_share(0);

  // Replicas that serve nothing would only shift the draws.
  std::vector<double> targets = fair_shares;
  if (!layout.stage().spreads_reads()) targets.resize(layout.cluster().member_count());
  const PeakRange chance = ideal_for(sharing.units(counted.by), targets);
  const auto [key_floor, group_floor] = sharing.floors();
  Diagnosis found{.peak_load = evenness.peak_load,
                  .floor_load = std::max({mean, key_floor, group_floor}),
                  .layout_peak = peak_of(ownership, 1, fair_shares).load,
                  .hotspots = sharing.hotspots(counted.by),
                  .burst = burst_of(counted)};
  if (counted.has(Measure::kKeys)) found.key_peak = counted.evenness(0, Measure::kKeys).peak_load;
  // The trials round counts into classes, which must not take them below the floor of their units.
  const double least = counted.scenario.source->stats ? found.floor_load : key_floor;
  const auto ideal = [&](double peak) { return std::max(mean * peak, least); };
  found.ideal = {ideal(chance.low), ideal(chance.median), ideal(chance.high)};
  if (found.peak_load == 0) return found;

  const NodeId node = evenness.hottest_node;
  const double owned = ownership[node] / fair_shares[node];
  found.hotspots.push_back({counted.by, node, "space", std::nullopt, ownership[node], owned});
  if (found.peak_load > kEvenEnough * mean) {
    // The busiest node's excess is what it owns, then what chance can give it, then bunching. The
    // layout answers only for what an even one would save.
    const double due = mean * std::max(owned, 1.0);
    const double best = counted.scenario.source->stats ? found.floor_load : found.ideal.low;
    const double of_layout = std::max(0.0, std::min(due - mean, found.peak_load - best));
    const double rest = found.peak_load - mean - of_layout;
    const double of_bunching =
        found.peak_load - due - (found.ideal.high - mean) * std::sqrt(due / mean);
    if (of_bunching > std::max(of_layout, found.ideal.median - mean) && !is_collision(found, due)) {
      found.cause = cause_of_bunching(sharing, found.hotspots, of_bunching);
    } else if (of_layout >= rest - std::max(of_bunching, 0.0)) {
      found.cause = Cause::kLayout;
    } else {
      found.cause = cause_in_chance(sharing, mean, rest, found);
    }
  }
  if (counted.by == Measure::kRequests && is_decided_by_burst(found)) found.cause = Cause::kBursts;
  if (const auto worse = worse_measure(counted))
    std::ranges::move(sharing.hotspots(*worse), std::back_inserter(found.hotspots));
  return found;
}

}  // namespace skewbench
