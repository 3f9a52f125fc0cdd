#include <skewbench/harness/engine/counting/key_load.h>
#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/size/bounds.h>
#include <skewbench/strategies/systems/hash_tag.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace skewbench {
namespace {

Serving serving_in(const Result& probe) {
  const Stage& stage = probe.course().stages[0];
  return {stage.reads, stage.copies,
          probe.totals().writes ? std::nullopt : std::optional(probe.writes())};
}

/// How full this much work makes a node of median size.
double fullness_of(long double work, const NodeLimit& limit, const Result& probe) {
  Load load;
  load.*info_of(limit.measure).amount = 1;
  const double amount = limit.measure == Measure::kRequests
                            ? probe.share_of(load, limit.measure) * probe.rate().value_or(0)
                            : probe.scaled(load, limit.measure);
  return static_cast<double>(work) * amount /
         (probe.scenario.units.*limit.amount).value_or(INFINITY);
}

/// The most copies that the worst failure for a key leaves it, and at least one.
std::size_t copies_left(const Stage& stage, Survive survive) {
  const std::size_t zones = stage.cluster->zones().size();
  std::size_t lost = survive == Survive::kNode ? 1 : 0;
  if (survive == Survive::kZone && std::ranges::count(stage.cluster->nodes(), "", &Node::zone) == 0)
    lost = (stage.copies + zones - 1) / zones;
  return std::max<std::size_t>(1, stage.copies - lost);
}

/// A real cluster may have fewer copies of some keys than of others.
bool has_all_copies(const Result& probe) {
  const Cluster& cluster = probe.course().cluster();
  return std::ranges::count(probe.start->layout->live_assignment().places, kNoNode) == 0 &&
         members_up(cluster) == cluster.member_count();
}

/// The sizes of the largest nodes that the copies of a key could have, in descending order and
/// relative to a median one.
std::vector<double> best_sizes(const Result& probe, const Cluster& largest, const Layout* grown,
                               std::string_view key) {
  const Stage& stage = probe.course().stages[0];
  std::vector<double> sizes(stage.copies, largest.members().back().size());
  if (grown == nullptr) {
    for (const Node& node : largest.nodes()) sizes.push_back(node.size());
  } else {
    std::vector<NodeId> holders(grown->width());
    const KeyHash hash = grown->hasher()(key);
    grown->holders({&key, 1}, {&hash, 1}, holders);
    for (const NodeId node : without_padding(holders))
      sizes.push_back(grown->cluster()[node].size());
  }
  std::ranges::sort(sizes, std::greater());
  sizes.resize(stage.copies);
  if (stage.strategy->system.has_followers || !has_all_copies(probe))
    std::ranges::fill(sizes, sizes[0]);
  for (double& size : sizes) size /= median_size(*stage.cluster);
  return sizes;
}

/// The sums of a TagCounter include a little of other tags, so they are no lower bound.
Load exact_load_of_tag(OpenSource& source, std::string_view tag, std::string_view marks,
                       const Resources& resources) {
  std::vector<Load> sums(resources.threads);
  const auto add = [&](const KeyBlock& block, unsigned worker) {
    for (std::size_t key = 0; key < block.keys.size(); ++key) {
      if (hash_tag_of(block.keys[key], marks[0], marks[1]) == tag)
        sums[worker] += load_of_key(block, key);
    }
  };
  source.workload->scan({.counted = add}, resources);
  Load all;
  for (const Load& sum : sums) all += sum;
  return all;
}

}  // namespace

std::vector<NodeLimit> limits_in(const Units& units) {
  std::vector<NodeLimit> limits;
  std::ranges::copy_if(kNodeLimits, std::back_inserter(limits),
                       [&](const NodeLimit& limit) { return (units.*limit.amount).has_value(); });
  return limits;
}

std::optional<Lacking> lack_of(const Stage& stage, Survive survive) {
  const bool lacks_copies = survive != Survive::kNone && stage.copies == 1 && !stage.closes_up();
  const std::string no_copy = fmt::format(
      "each key has one copy, which is unavailable while its {} is down; it takes --copies 2 or "
      "more",
      stage.strategy->system.node);
  if (survive == Survive::kZone && stage.cluster->zones().size() < 2) {
    return Lacking{"zones", fmt::format("the nodes must be in two zones or more; give --zones N, "
                                        "or a zone column in the cluster file{}",
                                        lacks_copies ? ". Also, " + no_copy : "")};
  }
  return lacks_copies ? std::optional(Lacking{"copies", no_copy}) : std::nullopt;
}

std::optional<TooHeavy> too_heavy(OpenSource& source, const Result& probe, const Cluster& largest,
                                  const SizeGoal& goal, const Resources& resources,
                                  const Layout* grown) {
  const Stage& stage = probe.course().stages[0];
  const Serving serving = serving_in(probe);
  // A failure may send a key to any node.
  const std::size_t live = copies_left(stage, grown != nullptr ? Survive::kNone : goal.survive);
  const std::vector<double> anywhere = best_sizes(probe, largest, nullptr, "");
  const std::vector<NodeLimit> limits = limits_in(probe.scenario.units);

  const auto weighed = [&](const Load& load, std::string_view key) {
    const std::vector<double> sizes =
        grown != nullptr ? best_sizes(probe, largest, grown, key) : anywhere;
    TooHeavy unit;
    for (const NodeLimit& limit : limits) {
      std::vector<long double> works(live);
      for (std::size_t rank = 0; rank < live; ++rank)
        works[rank] = serving.work(load, limit.measure, rank, live);
      std::ranges::sort(works, std::greater());
      works[0] = std::ceil(works[0] - 1e-6);  // No copy serves a part of a request.
      for (std::size_t copy = 0; copy < live; ++copy) {
        const double used = fullness_of(works[copy], limit, probe) / sizes[copy];
        if (used > unit.utilization) unit = {.utilization = used, .limit = limit};
      }
    }
    return unit;
  };
  std::optional<TooHeavy> heaviest;
  const auto offer = [&](const Load& load, TooHeavy::Kind kind, const std::string& name,
                         const std::optional<std::string>& top_key = {}) {
    const TooHeavy unit = weighed(load, name);
    if (!goal.allows(unit.utilization) && (!heaviest || unit.utilization > heaviest->utilization))
      heaviest = {
          kind,
          name,
          top_key,
          unit.utilization,
          unit.limit,
          live < stage.copies && stage.spreads_reads() && unit.limit.measure == Measure::kRequests};
  };

  for (const NodeLimit& limit : limits) {
    for (const TopKey& top : probe.workload->profiles[limit.measure].top)
      offer(top.load, TooHeavy::kKey, top.key);
  }
  if (heaviest) return heaviest;

  const std::string marks = stage.hasher().tag;
  for (const HotTag& tag : probe.start->tags) {
    const std::string name = marks[0] + tag.tag + marks[1];
    const double at_most = weighed(tag.load, name).utilization;
    if (goal.allows(at_most) || (heaviest && at_most <= heaviest->utilization)) continue;
    offer(exact_load_of_tag(source, tag.tag, marks, resources), TooHeavy::kTag, name);
  }
  if (heaviest) return heaviest;

  // Some systems make more partitions for more nodes.
  Stage widest = stage;
  widest.cluster = std::make_shared<const Cluster>(largest);
  if (widest.dealt_partitions() != stage.dealt_partitions()) return std::nullopt;
  for (PartitionId partition = 0; partition < stage.dealt_partitions(); ++partition) {
    offer(probe.start->partitions[partition], TooHeavy::kPartition,
          fmt::format("{} {}", stage.strategy->system.partition, partition),
          probe.start->top_keys[partition]);
  }
  return heaviest;
}

std::optional<NodeId> fewest_with_room(const Result& probe, const Cluster& largest,
                                       const SizeGoal& goal) {
  const Stage& stage = probe.course().stages[0];
  const Serving serving = serving_in(probe);
  const bool has_followers = stage.strategy->system.has_followers;
  const std::size_t live = has_all_copies(probe) ? stage.copies : 1;
  const std::size_t serving_copies = has_followers && !stage.spreads_reads() ? 1 : stage.copies;

  double needed = 0;
  for (const NodeLimit& limit : limits_in(probe.scenario.units)) {
    double all = 0;
    for (std::size_t rank = 0; rank < std::min(live, serving_copies); ++rank) {
      all += fullness_of(serving.work(probe.step().loads.once, limit.measure, rank, live), limit,
                         probe);
    }
    needed = std::max(needed, all);
  }
  const double per_size = (has_followers ? serving_copies : 1) / median_size(*stage.cluster);
  double room = 0;
  for (NodeId node = 0; node < largest.member_count(); ++node) {
    room += largest[node].size() * per_size;
    if (goal.allows(needed / room)) return node + 1;
  }
  return std::nullopt;
}

}  // namespace skewbench
