#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/findings/words.h>
#include <skewbench/harness/plan/cure_report.h>
#include <skewbench/harness/report/grid.h>
#include <skewbench/model/dealing.h>
#include <skewbench/strategies/systems/slots.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

namespace skewbench {
namespace {

constexpr std::size_t kRoutesShown = 12;
constexpr std::size_t kItemsShown = 5;

std::string first_few(std::vector<std::string> items, std::string_view separator) {
  const std::size_t count = items.size();
  if (count <= kItemsShown) return joined(items, separator);
  items.resize(kItemsShown);
  return fmt::format("{} and {} more", joined(items, separator), with_commas(count - kItemsShown));
}

std::string small_sample_remark(double each) {
  return fmt::format("The input has only {} a node, so chance shifts each load by about {}",
                     findings::counted(each, "request"),
                     percent(1 / std::sqrt(std::max(each, 1.0))));
}

class CureWording {
 public:
  CureWording(const Cure& cure, const Result& counted)
      : cure_(cure),
        plan_(cure.plan),
        counted_(counted),
        stage_(counted.course().stages[0]),
        words_(stage_.strategy->system) {}

  std::string size(std::uint64_t amount) const {
    if (plan_.unit == SizeUnit::kPartitions) return findings::counted(amount, words_.partition);
    if (plan_.unit == SizeUnit::kBytes) {
      return readable_bytes(counted_.scaled({.stored_bytes = amount}, Measure::kStored));
    }
    return findings::counted(counted_.scaled({.keys = amount}, Measure::kKeys), "key");
  }

  std::string headline() const {
    const std::string_view noun = info_of(counted_.by).noun;
    if (plan_.moves.empty()) {
      return fmt::format("No move {}: the busiest {}, {}, has {:.3f}x its share of the {}.",
                         plan_.obstacle == Obstacle::kNone ? "is needed" : "is planned",
                         words_.node, short_name(cure_.planned.busiest), cure_.planned.peak, noun);
    }
    const auto leaders =
        static_cast<std::size_t>(std::ranges::count(plan_.moves, Move::Kind::kLeader, &Move::kind));
    const std::size_t copies = plan_.moves.size() - leaders - parked();
    std::vector<std::string> deeds;
    if (copies > 0) {
      deeds.push_back(fmt::format(
          "moves {} ({}{} of all)", findings::counted(copies, moved_noun()),
          plan_.unit == SizeUnit::kPartitions ? "" : size(plan_.moved_size) + ", ",
          percent(static_cast<double>(plan_.moved_size) / static_cast<double>(plan_.total_size))));
    }
    if (leaders > 0) deeds.push_back("changes " + findings::counted(leaders, "leader"));
    return fmt::format(
        "The plan {}. It takes the busiest {} from {:.3f}x its share of the {} ({}) to {:.3f}x{}.",
        joined(deeds, " and "), words_.node, cure_.now.peak, noun,
        findings::node_called(short_name(cure_.now.busiest), words_), cure_.planned.peak,
        counted_.course().stages.size() > 1 ? " its share after the resize" : "");
  }

  std::string obstacle() const {
    const double reachable = std::max(cure_.goal.target, plan_.floor);
    switch (plan_.obstacle) {
      case Obstacle::kNone:
        return "";
      case Obstacle::kFloor:
        return floor();
      case Obstacle::kMaxMoves:
        return floor() +
               fmt::format("--max-moves {} stands in the way of {:.4g}: more moves would reach it.",
                           *cure_.goal.max_moves, plan_.limit_with_more_moves) +
               (plan_.limit_with_more_moves > reachable
                    ? fmt::format(" Even then no way to {:.4g} was found.", reachable)
                    : "");
      case Obstacle::kStored:
        return floor() + fmt::format(
                             "--stored-target {} stands in the way of {:.4g}: with more room for "
                             "data{} it would be reached.",
                             cure_.goal.stored_target, reachable,
                             cure_.goal.max_moves ? ", and enough moves," : "");
      case Obstacle::kNoOrder:
        return floor() + fmt::format(
                             "To reach {:.4g}, full {}s would have to trade {}s, and no order was "
                             "found that overfills none. Raise --stored-target, or add a {}.",
                             reachable, words_.node, words_.partition, words_.node);
      case Obstacle::kCoarse:
        return floor() + fmt::format(
                             "The search found no way to reach {:.4g} with {}s this large, and "
                             "this is the closest that it came.",
                             reachable, words_.partition);
    }
    return "";
  }

  std::string bound() const {
    if (plan_.moved_size == 0) return "";
    if (plan_.lower_bound == plan_.moved_size) {
      return fmt::format("The lower bound is {}, so no plan does as well by moving less.",
                         size(plan_.lower_bound));
    }
    if (plan_.lower_bound < plan_.moved_size / 2 || plan_.lower_bound == 0) {
      return fmt::format(
          "The lower bound is {}, too low to tell how close this plan is to the least possible.",
          size(plan_.lower_bound));
    }
    return fmt::format(
        "The lower bound is {}, so this plan moves at most {} more than the least possible.",
        size(plan_.lower_bound),
        percent(static_cast<double>(plan_.moved_size) / static_cast<double>(plan_.lower_bound) -
                1));
  }

  std::string storage() const {
    if (plan_.unit == SizeUnit::kPartitions) {
      return fmt::format("The input has neither sizes nor keys, so each {} counts as one.",
                         words_.partition);
    }
    const bool has_bytes = plan_.unit == SizeUnit::kBytes;
    std::string text =
        fmt::format("{}Afterwards the fullest {} has {:.3f}x its share of the {}.",
                    has_bytes ? "" : "Without sizes, each key counts as one unit. ", words_.node,
                    cure_.planned.stored_peak, has_bytes ? "stored bytes" : "keys");
    if (plan_.stored_limit > cure_.goal.stored_target) {
      text +=
          fmt::format(" No way was found to meet --stored-target {}.", cure_.goal.stored_target);
    } else if (cure_.planned.stored_peak > cure_.goal.stored_target * (1 + 1e-9)) {
      text += fmt::format(" One that is above --stored-target {} gets no fuller.",
                          cure_.goal.stored_target);
    }
    return text;
  }

  std::string on_the_way() const {
    if (const std::size_t twice = parked(); twice > 0) {
      return fmt::format(
          "Full {}s must trade. So that none is overfilled, {} twice, through a third {}; the "
          "data moved includes that.",
          words_.node, findings::counted(twice, moved_noun()) + (twice == 1 ? " moves" : " move"),
          words_.node);
    }
    if (cure_.moving != Moving::kAtOnce || plan_.moved_size == 0) return "";
    std::vector<double> held(cure_.nodes.size());
    for (PartitionId partition = 0; partition < cure_.before.size(); ++partition) {
      const auto size =
          static_cast<double>(size_in(plan_.unit, counted_.start->partitions[partition]));
      for (const NodeId node : cure_.before[partition]) held[node] += size;
      for (const NodeId node : plan_.after[partition]) {
        if (std::ranges::count(cure_.before[partition], node) == 0) held[node] += size;
      }
    }
    const auto fullest = std::ranges::max_element(held);
    return fmt::format(
        "Kafka copies them all at once, and deletes afterwards, so {} {} needs room for {}.",
        words_.node, short_name(cure_.nodes[static_cast<NodeId>(fullest - held.begin())].name),
        size(static_cast<std::uint64_t>(*fullest)));
  }

  std::string emptied() const {
    const auto before = ranges_by_node(cure_.before, cure_.nodes.size());
    const auto after = ranges_by_node(plan_.after, cure_.nodes.size());
    std::vector<std::string> names;
    for (NodeId node = 0; node < cure_.nodes.size(); ++node) {
      if (before[node].empty() || !after[node].empty()) continue;
      names.push_back(short_name(cure_.nodes[node].name) +
                      (cure_.nodes[node].health == Health::kDown ? " (down)" : ""));
    }
    return names.empty() ? "" : fmt::format("It empties {}.", first_few(names, ", "));
  }

  std::string zones() const {
    std::set<std::string_view> left;
    for (NodeId node = 0; node < cure_.nodes.size(); ++node) {
      if (cure_.nodes.serves(node)) left.insert(cure_.nodes[node].zone);
    }
    if (left.size() >= std::min(cure_.before.width, cure_.nodes.zones().size())) return "";
    return fmt::format("Afterwards only {} left for {} copies, so copies share a zone.",
                       findings::counted(left.size(), "zone") + (left.size() == 1 ? " is" : " are"),
                       cure_.before.width);
  }

  std::string sharing() const {
    if (!stage_.spreads_reads() || !info_of(counted_.by).is_traffic) return "";
    if (words_.has_followers) {
      return "A master and its replicas get their slots together, so the target compares the "
             "busiest node of each shard with those of the others.";
    }
    if (cure_.planned.mean < 1.001) return "";
    return fmt::format(
        "Requests reach several copies, so an even load is {:.3f}x and the target is a multiple of "
        "that.",
        cure_.planned.mean);
  }

  std::string looser(const Appraisal& appraisal) const {
    if (!appraisal.looser) return "";
    return fmt::format("A looser --target {} would move {}, which is {} less.",
                       appraisal.looser_target, size(appraisal.looser->moved_size),
                       percent(1 - static_cast<double>(appraisal.looser->moved_size) /
                                       static_cast<double>(plan_.moved_size)));
  }

  std::string stock(const Prospect& stock) const {
    std::string tool = fmt::format("Dealing by --assign {}",
                                   kDealingNames[static_cast<std::size_t>(stage_.dealing)]);
    if (cure_.moving == Moving::kAtOnce)
      tool =
          "Dealing all partitions round again, much as kafka-reassign-partitions --generate does,";
    if (is_redis_cluster(*stage_.strategy.info))
      tool = "redis-cli --cluster rebalance, which counts slots,";
    return fmt::format("{} would move {} and leave the peak at {:.3f}x.", tool,
                       stock.moves == 0 ? "nothing" : size(stock.moved_size), stock.peak);
  }

 private:
  std::string_view moved_noun() const {
    return cure_.before.width > 1 ? "replica" : words_.partition;
  }
  std::size_t parked() const { return plan_.moves.size() - cure_.planned.moves; }

  std::string floor() const {
    if (plan_.floor <= cure_.goal.target) return "";
    const auto& top_keys = counted_.start->top_keys;
    const bool has_key = plan_.hottest < top_keys.size() && top_keys[plan_.hottest];
    return fmt::format(
        "No moves can reach --target {}: {} {}{} alone puts a {} at {:.3f}x, which is the floor.{}",
        cure_.goal.target, words_.partition, plan_.hottest,
        has_key ? fmt::format(", whose busiest key is {},", short_name(*top_keys[plan_.hottest]))
                : "",
        words_.node, plan_.floor * cure_.planned.mean,
        plan_.obstacle == Obstacle::kFloor ? "" : " ");
  }

  const Cure& cure_;
  const MovePlan& plan_;
  const Result& counted_;
  const Stage& stage_;
  const SystemRules& words_;
};

std::string holdout_remark(const Holdout& holdout) {
  return fmt::format(
      "Planned on the earlier {} of the trace alone, the peak on the later part is {:.3f}x, "
      "against {:.3f}x without moves.",
      percent(1 - holdout.later_share), holdout.planned, holdout.unplanned);
}

std::string around_table(const Remarks& remarks, const std::string& table) {
  std::string text = wrapped(remarks[0]) + "\n";
  if (!table.empty()) text += table + "\n";
  for (const std::string& remark : std::span(remarks).subspan(1)) text += wrapped(remark, "- ");
  return text;
}

/// Whether every weight is the same multiple of the size that its node had.
bool keeps_proportions(const Cluster& tuned) {
  std::set<double> multiples;
  for (const Node& node : tuned.nodes()) {
    if (node.weight > 0) multiples.insert(node.weight / node.size());
  }
  return multiples.size() == 1;
}

}  // namespace

Remarks remarks_on(const Cure& cure, const Appraisal& appraisal, const Result& counted) {
  const CureWording wording(cure, counted);
  Remarks remarks{wording.headline(),        wording.obstacle(),
                  wording.sharing(),         wording.emptied(),
                  wording.zones(),           wording.bound(),
                  wording.looser(appraisal), wording.stock(appraisal.stock),
                  wording.storage(),         wording.on_the_way()};
  if (const auto& holdout = appraisal.holdout; holdout && !cure.plan.moves.empty()) {
    const bool is_no_gain =
        holdout->planned >= holdout->unplanned && counted.course().stages.size() == 1;
    remarks.push_back(holdout_remark(*holdout) +
                      (is_no_gain ? " The load shifts, so these moves may not help." : ""));
  }
  if (counted.scenario.source->stats && !counted.scenario.by && !info_of(counted.by).is_traffic) {
    remarks.emplace_back(
        "These statistics hold no traffic, so this says nothing of how busy the nodes are.");
  }
  if (const auto each = scant_requests(counted)) {
    remarks.push_back(small_sample_remark(*each) +
                      ". Several thousand a node, spread over time, give a better plan.");
  }
  std::erase(remarks, "");
  return remarks;
}

Remarks remarks_on(const TunedWeights& tuned, double target, const Result& counted) {
  const std::string_view noun = info_of(counted.by).noun;
  if (tuned.moved_key_share == 0) {
    return {fmt::format("No weight {}: the busiest node has {:.3f}x its share of the {}.",
                        tuned.peak <= target ? "needs to change" : "was found that helps",
                        tuned.peak, noun)};
  }
  Remarks remarks{fmt::format("These weights take the busiest node from {:.3f}x its share of the "
                              "{} to {:.3f}x, and move {} of the keys.",
                              tuned.peak_before, noun, tuned.peak, percent(tuned.moved_key_share)),
                  keeps_proportions(tuned.cluster)
                      ? "They keep the nodes' proportions, and are not fitted to today's hot keys."
                      : "They fit today's hot keys. Once other keys are hot, tuned weights are "
                        "worse than equal ones."};
  if (tuned.floor > target) {
    remarks.push_back(fmt::format(
        "No weights can reach --target {}: the busiest key alone puts a node at {:.3f}x.", target,
        tuned.floor));
  } else if (tuned.peak > target) {
    remarks.push_back(fmt::format(
        "The search did not reach --target {}: a weight changes how many keys a node has, "
        "and cannot pick the hot ones.",
        target));
  }
  if (const auto each = scant_requests(counted))
    remarks.push_back(small_sample_remark(*each) + ".");
  return remarks;
}

Remarks remarks_on_declining(const Result& counted, const Holdout* holdout) {
  Remarks remarks{"No plan is made: the sample is too small to beat doing nothing.",
                  fmt::format("{}, and the peak is {:.3f}x.",
                              small_sample_remark(scant_requests(counted).value_or(0)),
                              counted.evenness().peak_load)};
  if (holdout != nullptr) remarks.push_back(holdout_remark(*holdout));
  remarks.emplace_back("Capture several thousand requests a node, spread over time.");
  return remarks;
}

std::string cure_report(const Cure& cure, const Result& counted, const Remarks& remarks) {
  struct Route {
    Move first;
    Load load;
    std::uint64_t size = 0;
    std::vector<std::string> partitions;
  };
  std::map<std::tuple<NodeId, NodeId, Move::Kind>, Route> by_ends;
  for (const Move& move : cure.plan.moves) {
    Route& route = by_ends.try_emplace({move.from, move.to, move.kind}, Route{move}).first->second;
    const Load& load = counted.start->partitions[move.partition];
    if (move.kind == Move::Kind::kReplica) route.size += size_in(cure.plan.unit, load);
    route.load += load;
    route.partitions.push_back(std::to_string(move.partition));
  }
  std::vector<Route> routes;
  routes.reserve(by_ends.size());
  for (auto& [ends, route] : by_ends) routes.push_back(std::move(route));
  std::ranges::sort(routes, std::greater(), [&](const Route& route) {
    return std::tuple(amount_of(route.load, counted.by), route.first.partition, route.first.from,
                      route.first.kind);
  });

  const CureWording wording(cure, counted);
  Grid grid("llrrl");
  grid.add({"from", "to", std::string(info_of(counted.by).name), "data",
            fmt::format("{}s", counted.course().stages[0].strategy->system.partition)});
  for (Route& route : std::span(routes).first(std::min(routes.size(), kRoutesShown))) {
    grid.add({short_name(cure.nodes[route.first.from].name),
              short_name(cure.nodes[route.first.to].name),
              percent(counted.share_of(route.load, counted.by)),
              route.first.kind == Move::Kind::kLeader ? "leader only" : wording.size(route.size),
              first_few(route.partitions, " ")});
  }
  if (routes.size() > kRoutesShown) {
    grid.add_line(fmt::format("and {} more; --format csv lists every move",
                              with_commas(routes.size() - kRoutesShown)));
  }
  return around_table(remarks, routes.empty() ? "" : grid.text("  "));
}

std::string weights_report(const TunedWeights& tuned, const Remarks& remarks) {
  Grid grid("lr");
  grid.add({"node", "weight"});
  for (const Node& node : tuned.cluster.members())
    grid.add({short_name(node.name), fmt::format("{}", node.weight)});
  return around_table(remarks, grid.text("  "));
}

}  // namespace skewbench
