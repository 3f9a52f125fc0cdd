#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/engine/counting/worst_failure.h>
#include <skewbench/harness/engine/course.h>
#include <skewbench/harness/engine/coverage.h>
#include <skewbench/harness/engine/source_run.h>
#include <skewbench/harness/size/bounds.h>
#include <skewbench/harness/size/rushes.h>
#include <skewbench/strategies/mitigations/capacities.h>

#include <algorithm>
#include <deque>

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

/// Traffic that the nodes must take: the whole run, or a rush in it.
struct Strain {
  OpenSource source;
  Result probe;
  std::optional<Rush> rush;
};

class SizeSearch {
 public:
  SizeSearch(Study study, const SizeGoal& goal, const Catalogs& catalogs,
             const Resources& resources)
      : study_(std::move(study)),
        catalogs_(catalogs),
        resources_(resources.portion(0)),
        sizing_{.goal = goal} {
    if (study_.cluster) sizing_.nodes_now = study_.cluster->cluster.member_count();
    study_.keeps_order = study_.units.node_rate.has_value();
  }

  Sizing run() {
    const Scenario first = first_scenario();
    sizing_.start = first.course->stages[0];
    if (const auto lack = lack_of(sizing_.start, sizing_.goal.survive)) {
      sizing_.answer = *lack;
      return sizing_;
    }
    largest_ = changed(first.course->cluster(), change::Resize{kMostSizedNodes});
    const Strain& whole = add_strain(OpenSource(*first.source), first, std::nullopt);
    check_probe(whole.probe);
    if (is_out_of_reach(strains_.front())) return sizing_;
    rushes_ = RushFinder::of(whole.source, whole.probe, resources_, sizing_.notes);
    search();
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

  /// The first small size that the study can have, so that a mistake shows before any work.
  std::uint64_t first_size() const {
    constexpr std::uint64_t kSizesToTry = 64;
    if (sizing_.nodes_now) return *sizing_.nodes_now;
    const std::uint64_t copies = study_.copies.empty() ? 1 : study_.copies[0];
    const std::uint64_t usual = std::max({copies, study_.zones, std::uint64_t{2}});
    for (std::uint64_t more = 0; more <= kSizesToTry; ++more) {
      const std::uint64_t nodes = more < kSizesToTry ? usual + more : 1;
      if (unless_refused([&] { return sweep_at(nodes); })) return nodes;
    }
    return usual;
  }

  Scenario first_scenario() {
    const std::uint64_t nodes = first_size();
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
    if (probe.scenario.source->generator) {
      sizing_.notes.emplace_back(
          "the traffic is generated: another --seed puts its keys elsewhere, which can change the "
          "answer; give --trace or --stats for your own");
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

  /// The newest comes first, as the likeliest to rule out a size.
  Strain& add_strain(OpenSource source, const Scenario& scenario, std::optional<Rush> rush) {
    BuiltCourses built;
    Result probe =
        count_courses(source, scenario, {&scenario.course, 1}, built,
                      {.hot_keys = true, .diagnosis = true, .partitions = true}, resources_)[0];
    return strains_.emplace_front(Strain{std::move(source), std::move(probe), rush});
  }

  /// Those with all nodes up, and after each failure that must be survived.
  std::vector<Rush> find_rushes(const Course& course, const Layout& layout) {
    constexpr std::size_t kLayoutsInScan = 8;
    constexpr double kMostLookups = 1e9;
    constexpr double kLookupsToBuildNode = 2000;
    const NodeId nodes = routing::serving_count(layout.cluster());
    std::vector<change::Fail> failures;
    if (sizing_.goal.survive != Survive::kNone)
      failures = possible_failures(layout.cluster(), failure_kind());
    const double lookups =
        static_cast<double>(strains_.back().probe.totals().requests) + kLookupsToBuildNode * nodes;
    skips_failures_ = failures.size() > kLayoutsInScan &&
                      lookups * static_cast<double>(failures.size()) > kMostLookups;
    if (skips_failures_) failures.clear();

    std::vector<Rush> rushes;
    std::vector<Layout> layouts{layout};
    const auto scan = [&] {
      std::ranges::copy(rushes_->worst_on(layouts, nodes), std::back_inserter(rushes));
      layouts.clear();
    };
    for (const change::Fail& failure : failures) {
      if (layouts.size() == kLayoutsInScan) scan();
      layouts.emplace_back(course_through(course, failure).stages.back(), &layout);
    }
    scan();
    return rushes;
  }

  /// False if it is known already.
  bool add_rush(const Rush& rush) {
    const auto is_same = [&](const Strain& any) {
      return any.rush && any.rush->interval == rush.interval;
    };
    if (std::ranges::any_of(strains_, is_same)) return false;
    const Result& whole = strains_.back().probe;
    Scenario scenario = whole.scenario;
    scenario.units = {.rate = *whole.rate() * rush.pace, .node_rate = scenario.units.node_rate};
    add_strain(rushes_->traffic_of(rush), scenario, rush);
    return true;
  }

  /// Answers if something in the strain is too heavy, and otherwise raises the lower bound.
  bool is_out_of_reach(Strain& strain, const Layout* grown = nullptr) {
    if (const auto heavy =
            too_heavy(strain.source, strain.probe, *largest_, sizing_.goal, resources_, grown)) {
      sizing_.answer = *heavy;
      sizing_.rush = strain.rush;
      return true;
    }
    const std::optional<NodeId> least = fewest_with_room(strain.probe, *largest_, sizing_.goal);
    if (!least) {
      throw UsageError("even a perfect spread of this load{} takes more than the limit of {} nodes",
                       strain.rush ? ", in its worst burst," : "", with_commas(kMostSizedNodes));
    }
    least_ = std::max(least_, *least);
    return false;
  }

  /// A key that needs one of the file's large nodes may be on none, and never get to one.
  bool cannot_grow_into_goal(const Layout& layout) {
    const Stage& stage = layout.stage();
    return sizing_.nodes_now && stage.cluster->member_count() >= *sizing_.nodes_now &&
           stage.dealt_partitions() == 0 && guarantees_of(stage.strategy).minimal_on_add &&
           std::ranges::any_of(strains_,
                               [&](Strain& strain) { return is_out_of_reach(strain, &layout); });
  }

  /// A few sizes from `next` on, without those that the strategy cannot have.
  std::vector<std::shared_ptr<const Course>> next_sizes(NodeId& next) {
    constexpr std::size_t kSizesInScan = 8;
    std::vector<std::shared_ptr<const Course>> sizes;
    double bytes = 0;
    while (next <= kMostSizedNodes && sizes.size() < kSizesInScan &&
           2 * bytes * resources_.threads < room_for_layouts(resources_.memory)) {
      try {
        const auto course = sweep_at(next++).scenarios[0].course;
        if (sizing_.goal.survive != Survive::kNone)
          possible_failures(*course->stages.back().cluster, failure_kind());
        bytes += course->bytes;
        sizes.push_back(course);
        refusal_.reset();
      } catch (const UsageError& refusal) {
        if (!refusal_) refusal_ = {next - 1, refusal.message()};
      }
    }
    return sizes;
  }

  void search() {
    Strain& whole = strains_.back();
    for (NodeId next = least_; next <= kMostSizedNodes; next = std::max(next, least_)) {
      const auto sizes = next_sizes(next);
      if (sizes.empty()) break;
      BuiltCourses built;
      for (const Result& mean :
           count_courses(whole.source, whole.probe.scenario, sizes, built, {}, resources_)) {
        if (settles(mean, built)) return;
      }
      if (cannot_grow_into_goal(built.at(sizes.back())->layouts.back())) return;
    }
    if (refusal_) {
      throw UsageError("it takes at least {} nodes, which this cluster cannot have: {}",
                       refusal_->first, refusal_->second);
    }
    throw UsageError("no number of nodes up to the limit of {} will do",
                     with_commas(kMostSizedNodes));
  }

  WorstFailure failure_kind() const { return {.is_zone = sizing_.goal.survive == Survive::kZone}; }

  Course course_through(const Course& course, const change::Fail& failure) const {
    return CourseMaker(resources_.memory).extended(course, std::array{step_of(failure)});
  }

  /// The failure that is worst for one limit need not be so for the other.
  std::vector<change::Fail> worst_failures(OpenSource& source, const Result& whole,
                                           const Layout& layout) {
    std::vector<change::Fail> failures;
    if (sizing_.goal.survive == Survive::kNone) return failures;
    const auto add = [&](Measure measure) {
      const Harm harm{measure, measure,
                      whole.totals().writes ? std::nullopt : std::optional(whole.writes())};
      change::Fail worst = worst_failure(source, layout, failure_kind(), harm, resources_);
      if (std::ranges::count(failures, worst.name, &change::Fail::name) == 0)
        failures.push_back(std::move(worst));
    };
    for (const NodeLimit& limit : limits_in(whole.scenario.units)) add(limit.measure);
    // Statistics have keys that nobody asked for, and those must stay available too.
    if (source.stats && whole.has(Measure::kKeys)) add(Measure::kKeys);
    return failures;
  }

  /// The fullest node through every failure; nothing if that is too full, or keys are lost.
  std::optional<EnoughNodes> if_enough(OpenSource& source, const Result& whole,
                                       BuiltCourses built) {
    EnoughNodes fullest = fullest_in(whole);
    if (!sizing_.goal.allows(fullest.utilization) || loses_keys(whole)) return std::nullopt;
    const Layout& layout = built.at(whole.scenario.course)->layouts.back();
    for (const change::Fail& failure : worst_failures(source, whole, layout)) {
      const auto course = std::make_shared<const Course>(course_through(whole.course(), failure));
      const Result after =
          count_courses(source, whole.scenario, {&course, 1}, built, {}, resources_)[0];
      if (loses_keys(after)) {
        answer_if_lost_for_good(failure, fullest.nodes);
        return std::nullopt;
      }
      if (const EnoughNodes now = fullest_in(after); now.utilization > fullest.utilization) {
        fullest = now;
        fullest.failure = failure;
      }
    }
    return sizing_.goal.allows(fullest.utilization) ? std::optional(fullest) : std::nullopt;
  }

  /// Whether this size gives the answer. Only one that takes all the known strains is searched for
  /// a further rush, since that means going through every request.
  bool settles(const Result& mean, BuiltCourses& built) {
    const auto& course = mean.scenario.course;
    EnoughNodes fullest{.utilization = -1};
    const auto takes = [&](Strain& strain) {
      const Result counted = strain.rush ? count_courses(strain.source, strain.probe.scenario,
                                                         {&course, 1}, built, {}, resources_)[0]
                                         : mean;
      const std::optional<EnoughNodes> found = if_enough(strain.source, counted, built);
      if (found && found->utilization > fullest.utilization) {
        fullest = *found;
        sizing_.rush = strain.rush;
      }
      return found.has_value();
    };
    if (!std::ranges::all_of(strains_, takes))
      return std::holds_alternative<Lacking>(sizing_.answer);
    if (sizing_.nodes_for_mean == 0) sizing_.nodes_for_mean = fullest.nodes;
    const Layout& layout = built.at(course)->layouts.back();
    for (const Rush& rush : rushes_ ? find_rushes(*course, layout) : std::vector<Rush>()) {
      if (!add_rush(rush)) continue;
      if (is_out_of_reach(strains_.front())) return true;
      if (!takes(strains_.front())) return false;
    }
    if (skips_failures_) {
      sizing_.notes.emplace_back(
          "with so many nodes and requests, the worst burst was chosen with all nodes up; another "
          "may be worse after a failure");
    }
    fullest.lower_bound = least_;
    sizing_.answer = fullest;
    std::ranges::copy(sweep_at(fullest.nodes).notes, std::back_inserter(sizing_.notes));
    return true;
  }

  /// A master keeps its own replicas however many others join.
  void answer_if_lost_for_good(const change::Fail& failure, NodeId nodes) {
    if (!sizing_.start.strategy->system.has_followers || nodes < sizing_.nodes_now.value_or(0))
      return;
    sizing_.answer =
        failure.is_zone
            ? Lacking{"zones", fmt::format("a master in zone {} has no replica in another zone",
                                           in_quotes(failure.name))}
            : Lacking{"copies",
                      fmt::format("{} has no replica to take over", in_quotes(failure.name))};
  }

  Study study_;
  const Catalogs& catalogs_;
  Resources resources_;
  Sizing sizing_;
  std::optional<Cluster> largest_;
  std::deque<Strain> strains_;  // The whole run is the last.
  std::unique_ptr<RushFinder> rushes_;
  bool skips_failures_ = false;  // In the latest search for rushes.
  NodeId least_ = 1;             // With fewer, even a perfect spread of some strain is too much.
  /// The size from which on each was refused so far, and why.
  std::optional<std::pair<NodeId, std::string>> refusal_;
};

}  // namespace

Sizing find_size(Study study, const SizeGoal& goal, const Catalogs& catalogs,
                 const Resources& resources) {
  return SizeSearch(std::move(study), goal, catalogs, resources).run();
}

}  // namespace skewbench
