#pragma once

#include <skewbench/model/assignment.h>
#include <skewbench/strategies/stage.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace skewbench {

class CopyFinder;

/// Writes the partition of each key. `keys` is empty where only the hashes are at hand.
using Partitioner = std::function<void(std::span<const std::string_view> keys,
                                       std::span<const KeyHash> hashes, std::span<PartitionId>)>;

/// A stage with its tables built: the one way from keys to partitions, and from those to nodes.
/// Hashes are values of hasher() and nodes are ids of cluster(). Immutable, and cheap to copy.
///
/// Unless partitions are dealt, a partition is all the keys of one node or, with copies on a ring,
/// an arc. Other strategies find copies key by key, and have no assignment.
class Layout {
 public:
  /// Checks the stage first. `previous` is the layout before this resize step; it is not kept.
  explicit Layout(Stage stage, const Layout* previous = nullptr);

  const Stage& stage() const { return stage_; }
  const Cluster& cluster() const { return *stage_.cluster; }
  const Hasher& hasher() const { return hasher_; }
  /// It chooses among Stage::places().
  const Placement& placement() const { return *placement_; }
  /// The memory that locate() reads.
  std::size_t table_bytes() const;

  /// Each key's first copy that is up; kNoNode if it has none.
  void locate(std::span<const KeyHash> hashes, std::span<NodeId> owners) const;
  NodeId owner(std::string_view key) const;
  /// The same for each of `partitions`, which may be the memory of `owners`.
  void owners_of(std::span<const PartitionId> partitions, std::span<NodeId> owners) const;

  /// The most copies of any key.
  std::size_t width() const { return tables_->copies ? stage_.copies : tables_->live.width; }
  /// Writes each key's copies that are up: width() of them, padded with kNoNode. As for a
  /// Partitioner, `keys` may be empty.
  void holders(std::span<const std::string_view> keys, std::span<const KeyHash> hashes,
               std::span<NodeId> holders) const;
  std::vector<NodeId> holders(std::span<const std::string_view> keys) const;

  bool has_assignment() const { return !tables_->copies; }
  /// Without an assignment these go by the owner, and the rows have only that.
  void partition(std::span<const std::string_view> keys, std::span<const KeyHash> hashes,
                 std::span<PartitionId> partitions) const;
  const Assignment& assignment() const { return tables_->all; }
  /// Without the nodes that are down.
  const Assignment& live_assignment() const { return tables_->live; }
  /// Whether each partition's number is the id of its only holder.
  bool partitions_are_nodes() const {
    return std::holds_alternative<std::monostate>(tables_->owners);
  }
  /// Whether every key is in the same partition of both.
  bool has_partitions_of(const Layout& other) const;

  /// As Placement::successors; 0 where partitions are dealt.
  std::size_t successors(KeyHash hash, std::span<NodeId> nodes) const;

  /// Each partition's share of the hash space: exact where the strategy can say, otherwise sampled.
  std::vector<double> partition_shares() const;
  /// Each node's share of the hash space, as a primary.
  std::vector<double> ownership() const;

  /// For a layout that closes up: one in which each key's second holder is the node that gets it
  /// when its owner fails. Nothing unless the strategy moves no other key then, and can name that
  /// node.
  std::optional<Layout> with_heirs() const;

  /// The layout with these primaries, which a mitigation chose. With a `partitioner`, they are
  /// those of its partitions, and any that this layout deals keep their numbers. Other copies stay,
  /// unless they follow a master.
  Layout reassigned(std::span<const NodeId> primaries, Partitioner partitioner = {}) const;

 private:
  struct Tables {
    Assignment dealt;  // Without followers: what the next step goes on from.
    Assignment all;
    Assignment live;
    // The first of each row of `live`, as narrow as it can be; nothing if that is the row's number.
    std::variant<std::monostate, std::vector<std::int16_t>, std::vector<NodeId>> owners;
    std::vector<NodeId> place_ids;  // The node of each place, unless those are partitions.
    std::shared_ptr<const CopyFinder> copies;
    bool has_arcs = false;
    Partitioner partitioner;  // A mitigation's.
  };

  void build_placement(const Layout* previous);
  void place_on_nodes(Tables& tables) const;
  void finish(Tables& tables) const;

  Stage stage_;
  Hasher hasher_;
  std::shared_ptr<const Cluster> places_;
  std::shared_ptr<const Placement> placement_;
  std::shared_ptr<const Placement> mixing_;  // The same, behind a mixer if it asks for one.
  std::shared_ptr<const Tables> tables_;
};

/// Builds each stage from the one before.
std::vector<Layout> build_layouts(std::span<const Stage> stages);

}  // namespace skewbench
