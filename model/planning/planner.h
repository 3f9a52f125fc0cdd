#pragma once

#include <skewbench/model/assignment.h>
#include <skewbench/model/load.h>
#include <skewbench/model/serving.h>

#include <optional>
#include <span>
#include <vector>

namespace skewbench {

/// A load is a node's part of the sum over all nodes, divided by its fair share.
struct PlanGoal {
  Measure by = Measure::kRequests;
  double target = 1.05;
  /// With one copy of each partition, a node that holds more than this may keep as much.
  double stored_target = 1.1;
  std::optional<std::size_t> max_moves;
};

/// How a system makes its moves.
enum class Moving : std::uint8_t {
  kInTurn,
  kNeverEmptying,  ///< In turn, and a node that gives away all that it has can take nothing again.
  kAtOnce,         ///< So their order protects no node.
};

/// Nodes that do not serve are emptied, and copies that break the ZoneRule are moved.
struct PlanProblem {
  const Cluster& cluster;
  const Assignment& assignment;
  std::span<const Load> loads;  ///< By partition.
  Serving serving;
  PlanGoal goal;
  /// Scales the search for a cheaper plan. With 0 the first that meets the goal is taken.
  double patience = 1;
  Moving moving = Moving::kInTurn;
};

/// What kept a plan from its target.
enum class Obstacle : std::uint8_t {
  kNone,
  kFloor,     ///< One partition alone is above it.
  kMaxMoves,  ///< More moves would reach it, or come closer.
  kStored,    ///< Without the stored target it would be reached.
  kNoOrder,   ///< The same, but it lacks only an order in which full nodes can trade.
  kCoarse,    ///< The search found no way to divide these partitions so evenly.
};

/// The word for what a move costs: stored bytes, or else keys, or else each partition counts as 1.
enum class SizeUnit : std::uint8_t { kBytes, kKeys, kPartitions };

struct MovePlan {
  /// Made in turn, they take no node above `stored_limit` or, if that is more, above what the
  /// fullest began with for its share. To that end a copy may move twice, through a third node.
  std::vector<Move> moves;
  Assignment after;
  SizeUnit unit = SizeUnit::kBytes;
  std::uint64_t total_size = 0;  ///< Of all copies.
  std::uint64_t moved_size = 0;
  std::uint64_t lower_bound = 0;  ///< No plan that keeps `limit` and `stored_limit` moves less.

  PartitionId hottest = 0;
  double floor = 1;         ///< The load of the largest node with only the hottest partition.
  double limit = 0;         ///< The target, or the lowest load above it that was reached.
  double stored_limit = 0;  ///< The same for the stored target.
  Obstacle obstacle = Obstacle::kNone;
  double limit_with_more_moves = 0;  ///< Under kMaxMoves.
};

/// The cheapest moves found that meet the goal, or else come closest to it. The work is capped, and
/// the same problem always gives the same plan. Throws UsageError if the nodes that serve cannot
/// hold the copies, or if emptying the others takes more than `max_moves`.
MovePlan plan_moves(const PlanProblem& problem);

SizeUnit size_unit_of(std::span<const Load> loads);
std::uint64_t size_in(SizeUnit unit, const Load& load);

}  // namespace skewbench
