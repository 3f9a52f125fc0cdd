#include <skewbench/core/random.h>
#include <skewbench/model/planning/planner.h>
#include <skewbench/model/zone_rule.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "support/catch.h"

namespace skewbench {
namespace {

constexpr double kRounding = 1 + 1e-12;

struct PlanCase {
  Cluster cluster;
  Assignment assignment;
  std::vector<Load> loads;
  PlanGoal goal;
  Moving moving = Moving::kInTurn;
  double patience = 1;

  MovePlan plan() const {
    return plan_moves({cluster, assignment, loads, {}, goal, patience, moving});
  }

  /// Each node's load: requests on the primaries, or bytes on all copies.
  std::vector<double> node_loads(const Assignment& held, std::uint64_t Load::* amount) const {
    std::vector<double> sums(cluster.size());
    for (PartitionId partition = 0; partition < held.size(); ++partition) {
      for (const NodeId node : held[partition]) {
        sums[node] += static_cast<double>(loads[partition].*amount);
        if (amount == &Load::requests) break;
      }
    }
    const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
    for (NodeId node = 0; node < cluster.size(); ++node) {
      sums[node] = cluster.serves(node) ? sums[node] / total / cluster.fair_share(node) : 0;
    }
    return sums;
  }
};

/// Rows of {node, requests, bytes}.
PlanCase listed_case(NodeId nodes, const std::vector<std::array<std::uint32_t, 3>>& rows) {
  PlanCase made{Cluster::uniform(nodes), {}, {}, {}};
  for (const auto& [node, requests, bytes] : rows) {
    made.assignment.places.push_back(node);
    made.loads.push_back({.requests = requests, .stored_bytes = bytes});
  }
  return made;
}

/// Zipf requests and uneven sizes, dealt round. Copies are on consecutive nodes, in as many zones.
PlanCase random_case(std::uint64_t seed, NodeId nodes, PartitionId partitions, double alpha,
                     std::size_t copies = 1) {
  RandomStream random(seed, "plan case");
  PlanCase made{Cluster::uniform(nodes, copies), Assignment::vacant(partitions, copies), {}, {}};
  for (PartitionId partition = 0; partition < partitions; ++partition) {
    made.loads.push_back(
        {.requests = static_cast<std::uint64_t>(1e6 / std::pow(partition + 2, alpha)),
         .stored_bytes = static_cast<std::uint64_t>(1'000 * std::exp(2.5 * random.unit()))});
    std::swap(made.loads.back(), made.loads[random.below(partition + 1)]);
    for (std::size_t rank = 0; rank < copies; ++rank) {
      made.assignment.row(partition)[rank] = static_cast<NodeId>((partition + rank) % nodes);
    }
  }
  return made;
}

void set_weight(PlanCase& problem, NodeId node, double weight) {
  std::vector<Node> nodes = problem.cluster.nodes();
  nodes[node].weight = weight;
  problem.cluster = Cluster(nodes);
}

/// Applies the moves one by one, and checks all that the plan says of itself.
void check_plan(const PlanCase& problem, const MovePlan& plan) {
  const auto stored_before = problem.node_loads(problem.assignment, &Load::stored_bytes);
  const double ceiling = std::max(plan.stored_limit, std::ranges::max(stored_before));
  Assignment now = problem.assignment;
  std::uint64_t moved = 0;
  double fullest = 0;
  std::set<NodeId> emptied;
  for (const Move& move : plan.moves) {
    apply_move(move, problem.cluster, now);
    if (problem.moving == Moving::kNeverEmptying) {
      if (emptied.contains(move.to)) FAIL("node " << move.to << " was emptied before");
      if (std::ranges::count(now.places, move.from) == 0) emptied.insert(move.from);
    }
    if (move.kind == Move::Kind::kReplica) moved += problem.loads[move.partition].stored_bytes;
    fullest = std::max(fullest, problem.node_loads(now, &Load::stored_bytes)[move.to]);
  }
  CHECK(now == plan.after);
  CHECK(moved == plan.moved_size);
  CHECK(plan.lower_bound <= moved);
  CHECK(fullest <= ceiling * kRounding);
  CHECK(std::ranges::max(problem.node_loads(now, &Load::requests)) <= plan.limit * kRounding);

  const auto stored = problem.node_loads(now, &Load::stored_bytes);
  const bool may_keep = now.width == 1 || problem.goal.max_moves;
  std::size_t faults = 0;
  for (NodeId node = 0; node < problem.cluster.size(); ++node) {
    faults +=
        stored[node] > std::max(plan.stored_limit, may_keep ? stored_before[node] : 0) * kRounding;
  }
  for (PartitionId partition = 0; partition < now.size(); ++partition) {
    std::set<std::string> zones;
    for (const NodeId node : now[partition]) {
      faults += !problem.cluster.serves(node) || !zones.insert(problem.cluster[node].zone).second;
    }
  }
  CHECK(faults == 0);
}

/// Tries every assignment of one copy that could move less than the best so far.
class ExactPlanner {
 public:
  ExactPlanner(const PlanCase& problem, double limit, std::uint64_t known)
      : problem_(problem), least_(known), order_(problem.loads.size()) {
    Load total;
    for (const Load& load : problem.loads) total += load;
    const auto before = problem.node_loads(problem.assignment, &Load::stored_bytes);
    for (NodeId node = 0; node < problem.cluster.size(); ++node) {
      const double share = problem.cluster.fair_share(node) * (1 + 1e-12);
      requests_.push_back(limit * share * static_cast<double>(total.requests));
      bytes_.push_back(std::max(problem.goal.stored_target, before[node]) * share *
                       static_cast<double>(total.stored_bytes));
    }
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, std::greater(), [&](auto p) { return problem.loads[p].requests; });
    place(0, 0);
  }

  std::uint64_t least() const { return least_; }

 private:
  void place(std::size_t next, std::uint64_t moved) {
    if (moved >= least_) return;
    if (next == order_.size()) {
      least_ = moved;
      return;
    }
    const Load& load = problem_.loads[order_[next]];
    const auto requests = static_cast<double>(load.requests);
    const auto bytes = static_cast<double>(load.stored_bytes);
    for (NodeId node = 0; node < bytes_.size(); ++node) {
      if (requests > requests_[node] || bytes > bytes_[node]) continue;
      requests_[node] -= requests;
      bytes_[node] -= bytes;
      const bool stays = node == problem_.assignment.places[order_[next]];
      place(next + 1, moved + (stays ? 0 : load.stored_bytes));
      requests_[node] += requests;
      bytes_[node] += bytes;
    }
  }

  const PlanCase& problem_;
  std::uint64_t least_;
  std::vector<PartitionId> order_;
  std::vector<double> requests_;  // The room that each node has left.
  std::vector<double> bytes_;
};

}  // namespace

TEST_CASE("small plans are close to an exact search, and the bound is below it", "[planner]") {
  const auto seed = static_cast<std::uint64_t>(GENERATE(range(0, 16)));
  CAPTURE(seed);
  PlanCase problem = random_case(seed, 3, 30, 0.9);
  problem.goal.target = seed % 2 == 0 ? 1.02 : 1.05;
  if (seed % 4 == 3) set_weight(problem, 1, 1.25);
  const MovePlan plan = problem.plan();
  check_plan(problem, plan);
  CHECK(plan.limit == problem.goal.target);

  const std::uint64_t least = ExactPlanner(problem, plan.limit, plan.moved_size + 1).least();
  CHECK(least <= plan.moved_size);
  CHECK(static_cast<double>(plan.moved_size) <= 1.15 * static_cast<double>(least));
  CHECK(plan.lower_bound <= least);
}

TEST_CASE("plans grow, drain and keep copies in distinct zones", "[planner]") {
  const auto seed = static_cast<std::uint64_t>(GENERATE(range(0, 8)));
  CAPTURE(seed);
  const std::size_t copies = seed % 2 == 0 ? 1 : 3;
  PlanCase problem = random_case(seed, 12, 600, 0.6, copies);
  if (seed % 4 < 2) {
    problem.cluster = problem.cluster.grown_by(3);
  } else {
    for (NodeId node = 0; node < 3; ++node) set_weight(problem, node, 0);
  }
  const MovePlan plan = problem.plan();
  check_plan(problem, plan);
  CHECK(plan.obstacle == Obstacle::kNone);
  CHECK(plan.limit == 1.05);
  CHECK(plan.stored_limit == 1.1);
  CHECK(static_cast<double>(plan.moved_size) <= 1.05 * static_cast<double>(plan.lower_bound));
  CHECK(plan.moves == problem.plan().moves);
}

TEST_CASE("a copy that shares its zone with another is moved", "[planner]") {
  PlanCase problem = random_case(1, 6, 60, 0.5, 3);
  problem.assignment.row(0)[1] = 3;
  problem.goal = {.target = 5, .stored_target = 5};
  const MovePlan plan = problem.plan();
  check_plan(problem, plan);
  CHECK(plan.moves.size() == 1);
  CHECK(plan.lower_bound == problem.loads[0].stored_bytes);
}

TEST_CASE("leaders change before any data moves", "[planner]") {
  PlanCase problem = random_case(2, 6, 120, 0.8, 3);
  problem.goal.stored_target = 2;
  const MovePlan plan = problem.plan();
  check_plan(problem, plan);
  CHECK_FALSE(plan.moves.empty());
  CHECK(plan.moved_size == 0);
  CHECK(plan.limit == 1.05);
}

TEST_CASE("the hottest partition stays where its neighbours are cheaper to move", "[planner]") {
  PlanCase problem = listed_case(2, {{0, 70, 100}, {0, 10, 5}, {0, 10, 5}, {1, 10, 100}});
  const MovePlan plan = problem.plan();
  CHECK(plan.moves == std::vector<Move>{{1, 0, 1}, {2, 0, 1}});
  CHECK(plan.obstacle == Obstacle::kFloor);
  CHECK(plan.hottest == 0);
  CHECK(plan.limit == Approx(1.4));
  CHECK(plan.lower_bound == 10);
}

TEST_CASE("a plan that falls short names what is in the way", "[planner]") {
  SECTION("too few moves") {
    PlanCase problem =
        listed_case(2, {{0, 20, 1}, {0, 20, 1}, {0, 20, 1}, {0, 20, 1}, {1, 0, 50}, {0, 0, 50}});
    problem.goal.max_moves = 1;
    const MovePlan plan = problem.plan();
    check_plan(problem, plan);
    CHECK(plan.obstacle == Obstacle::kMaxMoves);
    CHECK(plan.moves.size() == 1);
    CHECK(plan.limit == Approx(1.5));
  }
  SECTION("no room for the data") {
    const MovePlan plan = listed_case(2, {{0, 50, 25}, {0, 50, 25}, {1, 0, 50}}).plan();
    CHECK(plan.obstacle == Obstacle::kStored);
    CHECK(plan.moves.empty());
  }
  SECTION("three equal partitions on two nodes") {
    const MovePlan plan = listed_case(2, {{0, 10, 0}, {0, 10, 0}, {0, 10, 0}}).plan();
    CHECK(plan.obstacle == Obstacle::kCoarse);
    CHECK(plan.limit == Approx(4.0 / 3));
    CHECK(plan.unit == SizeUnit::kPartitions);
    CHECK(plan.moved_size == 1);
  }
}

TEST_CASE("fewer moves are bought with more bytes", "[planner]") {
  PlanCase problem = random_case(3, 8, 4'000, 0.8);
  for (Load& load : problem.loads) load.stored_bytes += load.requests / 4;
  const MovePlan cheapest = problem.plan();
  const std::size_t most = GENERATE(0, 2, 10);
  REQUIRE(cheapest.moves.size() > most);
  problem.goal.max_moves = most;
  const MovePlan plan = problem.plan();
  check_plan(problem, plan);
  CHECK(plan.moves.size() <= most);
  CHECK((plan.limit > 1.05) == (plan.obstacle == Obstacle::kMaxMoves));
  if (most == 10) CHECK(plan.limit == 1.05);
}

TEST_CASE("too few moves go to the requests, though they could even out the data", "[planner]") {
  const std::array<std::uint64_t, 12> requests{43, 5, 52, 45, 24, 20, 53, 27, 11, 25, 20, 36};
  const std::array<std::uint64_t, 12> sizes{5, 0, 1, 5, 0, 4, 3, 3, 0, 1, 2, 2};
  PlanCase problem{Cluster::uniform(6, 6), Assignment::vacant(12, 2), {}, {}};
  for (PartitionId partition = 0; partition < 12; ++partition) {
    problem.loads.push_back({.requests = requests[partition], .stored_bytes = sizes[partition]});
    problem.assignment.row(partition)[0] = partition % 6;
    problem.assignment.row(partition)[1] = (partition + 1) % 6;
  }
  problem.goal.max_moves = GENERATE(2, 3);
  const MovePlan plan = problem.plan();
  check_plan(problem, plan);
  // Two other leaders, for partitions 0 and 1, leave no node more than 70 of the 361 requests.
  CHECK(plan.limit <= 70.0 * 6 / 361 * kRounding);
  CHECK(plan.obstacle == Obstacle::kMaxMoves);
  CHECK(plan.limit_with_more_moves < plan.limit);
}

TEST_CASE("a drain that cannot be done is refused", "[planner]") {
  PlanCase problem = random_case(1, 3, 30, 0.5, GENERATE(1, 3));
  set_weight(problem, 0, 0);
  problem.goal.max_moves = 9;
  CHECK_THROWS_WITH(problem.plan(),
                    ContainsSubstring(problem.assignment.width == 1 ? "10 copies must leave"
                                                                    : "2 would be left"));
}

TEST_CASE("full nodes trade through a third, or not at all", "[planner]") {
  std::vector<std::array<std::uint32_t, 3>> rows{
      {0, 40, 10}, {0, 40, 10}, {1, 10, 10}, {1, 10, 10}};
  SECTION("two nodes") {
    PlanCase problem = listed_case(2, rows);
    CHECK(problem.plan().obstacle == Obstacle::kNoOrder);
    CHECK(problem.plan().moves.empty());
    problem.moving = Moving::kAtOnce;
    CHECK(problem.plan().moves.size() == 2);
  }
  SECTION("a third has room for data, but for no more requests") {
    rows.push_back({2, 50, 8});
    const PlanCase problem = listed_case(3, rows);
    const MovePlan plan = problem.plan();
    check_plan(problem, plan);
    CHECK(plan.limit == 1.05);
    CHECK(plan.moves.size() == 3);
    CHECK(plan.moved_size == 30);
  }
}

TEST_CASE("a node that is to get partitions keeps one until they come", "[planner]") {
  // The small node's one partition is too busy for it, and it has no room for work until that goes.
  PlanCase problem = listed_case(2, {{0, 60, 1}, {1, 20, 1}, {1, 20, 1}});
  set_weight(problem, 1, 4);
  problem.goal.stored_target = 10;
  REQUIRE(problem.plan().moves.front().from == 0);
  problem.moving = Moving::kNeverEmptying;
  const MovePlan plan = problem.plan();
  check_plan(problem, plan);
  CHECK(plan.limit == 1.05);
}

TEST_CASE("on full nodes with few partitions, no order overfills or empties one", "[planner]") {
  std::size_t with_stopovers = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const std::size_t copies = seed % 5 == 0 ? 2 : 1;
    const auto nodes = static_cast<NodeId>(4 + 2 * (seed % 3));
    PlanCase problem = random_case(seed, nodes, nodes * (2 + seed % 4), 0.5, copies);
    for (Load& load : problem.loads) load.stored_bytes = 100 + load.stored_bytes % 30;
    set_weight(problem, 0, seed % 7 == 0 ? 0 : 1 + static_cast<double>(seed % 2) / 4);
    problem.moving = copies == 1 ? Moving::kNeverEmptying : Moving::kInTurn;
    problem.goal.stored_target = 1.2;
    problem.patience = 0.01;
    const MovePlan plan = problem.plan();
    check_plan(problem, plan);
    with_stopovers += plan.moves.size() > moves_between(problem.assignment, plan.after).size();
  }
  CHECK(with_stopovers > 0);
}

TEST_CASE("tight targets on 1,000 nodes end with a valid plan", "[planner]") {
  PlanCase problem = random_case(1, 1'000, 16'384, 0.3);
  problem.goal = {.target = 1.001, .stored_target = 1.01};
  const MovePlan plan = problem.plan();
  const auto peak = [&](const Assignment& held) {
    return std::ranges::max(problem.node_loads(held, &Load::requests));
  };
  CHECK(peak(plan.after) <= plan.limit * (1 + 1e-12));
  CHECK(plan.limit < 1.1);
  CHECK(peak(problem.assignment) > 1.5);
}

}  // namespace skewbench
