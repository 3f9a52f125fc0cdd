#pragma once

#include <skewbench/harness/engine/step_result.h>
#include <skewbench/model/assignment.h>

#include <absl/container/flat_hash_map.h>

#include <span>
#include <vector>

namespace skewbench {

/// How the nodes before a step relate to those after it.
class Succession {
 public:
  Succession(const Cluster& before, const Cluster& after);

  /// Takes kNoNode too. A leaver gets an id that is neither that nor any node's.
  NodeId later_id(NodeId node) const { return later_ids_[node + 1]; }
  /// Every node that stays keeps its id, and none takes a leaver's.
  bool keeps_ids() const { return keeps_ids_; }

 private:
  friend class MigrationCounter;
  enum State : std::uint8_t { kHidden = 0, kShown = 1, kUnchanged = 3 };

  // These start with an entry for kNoNode.
  std::vector<NodeId> later_ids_;
  std::vector<State> before_;
  std::vector<State> after_;
  bool keeps_ids_ = true;
};

/// Adds up what one step moves. Its sums are integers, so their order never matters.
class MigrationCounter {
 public:
  /// Keeps a reference to `nodes`.
  MigrationCounter(const Succession& nodes, bool with_flows);

  /// For load with these live copies before the step and after it.
  void add(std::span<const NodeId> before, std::span<const NodeId> after, const Load& load) {
    pair_changed_copies(
        before, after, [this](NodeId node) { return nodes_->later_id(node); },
        [&](NodeId from, NodeId to) {
          add_copy(from, to, before.empty() ? kNoNode : before[0], load, sums_.moved,
                   sums_.needless_keys);
        });
  }

  /// For keys with one copy, which goes from `from[key]` to another node, `to[key]`.
  template <class LoadOf>
  void add_owners(std::span<const std::uint32_t> keys, const NodeId* from, const NodeId* to,
                  LoadOf load_of) {
    Load moved;  // These stay in registers.
    std::uint64_t needless = 0;
    for (const std::uint32_t key : keys)
      add_copy(from[key], to[key], from[key], load_of(key), moved, needless);
    sums_.moved += moved;
    sums_.needless_keys += needless;
  }

  /// For keys that leave what they have stored behind.
  void forget_stored();
  void take_in(MigrationCounter other);
  Migration finish();

 private:
  /// Where no copy leaves, the new one comes from `primary`.
  [[gnu::always_inline]] void add_copy(NodeId from, NodeId to, NodeId primary, Load load,
                                       Load& moved, std::uint64_t& needless) {
    const Succession::State had = nodes_->before_[from + 1];
    const Succession::State gets = nodes_->after_[to + 1];
    if (had != Succession::kHidden) sums_.keys_out[from] += load.keys;
    if (gets == Succession::kHidden) return;
    sums_.keys_in[to] += load.keys;
    moved += load;
    needless += load.keys * ((had & gets) == Succession::kUnchanged);
    if (with_flows_ && primary != kNoNode)
      flows_[{had == Succession::kHidden ? primary : from, to}] += load;
  }

  const Succession* nodes_;
  bool with_flows_;
  Migration sums_;
  absl::flat_hash_map<std::pair<NodeId, NodeId>, Load> flows_;
};

}  // namespace skewbench
