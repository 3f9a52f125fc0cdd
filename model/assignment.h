#pragma once

#include <skewbench/core/limits.h>
#include <skewbench/model/cluster.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

namespace skewbench {

/// The nodes of a row of holders, which is padded with kNoNode.
inline std::span<const NodeId> without_padding(std::span<const NodeId> row) {
  while (!row.empty() && row.back() == kNoNode) row = row.first(row.size() - 1);
  return row;
}

/// Which nodes hold each partition, the primary first. Plain data.
struct Assignment {
  std::size_t width = 1;       ///< The most copies of any partition.
  std::vector<NodeId> places;  ///< `width` for each partition, padded with kNoNode.

  static Assignment vacant(PartitionId partitions, std::size_t width) {
    return {width, std::vector<NodeId>(partitions * width, kNoNode)};
  }

  PartitionId size() const { return static_cast<PartitionId>(places.size() / width); }
  std::span<NodeId> row(PartitionId partition) { return {&places[partition * width], width}; }
  std::span<const NodeId> row(PartitionId partition) const {
    return {&places[partition * width], width};
  }
  std::span<const NodeId> operator[](PartitionId partition) const {
    return without_padding(row(partition));
  }

  /// The same primaries and the same copies, in whatever order the others come.
  bool operator==(const Assignment& other) const;
};

/// One change to one partition.
struct Move {
  enum class Kind : std::uint8_t {
    kReplica,  ///< A copy moves, and leadership with it. kNoNode at one end adds or drops a copy.
    kLeader,   ///< Another copy becomes the primary; no data moves.
  };

  PartitionId partition = 0;
  NodeId from = kNoNode;
  NodeId to = kNoNode;
  Kind kind = Kind::kReplica;

  bool operator==(const Move&) const = default;
};

/// Throws UsageError, and changes nothing, if the move does not fit the assignment. `cluster` gives
/// the message its names.
void apply_move(const Move& move, const Cluster& cluster, Assignment& assignment);

/// The moves that turn `before` into `after`, which have the same nodes and number of partitions.
/// No fewer copies can move.
std::vector<Move> moves_between(const Assignment& before, const Assignment& after);

/// Calls `visit(from, to)` for each copy that `before` has and `after` lacks, or the other way
/// round. A new copy takes the rank of one that goes, and one that is left over has kNoNode.
/// `later_id` turns the nodes of `before` into those of `after`.
template <class LaterId, class Visit>
void pair_changed_copies(std::span<const NodeId> before, std::span<const NodeId> after,
                         const LaterId& later_id, const Visit& visit) {
  std::array<NodeId, kMaxCopies> storage;
  const std::span holders(storage.data(), std::max(before.size(), after.size()));
  std::fill(std::ranges::copy(after, holders.begin()).out, holders.end(), kNoNode);
  std::uint64_t kept = 0;
  for (std::size_t rank = 0; rank < before.size(); ++rank) {
    const NodeId later = later_id(before[rank]);
    for (NodeId& holder : holders) {
      if (holder != later) continue;
      std::swap(holder, holders[rank]);
      kept |= std::uint64_t{1} << rank;
      break;
    }
  }
  for (std::size_t rank = 0; rank < holders.size(); ++rank) {
    if ((kept >> rank & 1) == 0)
      visit(rank < before.size() ? before[rank] : kNoNode, holders[rank]);
  }
}

/// The map that came with the nodes, if it covers exactly `partitions`.
std::optional<Assignment> dumped_assignment(const Cluster& cluster, PartitionId partitions);

/// One more than the highest partition that came with the nodes; 0 if none did.
PartitionId dumped_partitions(const Cluster& cluster);

/// The inverse: what each of `nodes` holds, ascending.
std::vector<std::vector<PartitionRange>> ranges_by_node(const Assignment& assignment, NodeId nodes);

/// How partitions are given to nodes, in proportion to their weights.
enum class Dealing : std::uint8_t {
  kRoundRobin,
  kRange,   ///< Consecutive runs, as Kafka's consumers take them.
  kSticky,  ///< Even counts, reached by the fewest moves.
  kKeep,    ///< As Kafka's brokers: only copies on nodes that have gone are placed again.
};

}  // namespace skewbench
