#include <skewbench/harness/engine/counting/sharing.h>
#include <skewbench/harness/engine/result_details.h>
#include <skewbench/strategies/empty_key.h>

#include <algorithm>
#include <numeric>

namespace skewbench {
namespace {

/// The j heaviest units sit on at most j nodes, at best the j largest. Units are shares.
double floor_of(std::vector<double> units, std::vector<double> fair_shares) {
  const auto top = static_cast<std::ptrdiff_t>(std::min(units.size(), fair_shares.size()));
  std::ranges::partial_sort(units, units.begin() + top, std::greater());
  std::ranges::partial_sort(fair_shares, fair_shares.begin() + top, std::greater());
  double floor = 0;
  double demand = 0;
  double capacity = 0;
  for (std::ptrdiff_t j = 0; j < top; ++j) {
    demand += units[j];
    capacity += fair_shares[j];
    floor = std::max(floor, demand / capacity);
  }
  return floor;
}

}  // namespace

std::size_t Sharing::ways(Measure measure) const {
  const Stage& stage = layout.stage();
  const bool all_hold = !info_of(measure).is_traffic && !stage.strategy->system.has_followers;
  return all_hold || stage.spreads_reads() ? stage.copies : 1;
}

double Sharing::heaviest_copy(const Load& load) const {
  const auto work = [&](std::size_t rank) {
    return serving.work(load, result.by, rank, serving.copies);
  };
  const auto offered = static_cast<double>(amount_of(result.step().offered, result.by));
  return static_cast<double>(std::max(work(0), work(serving.copies - 1))) / std::max(offered, 1.0);
}

std::pair<double, double> Sharing::floors() const {
  const auto floor_for = [&](const auto& units, auto load_of_unit) {
    std::vector<double> shares;
    shares.reserve(units.size());
    for (const auto& unit : units) shares.push_back(heaviest_copy(std::invoke(load_of_unit, unit)));
    return floor_of(std::move(shares), result.step().fair_shares);
  };
  const double of_keys = floor_for(result.workload->profiles[result.by].top, &TopKey::load);
  // A dealt partition holds its tags whole, and its sum is exact.
  return std::pair(of_keys, layout.stage().dealt_partitions() > 0
                                ? floor_for(result.start->partitions, std::identity())
                                : floor_for(result.start->tags, &HotTag::load));
}

std::vector<double> Sharing::ownership(std::span<const double> partition_shares) const {
  const std::vector<double>& fair_shares = result.step().fair_shares;
  std::vector<double> owned(fair_shares.size());
  for (PartitionId partition = 0; partition < partition_shares.size(); ++partition) {
    const auto live = layout.live_assignment()[partition];
    for (std::size_t rank = 0; rank < std::min(live.size(), ways(result.by)); ++rank) {
      if (fair_shares[live[rank]] == 0) continue;
      owned[live[rank]] +=
          partition_shares[partition] *
          static_cast<double>(serving.work(result.step().loads.once, result.by, rank, live.size()));
    }
  }
  const double all = std::reduce(owned.begin(), owned.end());
  if (all == 0) return fair_shares;
  for (double& share : owned) share /= all;
  return owned;
}

std::vector<CountClass> Sharing::units(Measure measure) const {
  std::vector<CountClass> classes = result.workload->profiles[measure].classes;
  if (measure == Measure::kKeys) {
    const std::uint64_t spread =
        layout.hasher().spreads_empty ? result.workload->spread_requests : 0;
    const std::uint64_t keys =
        result.totals().keys + std::min<std::uint64_t>(spread, kEmptyKeyTurns);
    classes = {{keys, keys}};
  } else if (result.scenario.source->stats) {
    for (const Load& load : result.start->partitions)
      classes.push_back({1, amount_of(load, measure)});
    std::ranges::sort(classes, std::greater(), &CountClass::amount);
  }
  std::erase_if(classes, [](const CountClass& peers) { return peers.amount == 0; });
  for (CountClass& peers : classes) peers.keys *= ways(measure);
  return classes;
}

std::vector<Hotspot> Sharing::hotspots(Measure measure) const {
  constexpr std::size_t kMostOfEachKind = 3;
  const Evenness evenness = result.evenness(0, measure);
  const NodeId node = evenness.hottest_node;
  const StepResult& step = result.step();
  if (evenness.peak_load == 0) return {};
  std::vector<Hotspot> found{{measure, node, "node", std::nullopt,
                              evenness.peak_load * step.fair_shares[node], evenness.peak_load}};

  std::vector<Hotspot> own;
  const auto offer = [&](std::string_view kind, const auto& name, std::span<const NodeId> live,
                         const Load& load) {
    const auto rank = static_cast<std::size_t>(std::ranges::find(live, node) - live.begin());
    if (rank == live.size()) return;
    const auto work = static_cast<double>(serving.work(load, measure, rank, live.size()));
    if (work == 0) return;
    own.push_back({measure, node, kind, fmt::format("{}", name), result.share_of(load, measure),
                   load_of(work, amount_of(step.offered, measure), step.fair_shares[node])});
  };
  const auto keep_largest = [&] {
    std::ranges::stable_sort(own, std::greater(), &Hotspot::load);
    own.resize(std::min(own.size(), kMostOfEachKind));
    std::ranges::move(own, std::back_inserter(found));
    own.clear();
  };

  std::vector<NodeId> holders(layout.width());
  for (const TopKey& top : result.workload->profiles[measure].top) {
    if (own.size() == 2 * kMostOfEachKind) break;
    const std::string_view key = top.key;
    const KeyHash hash = layout.hasher()(key);
    layout.holders({&key, 1}, {&hash, 1}, holders);
    offer("key", key, without_padding(holders), top.load);
  }
  keep_largest();
  for (const HotTag& tag : result.start->tags) {
    layout.holders({}, {&tag.hash, 1}, holders);
    offer("tag", tag.tag, without_padding(holders), tag.load);
  }
  keep_largest();
  for (PartitionId i = 0; i < layout.stage().dealt_partitions(); ++i)
    offer("partition", i, layout.live_assignment()[i], result.start->partitions[i]);
  keep_largest();
  return found;
}

}  // namespace skewbench
