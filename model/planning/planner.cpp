#include <skewbench/core/error.h>
#include <skewbench/model/planning/leveller.h>
#include <skewbench/model/planning/packing.h>
#include <skewbench/model/planning/planner.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace skewbench {
namespace planning {
namespace {

constexpr double kTieToll = 1.0 / 1024;  // Of two plans that move as much, the shorter wins.
constexpr double kRepairSteps = 4e6;
constexpr double kPolishSteps = 4e7;
constexpr double kNearBound = 1.002;
constexpr int kHalvings = 7;

struct Targets {
  double work = kBoundless;
  double size = kBoundless;
  bool keeps_size = false;  ///< A node above `size` may keep what it has.
  std::size_t moves = SIZE_MAX;
};

/// A zone whose nodes are all down can take no copy, so it must not count as one.
ZoneRule rule_among_serving(const Cluster& cluster, std::size_t copies) {
  std::vector<Node> nodes = cluster.nodes();
  for (Node& node : nodes) {
    if (node.health != Health::kUp) node.weight = 0;
  }
  return {Cluster(std::move(nodes)), copies};
}

class Planner {
 public:
  explicit Planner(const PlanProblem& problem)
      : problem_(problem),
        packing_{.home = problem.assignment,
                 .kept = problem.assignment,
                 .rule = rule_among_serving(problem.cluster, problem.assignment.width),
                 .moving = problem.moving,
                 .limits = std::vector<Amount>(problem.cluster.size())} {
    plan_.unit = size_unit_of(problem.loads);
    find_shares();
    find_demands();
    find_leavers();
  }

  MovePlan run() {
    const PlanGoal& goal = problem_.goal;
    Targets targets{.work = std::max(goal.target, plan_.floor),
                    .size = plan_.unit == SizeUnit::kPartitions ? kBoundless : goal.stored_target,
                    .keeps_size = packing_.home.width == 1,
                    .moves = goal.max_moves.value_or(SIZE_MAX)};
    if (plan_.floor > goal.target) plan_.obstacle = Obstacle::kFloor;
    if (!meets(targets)) loosen(targets);

    set_limits(targets);
    packing_.toll = best_toll_;
    const double bound = least_moved_size(packing_);
    // Among many partitions the first plan is close to the best, and steps gain little.
    const double fewness = std::min(1.0, 2'000.0 / packing_.home.size());
    if (problem_.patience > 0) {
      std::optional<Schedule> cheaper =
          polished(packing_, best_.after, bound * kNearBound,
                   Effort(kPolishSteps * fewness * fewness * problem_.patience));
      if (is_short(cheaper, targets) && cheaper->price <= best_.price) best_ = *std::move(cheaper);
    }

    // The search may also have shuffled the other copies of a partition, which no move does.
    plan_.after = problem_.assignment;
    for (const Move& move : best_.moves) {
      apply_move(move, problem_.cluster, plan_.after);
      if (move.kind == Move::Kind::kLeader) continue;
      plan_.moved_size += size_in(plan_.unit, problem_.loads[move.partition]);
    }
    plan_.moves = std::move(best_.moves);
    plan_.lower_bound = static_cast<std::uint64_t>(bound);
    plan_.limit = targets.work;
    plan_.stored_limit = targets.size;
    return std::move(plan_);
  }

 private:
  void find_shares() {
    const Cluster& cluster = problem_.cluster;
    packing_.shares.resize(cluster.size());
    for (NodeId node = 0; node < cluster.size(); ++node) {
      if (!cluster.serves(node) || !takes_copies(cluster[node])) continue;
      packing_.open.push_back(node);
      packing_.shares[node] = cluster[node].size();
    }
    const long double sum = std::accumulate(packing_.shares.begin(), packing_.shares.end(), 0.0L);
    for (long double& share : packing_.shares) share /= sum;
    if (packing_.open.size() < packing_.home.width) {
      throw UsageError("{} copies of a partition need as many nodes, but {} would be left",
                       packing_.home.width, packing_.open.size());
    }
  }

  void find_demands() {
    // Work is rounded to whole numbers: finely where reads are shared, and with sums that a double
    // holds exactly.
    long double all = 1;
    for (const Load& load : problem_.loads) all += amount_of(load, problem_.goal.by);
    const long double scale = std::min(problem_.serving.reads == Reads::kPrimary ? 1.0L : 60.0L,
                                       0x1p52L / all / packing_.home.width);
    double hottest = 0;
    for (PartitionId partition = 0; partition < packing_.home.size(); ++partition) {
      const Load& load = problem_.loads[partition];
      const std::size_t copies = packing_.home[partition].size();
      const auto work = [&](std::size_t rank) {
        return std::round(static_cast<double>(
            scale * problem_.serving.work(load, problem_.goal.by, rank, copies)));
      };
      Demand demand{work(0), 0, static_cast<double>(size_in(plan_.unit, load))};
      demand.follow = copies > 1 ? work(1) : demand.lead;
      packing_.demands.push_back(demand);
      if (std::max(demand.lead, demand.follow) > hottest) {
        hottest = std::max(demand.lead, demand.follow);
        plan_.hottest = partition;
      }
    }
    before_ = packing_.sums(packing_.home);
    total_ = std::accumulate(before_.begin(), before_.end(), Amount{});
    const auto nodes = static_cast<double>(packing_.open.size());
    packing_.mean = {std::max(1.0, total_.work) / nodes, std::max(1.0, total_.size) / nodes};
    plan_.total_size = static_cast<std::uint64_t>(total_.size);
    plan_.floor = std::max(1.0, static_cast<double>(hottest / (std::max(1.0, total_.work) *
                                                               std::ranges::max(packing_.shares))));
  }

  void find_leavers() {
    std::size_t leavers = 0;
    for (PartitionId partition = 0; partition < packing_.home.size(); ++partition) {
      const std::span<NodeId> row = packing_.kept.row(partition);
      for (std::size_t rank = 0; rank < packing_.home[partition].size(); ++rank) {
        if (packing_.shares[row[rank]] > 0 && packing_.rule.accepts(row.first(rank), row[rank]))
          continue;
        row[rank] = kNoNode;
        ++leavers;
      }
    }
    if (leavers > problem_.goal.max_moves.value_or(SIZE_MAX)) {
      throw UsageError(
          "{} copies must leave their nodes, which takes more than the {} moves allowed", leavers,
          *problem_.goal.max_moves);
    }
  }

  void set_limits(const Targets& targets) {
    for (const NodeId node : packing_.open) {
      // A node that is exactly at its target is within it, however the product is rounded.
      const auto limit = [&](double target, double total) {
        if (target == kBoundless) return total;
        return static_cast<double>(
            std::floor(target * packing_.shares[node] * total * (1 + 1e-15L)));
      };
      Amount& limits = packing_.limits[node];
      limits = {limit(targets.work, total_.work), limit(targets.size, total_.size)};
      if (targets.keeps_size) limits.size = std::max(limits.size, before_[node].size);
    }
  }

  /// Whether a plan was found. It is then kept, in place of the one before.
  bool meets(const Targets& targets) {
    set_limits(targets);
    lacks_order_ = false;
    // A rising toll trades bytes for fewer moves.
    const double mean_size = std::max(1.0, total_.size) / static_cast<double>(packing_.home.size());
    for (const double toll : {kTieToll, mean_size / 4, mean_size * 2, mean_size * 1'024}) {
      packing_.toll = toll == kTieToll ? toll : std::ceil(toll);
      const Searched found = first_plan();
      if (!found.fits) return false;
      std::optional<Schedule> plan =
          polished(packing_, found.assignment, kBoundless, effort(kRepairSteps));
      lacks_order_ = !plan;
      if (!plan) return false;
      if (!is_short(plan, targets)) {
        plan = polished(packing_, plan->after, 0, effort(kRepairSteps / 4));
        if (!is_short(plan, targets)) continue;
      }
      best_ = *std::move(plan);
      best_toll_ = packing_.toll;
      return true;
    }
    return false;
  }

  Searched first_plan() {
    if (packing_.home.width == 1) {
      return repaired(packing_, shed_and_pack(packing_), effort(kRepairSteps));
    }
    // Leaders change for nothing, so data moves first only to where it must.
    const Effort each = effort(4 * kRepairSteps + 1'000 * copies());
    Searched led = with_other_leaders(packing_, shed_and_pack(packing_), each);
    if (led.fits) return led;
    led = repaired(packing_, led.assignment, each);

    // Where that is not enough, as for new nodes, it may be cheaper to shed busy leaders.
    const Assignment evened = with_other_leaders(packing_, packing_.home, each).assignment;
    for (PartitionId p = 0; p < evened.size(); ++p) packing_.leaders.push_back(evened[p][0]);
    const Assignment packed = shed_and_pack(packing_);
    packing_.leaders.clear();
    Searched shed = repaired(packing_, packed, each);
    return led.fits && (!shed.fits || led.price <= shed.price) ? led : shed;
  }

  double copies() const { return static_cast<double>(packing_.home.places.size()); }
  /// Few copies have few arrangements, which are soon all tried.
  Effort effort(double steps) const { return Effort(std::min(steps, 50'000 * copies())); }

  static bool is_short(const std::optional<Schedule>& plan, const Targets& targets) {
    return plan && plan->moves.size() <= targets.moves;
  }

  double peak_of_best(double Amount::* part) const {
    const std::vector<Amount> sums = packing_.sums(best_.after);
    long double peak = part == &Amount::size ? best_.crest / std::max(1.0, total_.size) : 0;
    for (const NodeId node : packing_.open) {
      peak =
          std::max(peak, sums[node].*part / (std::max(1.0, total_.*part) * packing_.shares[node]));
    }
    return static_cast<double>(peak);
  }

  /// Raises one target to the lowest that is met. The plan in hand meets all the others.
  void bisect(Targets& targets, double Targets::* target, double Amount::* part) {
    double low = targets.*target;
    double high = std::max(low, peak_of_best(part));
    for (int halving = 0; halving < kHalvings && high > low * 1.002; ++halving) {
      targets.*target = std::sqrt(low * high);
      if (meets(targets)) {
        high = std::min(targets.*target, std::max(low, peak_of_best(part)));
      } else {
        low = targets.*target;
      }
    }
    targets.*target = high;
  }

  /// Finds what stands in the way, and the closest plan.
  void loosen(Targets& targets) {
    const Targets asked = targets;
    const Obstacle at_first = plan_.obstacle;
    targets.moves = SIZE_MAX;
    if (asked.moves == SIZE_MAX || !meets(targets)) loosen_loads(targets);
    targets.moves = asked.moves;
    if (is_short(best_, targets) || meets(targets)) return;

    plan_.limit_with_more_moves = std::exchange(targets.work, asked.work);
    spend_few_moves(targets);
    if (targets.work == asked.work) plan_.obstacle = at_first;
    if (targets.work > plan_.limit_with_more_moves) plan_.obstacle = Obstacle::kMaxMoves;
  }

  /// With any number of moves, the stored target comes first.
  void loosen_loads(Targets& targets) {
    bool lacks_order = lacks_order_;
    Targets storage{.size = targets.size, .keeps_size = targets.keeps_size};
    if (!meets(storage)) {
      meet_nothing();
      bisect(storage, &Targets::size, &Amount::size);
      targets.size = storage.size;
      if (meets(targets)) return;
      lacks_order = lacks_order_;
    }

    const std::pair closest(best_, best_toll_);
    if (meets({.work = targets.work})) {
      plan_.obstacle = lacks_order ? Obstacle::kNoOrder : Obstacle::kStored;
    } else {
      plan_.obstacle = Obstacle::kCoarse;
    }
    std::tie(best_, best_toll_) = closest;
    bisect(targets, &Targets::work, &Amount::work);
  }

  /// Few moves go to the requests, and not to evening out the data.
  void spend_few_moves(Targets& targets) {
    targets.keeps_size = true;
    if (!meets({.size = targets.size, .keeps_size = true, .moves = targets.moves})) {
      meet_nothing();
      targets.size = peak_of_best(&Amount::size);
    }
    if (meets(targets)) return;
    if (packing_.home.width == 1) level(targets);
    bisect(targets, &Targets::work, &Amount::work);
  }

  /// Spends the moves that are left greedily. That is close to the lowest peak that so few reach,
  /// which bisection alone can miss. It then looks for a cheaper way to that peak.
  void level(Targets targets) {
    Assignment held = best_.after;
    set_limits(targets);
    std::vector<Amount> sums = packing_.sums(held);
    std::vector<double> scales(sums.size());
    std::vector<double> work(sums.size());
    for (const NodeId node : packing_.open) {
      scales[node] = static_cast<double>(1 / (packing_.shares[node] * std::max(1.0, total_.work)));
      work[node] = sums[node].work;
    }
    Leveller leveller(held.places, std::move(scales));
    leveller.rank(packing_.open, work);
    const auto movable = [&](PartitionId partition, NodeId to) {
      const Demand& demand = packing_.demands[partition];
      return sums[to].size + demand.size <= packing_.limits[to].size ? demand.lead : 0;
    };
    for (std::size_t moves = best_.moves.size();
         moves < targets.moves && leveller.peak() > targets.work; ++moves) {
      const std::optional<Move> move = leveller.move_one(movable);
      if (!move) break;
      held.places[move->partition] = move->to;
      sums[move->from] -= packing_.demands[move->partition].at(0);
      sums[move->to] += packing_.demands[move->partition].at(0);
    }
    if (auto plan = schedule(packing_, held); is_short(plan, targets)) best_ = *std::move(plan);
    targets.work = std::max(targets.work, peak_of_best(&Amount::work));
    meets(targets);
  }

  /// Only the copies that must leave move.
  void meet_nothing() {
    set_limits({});
    best_toll_ = packing_.toll = kTieToll;
    best_ = schedule(packing_, shed_and_pack(packing_)).value();
  }

  const PlanProblem& problem_;
  Packing packing_;
  std::vector<Amount> before_;
  Amount total_;
  Schedule best_;
  double best_toll_ = 0;
  bool lacks_order_ = false;  // Why meets() last failed.
  MovePlan plan_;
};

}  // namespace
}  // namespace planning

MovePlan plan_moves(const PlanProblem& problem) { return planning::Planner(problem).run(); }

SizeUnit size_unit_of(std::span<const Load> loads) {
  const auto has = [&](auto amount) { return std::ranges::any_of(loads, std::identity(), amount); };
  if (has(&Load::stored_bytes)) return SizeUnit::kBytes;
  return has(&Load::keys) ? SizeUnit::kKeys : SizeUnit::kPartitions;
}

std::uint64_t size_in(SizeUnit unit, const Load& load) {
  if (unit == SizeUnit::kPartitions) return 1;
  return unit == SizeUnit::kBytes ? load.stored_bytes : load.keys;
}

}  // namespace skewbench
