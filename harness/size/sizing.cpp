#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/engine/course.h>
#include <skewbench/harness/engine/coverage.h>
#include <skewbench/harness/engine/source_run.h>
#include <skewbench/harness/engine/worst_failure.h>
#include <skewbench/harness/size/bounds.h>

#include <algorithm>

namespace skewbench {
namespace {

/// The fullest node at the result's last step.
EnoughNodes fullest_in(Result result) {
  const std::size_t last = result.steps.size() - 1;
  const Cluster& cluster = result.course().cluster(last);
  const Units units = result.scenario.units;
  EnoughNodes found{.nodes = cluster.member_count(), .utilization = -1};
  for (const NodeLimit& limit : limits_in(units)) {
    result.scenario.units = {.rate = units.rate};
    result.scenario.units.*limit.amount = units.*limit.amount;
    const std::vector<double> used = result.utilization(last);
    const auto most = std::ranges::max_element(used);
    if (*most > found.utilization)
      found = {found.nodes, *most, limit, cluster[most - used.begin()].name};
  }
  return found;
}

bool loses_keys(const Result& result) { return result.steps.back()->loads.unavailable != Load(); }

class SizeSearch {
 public:
  SizeSearch(Study study, const SizeGoal& goal, const Catalogs& catalogs,
             const Resources& resources)
      : study_(std::move(study)),
        catalogs_(catalogs),
        resources_(resources.portion(0)),
        sizing_{.goal = goal} {
    if (study_.cluster) sizing_.nodes_now = study_.cluster->cluster.member_count();
  }

  Sizing run() {
    const Scenario first = first_scenario();
    sizing_.start = first.course->stages[0];
    if (const auto lack = lack_of(sizing_.start, sizing_.goal.survive)) {
      sizing_.answer = *lack;
      return sizing_;
    }
    source_.emplace(*first.source);
    BuiltCourses built;
    const Result probe = count({first}, built,
                               {.hot_keys = true,
                                .diagnosis = true,
                                .partitions = true,
                                .bursts = study_.units.node_rate.has_value()})[0];
    check_probe(probe);

    const Cluster largest = changed(probe.course().cluster(), change::Resize{kMostSizedNodes});
    if (const auto heavy = too_heavy(*source_, probe, largest, sizing_.goal, resources_)) {
      sizing_.answer = *heavy;
    } else if (const auto least = fewest_with_room(probe, largest, sizing_.goal)) {
      search_from(*least);
    } else {
      throw UsageError("even a perfect spread of this load takes more than the limit of {} nodes",
                       with_commas(kMostSizedNodes));
    }
    return sizing_;
  }

 private:
  Sweep sweep_at(std::uint64_t nodes) const {
    Study study = study_;
    if (!sizing_.nodes_now) {
      study.nodes = {nodes};
    } else if (nodes != *sizing_.nodes_now) {
      study.steps = {{std::to_string(nodes), change::Resize{static_cast<std::int64_t>(nodes)}}};
    }
    return expand(std::move(study), catalogs_, resources_.memory);
  }

  /// At a size that every sound study can have, so that a mistake shows before any work.
  Scenario first_scenario() {
    const std::uint64_t copies = study_.copies.empty() ? 1 : study_.copies[0];
    const std::uint64_t nodes =
        sizing_.nodes_now.value_or(std::max({copies, study_.zones, std::uint64_t{2}}));
    const Sweep sweep = sweep_at(nodes);
    sizing_.notes = sweep.notes;
    const Stage& stage = sweep.scenarios[0].course->stages[0];
    if (!study_.cluster || stage.dealing != Dealing::kKeep || stage.strategy->system.deal)
      return sweep.scenarios[0];
    if (!study_.dealings.empty())
      throw UsageError("--assign keep gives new nodes nothing, so their number changes nothing");
    study_.dealings = {Dealing::kSticky};
    sizing_.notes.emplace_back(
        "with other nodes, the partitions are taken to be reassigned as by --assign sticky");
    return sweep_at(nodes).scenarios[0];
  }

  void check_probe(const Result& probe) {
    if (loses_keys(probe)) {
      throw UsageError(
          "some keys have no copy that is up in this cluster, so their load would be left out; "
          "use a file from a time when it was whole");
    }
    std::ranges::copy(probe.totals().notes, std::back_inserter(sizing_.notes));
    if (const std::optional<Burst>& burst = probe.diagnosis->burst) {
      sizing_.notes.push_back(fmt::format(
          "the answer is for the mean load, and this traffic has bursts{}; the main job shows the "
          "worst window",
          burst->key ? fmt::format(": from request {} on, key {} takes {} of {} requests",
                                   with_commas(burst->first_request), in_quotes(*burst->key),
                                   percent(burst->key_share), with_commas(burst->requests))
                     : ""));
    }
    if (probe.scenario.assumes_strategy) {
      sizing_.notes.push_back(fmt::format(
          "the cluster file does not say how keys are placed, so {} is assumed; give --strategy",
          sizing_.start.strategy->name));
    }
    for (const NodeId node : unobserved_nodes(probe)) {
      sizing_.notes.push_back(
          fmt::format("the input says nothing of {}, so its load is left out of the answer",
                      probe.course().cluster()[node].name));
    }
  }

  /// In one scan.
  std::vector<Result> count(const std::vector<Scenario>& scenarios, BuiltCourses& built,
                            const Needs& needs = {}) {
    std::vector<Result> results(scenarios.size());
    std::vector<std::shared_ptr<const BuiltCourse>> courses(scenarios.size());
    parallel_for(scenarios.size(), resources_.threads, [&](std::size_t i, unsigned /*worker*/) {
      courses[i] = build_course(*scenarios[i].course, needs);
    });
    ResultGroup group;
    for (std::size_t i = 0; i < scenarios.size(); ++i) {
      results[i].scenario = scenarios[i];
      built[scenarios[i].course] = courses[i];
      group.push_back(&results[i]);
    }
    count_source(*source_, group, built, needs, resources_);
    return results;
  }

  /// A few sizes from `next` on, without those that the strategy cannot have.
  std::vector<Scenario> next_sizes(NodeId& next) {
    constexpr std::size_t kSizesInScan = 8;
    std::vector<Scenario> sizes;
    double bytes = 0;
    while (next <= kMostSizedNodes && sizes.size() < kSizesInScan &&
           2 * bytes * resources_.threads < room_for_layouts(resources_.memory)) {
      try {
        Scenario scenario = sweep_at(next++).scenarios[0];
        if (sizing_.goal.survive != Survive::kNone)
          possible_failures(*scenario.course->stages.back().cluster, failure_kind());
        bytes += scenario.course->bytes;
        sizes.push_back(std::move(scenario));
        refusal_.reset();
      } catch (const UsageError& refusal) {
        if (!refusal_) refusal_ = {next - 1, refusal.message()};
      }
    }
    return sizes;
  }

  void search_from(NodeId least) {
    for (NodeId next = least; next <= kMostSizedNodes;) {
      const std::vector<Scenario> sizes = next_sizes(next);
      if (sizes.empty()) break;
      BuiltCourses built;
      for (const Result& whole : count(sizes, built)) {
        if (!settles(whole, built.at(whole.scenario.course)->layouts.back())) continue;
        if (auto* const enough = std::get_if<EnoughNodes>(&sizing_.answer)) {
          enough->lower_bound = least;
          std::ranges::copy(sweep_at(enough->nodes).notes, std::back_inserter(sizing_.notes));
        }
        return;
      }
    }
    if (refusal_) {
      throw UsageError("it takes at least {} nodes, which this cluster cannot have: {}",
                       refusal_->first, refusal_->second);
    }
    throw UsageError("no number of nodes up to the limit of {} will do",
                     with_commas(kMostSizedNodes));
  }

  WorstFailure failure_kind() const { return {.is_zone = sizing_.goal.survive == Survive::kZone}; }

  /// The failure that is worst for one limit need not be so for the other.
  std::vector<change::Fail> worst_failures(const Result& whole, const Layout& layout) {
    std::vector<change::Fail> failures;
    if (sizing_.goal.survive == Survive::kNone) return failures;
    const auto add = [&](Measure measure) {
      const Harm harm{measure, measure,
                      whole.totals().writes ? std::nullopt : std::optional(whole.writes())};
      change::Fail worst = worst_failure(*source_, layout, failure_kind(), harm, resources_);
      if (std::ranges::count(failures, worst.name, &change::Fail::name) == 0)
        failures.push_back(std::move(worst));
    };
    for (const NodeLimit& limit : limits_in(study_.units)) add(limit.measure);
    // Statistics have keys that nobody asked for, and those must stay available too.
    if (source_->stats && whole.has(Measure::kKeys)) add(Measure::kKeys);
    return failures;
  }

  /// Whether this size gives the answer.
  bool settles(const Result& whole, const Layout& layout) {
    EnoughNodes fullest = fullest_in(whole);
    if (!sizing_.goal.allows(fullest.utilization) || loses_keys(whole)) return false;
    for (const change::Fail& failure : worst_failures(whole, layout)) {
      Scenario scenario = whole.scenario;
      scenario.course = std::make_shared<const Course>(
          CourseMaker(resources_.memory).extended(whole.course(), std::array{step_of(failure)}));
      BuiltCourses built;
      const Result after = count({scenario}, built)[0];
      if (loses_keys(after)) return is_lost_for_good(failure, fullest.nodes);
      if (const EnoughNodes now = fullest_in(after); now.utilization > fullest.utilization) {
        fullest = now;
        fullest.failure = failure;
      }
    }
    if (!sizing_.goal.allows(fullest.utilization)) return false;
    sizing_.answer = fullest;
    return true;
  }

  /// A master keeps its own replicas however many others join.
  bool is_lost_for_good(const change::Fail& failure, NodeId nodes) {
    if (!sizing_.start.strategy->system.has_followers || nodes < sizing_.nodes_now.value_or(0))
      return false;
    sizing_.answer =
        failure.is_zone
            ? Lacking{"zones", fmt::format("a master in zone {} has no replica in another zone",
                                           in_quotes(failure.name))}
            : Lacking{"copies",
                      fmt::format("{} has no replica to take over", in_quotes(failure.name))};
    return true;
  }

  Study study_;
  const Catalogs& catalogs_;
  Resources resources_;
  Sizing sizing_;
  std::optional<OpenSource> source_;
  /// The size from which on each was refused so far, and why.
  std::optional<std::pair<NodeId, std::string>> refusal_;
};

}  // namespace

Sizing find_size(Study study, const SizeGoal& goal, const Catalogs& catalogs,
                 const Resources& resources) {
  return SizeSearch(std::move(study), goal, catalogs, resources).run();
}

}  // namespace skewbench
