#include <skewbench/model/dealing.h>
#include <skewbench/strategies/dealt.h>

#include <absl/container/flat_hash_map.h>

namespace skewbench {
namespace {

/// In the ids of `after`. What a master held is its heir's, and a leaver's place is vacant.
Assignment carried_over(Assignment assignment, const Cluster& before, const Cluster& after) {
  std::vector<NodeId> later_ids = before.ids_in(after);
  for (NodeId& node : std::span(later_ids).first(before.member_count())) {
    if (node != kNoNode && node >= after.member_count()) node = after.find(after[node].follows);
  }
  for (NodeId& node : assignment.places) node = node == kNoNode ? kNoNode : later_ids[node];
  return assignment;
}

void apply_named_moves(std::span<const NamedMove> moves, const Cluster& cluster,
                       Assignment& assignment) {
  absl::flat_hash_map<std::string_view, NodeId> ids;
  for (const Node& node : cluster.members()) ids.emplace(node.name, ids.size());
  const auto id_of = [&](const std::string& name) {
    if (const auto found = ids.find(name); found != ids.end()) return found->second;
    if (cluster.find(name) != kNoNode) {
      throw UsageError("{} is a replica, which follows its master", in_quotes(name));
    }
    throw UsageError("there is no node named {}; if it is new, add it in the step before",
                     in_quotes(name));
  };
  for (const NamedMove& move : moves) {
    in_context(fmt::format("line {}", move.line), [&] {
      apply_move({move.partition, id_of(move.from), id_of(move.to), move.kind}, cluster,
                 assignment);
    });
  }
}

Assignment dealt_anew(const Stage& stage, const Stage* previous, const Assignment* earlier) {
  const Cluster& cluster = *stage.cluster;
  const PartitionId partitions = stage.dealt_partitions();
  const std::optional<Assignment> dumped = dumped_assignment(cluster, partitions);
  if (const auto deal = stage.strategy->system.deal; deal != nullptr) {
    return deal({cluster, stage.strategy.params, dumped ? &*dumped : nullptr,
                 earlier != nullptr ? previous->cluster.get() : nullptr, earlier, partitions,
                 stage.copies});
  }
  if (dumped && dumped->width == stage.copies) return *dumped;

  std::vector<Node> nodes = cluster.nodes();
  for (Node& node : nodes) node.weight = node.health == Health::kUp ? node.weight : 0;
  const Cluster live(std::move(nodes));
  if (dumped) return deal_partitions(Dealing::kKeep, live, partitions, stage.copies, &*dumped);
  if (earlier == nullptr)
    return deal_partitions(stage.dealing, live, partitions, stage.copies, nullptr);
  const Assignment kept = carried_over(*earlier, *previous->cluster, cluster);
  return deal_partitions(stage.dealing, live, partitions, stage.copies, &kept);
}

}  // namespace

Assignment dealt_assignment(const Stage& stage, const Stage* previous, const Assignment* earlier) {
  if (previous == nullptr || previous->dealt_partitions() == 0 ||
      previous->strategy->system.deal != stage.strategy->system.deal) {
    return dealt_anew(stage, nullptr, nullptr);
  }
  const Cluster& cluster = *stage.cluster;
  const bool is_unchanged =
      earlier->size() == stage.dealt_partitions() && cluster.nodes() == previous->cluster->nodes();
  if (!stage.holds_still && !is_unchanged) return dealt_anew(stage, previous, earlier);

  Assignment assignment = carried_over(*earlier, *previous->cluster, cluster);
  // A leaver that still holds something cannot go without a rebalance.
  if (std::ranges::count(assignment.places, kNoNode) >
      std::ranges::count(earlier->places, kNoNode)) {
    return dealt_anew(stage, previous, earlier);
  }
  if (stage.moves) {
    in_context("--resize " + stage.change,
               [&] { apply_named_moves(*stage.moves, cluster, assignment); });
  }
  return assignment;
}

}  // namespace skewbench
