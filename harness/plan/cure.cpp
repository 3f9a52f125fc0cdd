#include <skewbench/core/text.h>
#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/plan/cure.h>
#include <skewbench/model/followers.h>
#include <skewbench/strategies/systems/slots.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace skewbench {
namespace {

constexpr double kLooserBy = 1.05;
constexpr double kAmpleRequests = 3'000;  // A node, for an error below 2%.

const Cluster& last_cluster(const Result& counted) {
  return *counted.course().stages.back().cluster;
}

Cluster nodes_of_both(const Cluster& first, const Cluster& last) {
  std::vector<Node> nodes(first.members().begin(), first.members().end());
  const std::vector<NodeId> later_ids = first.ids_in(last);
  for (NodeId node = 0; node < nodes.size(); ++node) {
    nodes[node].weight = 0;
    if (later_ids[node] < last.member_count()) nodes[node] = last[later_ids[node]];
  }
  const std::vector<NodeId> earlier_ids = last.ids_in(first);
  for (NodeId node = 0; node < last.member_count(); ++node) {
    if (earlier_ids[node] >= first.member_count()) nodes.push_back(last[node]);
  }
  return Cluster(std::move(nodes));
}

Assignment without_followers(const Layout& layout) {
  if (!layout.stage().strategy->system.has_followers) return layout.assignment();
  Assignment masters = Assignment::vacant(layout.assignment().size(), 1);
  for (PartitionId p = 0; p < masters.size(); ++p) masters.places[p] = layout.assignment()[p][0];
  return masters;
}

Assignment renumbered(Assignment assignment, const Cluster& from, const Cluster& to) {
  const std::vector<NodeId> ids = from.ids_in(to);
  for (NodeId& node : assignment.places) node = node == kNoNode ? kNoNode : ids[node];
  return assignment;
}

Moving moving_of(const Stage& stage) {
  // A master that gives away its last slot becomes a replica. Any other map that was dumped is
  // Kafka's.
  if (is_redis_cluster(*stage.strategy.info)) return Moving::kNeverEmptying;
  return dumped_partitions(*stage.cluster) > 0 ? Moving::kAtOnce : Moving::kInTurn;
}

void check_plannable(const Result& counted) {
  const Layout& layout = *counted.start->layout;
  const SystemRules& words = layout.stage().strategy->system;
  for (PartitionId partition = 0; partition < layout.assignment().size(); ++partition) {
    const NodeId node = layout.live_assignment().row(partition)[0];
    if (node == kNoNode) {
      throw UsageError("{} {} has no copy that is up, and cannot move; bring {} back first",
                       words.partition, partition,
                       in_quotes(layout.cluster()[layout.assignment()[partition][0]].name));
    }
    if (layout.cluster().serves(node) && counted.step().fair_shares[node] == 0) {
      throw UsageError("the input says nothing of {} {}, and a plan needs the load of every one",
                       words.node, in_quotes(layout.cluster()[node].name));
    }
  }
}

/// Plans for, and counts, one result's partitions under any traffic.
class Clinic {
 public:
  explicit Clinic(const Result& counted)
      : counted_(counted),
        stage_(counted.course().stages[0]),
        serving_{stage_.reads, stage_.copies,
                 counted.totals().writes ? std::nullopt : std::optional(counted.writes())},
        unit_(size_unit_of(counted.start->partitions)) {}

  MovePlan plan(const Cure& cure, std::vector<Load> loads, const PlanGoal& goal,
                double patience) const {
    if (!has_followers()) {
      return plan_moves({cure.nodes, cure.before, loads, serving_, goal, patience, cure.moving});
    }
    // A master and its replicas get and lose slots together, so the busiest stands for them all.
    for (Load& load : loads) {
      const auto work = [&](std::size_t rank) {
        return serving_.work(load, goal.by, rank, serving_.copies);
      };
      load.*info_of(goal.by).amount =
          static_cast<std::uint64_t>(std::round(std::max(work(0), work(serving_.copies - 1))));
    }
    return plan_moves({cure.nodes, cure.before, loads, {}, goal, patience, cure.moving});
  }

  /// Of `held`, which is in the ids of the cure's nodes, on the nodes of `cluster`.
  Prospect prospect(const Cure& cure, const Assignment& held, const Cluster& cluster,
                    std::span<const Load> loads) const {
    Assignment all = renumbered(held, cure.nodes, cluster);
    if (has_followers()) all = followed(all, cluster, stage_.copies);
    Holdings holdings(cluster.size());
    Load offered;
    for (PartitionId partition = 0; partition < all.size(); ++partition) {
      const auto down = std::ranges::remove_if(all.row(partition), [&](NodeId node) {
        return node == kNoNode || cluster[node].health == Health::kDown;
      });
      holdings.add({all.row(partition).begin(), down.begin()}, loads[partition]);
      offered += loads[partition];
    }
    const NodeLoads by_node = holdings.by_node(serving_, cluster);
    const auto amounts = [&](Measure measure) {
      std::vector<double> shares;
      shares.reserve(cluster.size());
      const Load& whole = info_of(measure).is_traffic ? offered : by_node.all_copies;
      for (const Load& load : by_node.served) {
        shares.push_back(static_cast<double>(amount_of(load, measure)) /
                         std::max(1.0, static_cast<double>(amount_of(whole, measure))));
      }
      return shares;
    };
    const std::vector<double> shares = amounts(counted_.by);
    const Evenness evenness = evenness_of(shares, cluster.fair_shares());
    const Measure size = unit_ == SizeUnit::kBytes ? Measure::kStored : Measure::kKeys;
    Prospect prospect{.peak = evenness.peak_load,
                      .busiest = cluster[evenness.hottest_node].name,
                      .mean = std::accumulate(shares.begin(), shares.end(), 0.0),
                      .stored_peak = evenness_of(amounts(size), cluster.fair_shares()).peak_load};
    for (const Move& move : moves_between(cure.before, held)) {
      ++prospect.moves;
      if (move.kind == Move::Kind::kReplica)
        prospect.moved_size += size_in(unit_, loads[move.partition]);
    }
    return prospect;
  }

  Prospect after(const Cure& cure, const Assignment& held) const {
    return prospect(cure, held, last_cluster(counted_), counted_.start->partitions);
  }

 private:
  bool has_followers() const { return stage_.strategy->system.has_followers; }

  const Result& counted_;
  const Stage& stage_;
  Serving serving_;
  SizeUnit unit_;
};

Assignment stock_assignment(const Cure& cure, const Result& counted) {
  const Layout& start = *counted.start->layout;
  Stage stage = counted.course().stages.back();
  // The tool is run even where the nodes are as before. Kafka's deals every partition again.
  const bool keeps_history =
      stage.strategy->system.deal != nullptr || dumped_partitions(start.cluster()) == 0;
  std::vector<Node> nodes = stage.cluster->nodes();
  for (Node& node : nodes) node.partitions.clear();
  stage.cluster = std::make_shared<const Cluster>(std::move(nodes));
  stage.change = "rebalance";
  stage.holds_still = false;
  if (!keeps_history) stage.dealing = Dealing::kRoundRobin;
  const Layout dealt(stage, keeps_history ? &start : nullptr);
  return renumbered(without_followers(dealt), dealt.cluster(), cure.nodes);
}

std::optional<Holdout> hold_out(const Cure& cure, const Result& counted, Halves halves) {
  Load earlier;
  Load later;
  for (std::size_t partition = 0; partition < halves.earlier.size(); ++partition) {
    earlier += halves.earlier[partition];
    later += halves.later[partition];
    halves.earlier[partition].keys = counted.start->partitions[partition].keys;
    halves.earlier[partition].stored_bytes = counted.start->partitions[partition].stored_bytes;
  }
  if (amount_of(earlier, counted.by) == 0 || amount_of(later, counted.by) == 0) return std::nullopt;
  const Clinic clinic(counted);
  const MovePlan early = clinic.plan(cure, std::move(halves.earlier), cure.goal, 0);
  return Holdout{
      .later_share = static_cast<double>(later.requests) /
                     static_cast<double>(earlier.requests + later.requests),
      .unplanned =
          clinic.prospect(cure, cure.before, counted.course().cluster(), halves.later).peak,
      .planned = clinic.prospect(cure, early.after, last_cluster(counted), halves.later).peak};
}

}  // namespace

Cure plan_cure(const Result& counted, PlanGoal goal) {
  check_plannable(counted);
  goal.by = counted.by;
  const std::vector<Load>& loads = counted.start->partitions;
  const Clinic clinic(counted);
  Cure cure{.nodes = nodes_of_both(counted.course().cluster(), last_cluster(counted)),
            .before = without_followers(*counted.start->layout),
            .goal = goal,
            .moving = moving_of(counted.course().stages[0])};
  cure.plan = clinic.plan(cure, loads, goal, 1);
  cure.now = clinic.prospect(cure, cure.before, counted.course().cluster(), loads);
  cure.planned = clinic.after(cure, cure.plan.after);
  return cure;
}

Appraisal appraise(const Cure& cure, const Result& counted, const Halves* halves) {
  const Clinic clinic(counted);
  Appraisal appraisal{.stock = clinic.after(cure, stock_assignment(cure, counted))};
  if (halves != nullptr) appraisal.holdout = hold_out(cure, counted, *halves);
  if (cure.plan.moved_size == 0) return appraisal;

  PlanGoal goal = cure.goal;
  goal.target = appraisal.looser_target = std::ceil(cure.plan.limit * kLooserBy * 100 - 0.5) / 100;
  const MovePlan looser = clinic.plan(cure, counted.start->partitions, goal, 0);
  if (looser.limit <= goal.target && looser.moved_size < cure.plan.moved_size) {
    appraisal.looser = clinic.after(cure, looser.after);
    appraisal.looser->moved_size = looser.moved_size;
  }
  return appraisal;
}

void check_steps_of_plan(std::span<const Step> steps) {
  for (const Step& step : steps) {
    if (step.as<ClusterChange>() && !step.as<change::Fail>() && !step.as<change::Rename>())
      continue;
    throw UsageError("--resize {}: the steps of a plan only add, remove or reweigh nodes",
                     step.text);
  }
}

std::optional<double> scant_requests(const Result& counted) {
  const bool is_sample = counted.has(Measure::kRequests) && info_of(counted.by).is_traffic &&
                         counted.totals().request_unit == 1;
  const double each =
      static_cast<double>(counted.totals().requests) / last_cluster(counted).member_count();
  return is_sample && each < kAmpleRequests ? std::optional(each) : std::nullopt;
}

bool is_too_small_to_plan(const Result& counted, const Holdout* holdout) {
  // Sums from elsewhere may be rates, and a change of nodes needs a plan however rough.
  const auto each = scant_requests(counted);
  if (!each || !counted.totals().has_order || counted.course().stages.size() > 1) return false;
  const double error = 1 / std::sqrt(*each);
  const double nodes = last_cluster(counted).member_count();
  const double by_chance = 1 + error * (1 + std::sqrt(2 * std::log(nodes)));
  if (counted.evenness().peak_to_mean <= by_chance) return true;
  return holdout != nullptr && holdout->unplanned - holdout->planned < error;
}

}  // namespace skewbench
