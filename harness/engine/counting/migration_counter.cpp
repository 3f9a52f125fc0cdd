#include <skewbench/harness/engine/counting/migration_counter.h>

namespace skewbench {
namespace {

/// Dumped partitions are not compared: they are the outcome of a step, not what it asks for.
bool is_unchanged(const Node& before, const Node& after) {
  return before.weight == after.weight && before.tokens == after.tokens && before.id == after.id &&
         before.name == after.name && before.health == after.health;
}

}  // namespace

Succession::Succession(const Cluster& before, const Cluster& after)
    : later_ids_{kNoNode}, before_{kHidden}, after_{kHidden} {
  for (const Node& node : after.nodes()) after_.push_back(node.stands_by() ? kHidden : kShown);
  for (NodeId node = 0; const NodeId later : before.ids_in(after)) {
    keeps_ids_ &= later == (node < after.size() ? node : kNoNode);
    later_ids_.push_back(later == kNoNode ? kNoNode - 1 : later);
    before_.push_back(before[node].stands_by() ? kHidden : kShown);
    if (later != kNoNode && before_.back() == kShown && after_[later + 1] == kShown &&
        is_unchanged(before[node], after[later])) {
      before_.back() = after_[later + 1] = kUnchanged;
    }
    ++node;
  }
}

MigrationCounter::MigrationCounter(const Succession& nodes, bool with_flows)
    : nodes_(&nodes),
      with_flows_(with_flows),
      sums_{.keys_in = std::vector<std::uint64_t>(nodes.after_.size() - 1),
            .keys_out = std::vector<std::uint64_t>(nodes.before_.size() - 1)} {}

void MigrationCounter::forget_stored() {
  sums_.moved.stored_bytes = 0;
  for (auto& [pair, moved] : flows_) moved.stored_bytes = 0;
}

void MigrationCounter::take_in(MigrationCounter other) {
  std::ranges::transform(sums_.keys_in, other.sums_.keys_in, sums_.keys_in.begin(), std::plus());
  std::ranges::transform(sums_.keys_out, other.sums_.keys_out, sums_.keys_out.begin(), std::plus());
  sums_.moved += other.sums_.moved;
  sums_.needless_keys += other.sums_.needless_keys;
  if (flows_.size() < other.flows_.size()) flows_.swap(other.flows_);
  for (const auto& [pair, moved] : other.flows_) flows_[pair] += moved;
}

Migration MigrationCounter::finish() {
  sums_.flows.reserve(flows_.size());
  for (const auto& [pair, moved] : flows_) {
    if (moved != Load()) sums_.flows.push_back({pair.first, pair.second, moved});
  }
  std::ranges::sort(sums_.flows, {},
                    [](const Flow& flow) { return std::pair(flow.from, flow.to); });
  return std::move(sums_);
}

}  // namespace skewbench
