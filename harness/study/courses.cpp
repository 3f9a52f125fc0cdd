#include <skewbench/core/numbers.h>
#include <skewbench/harness/engine/counting/worst_failure.h>
#include <skewbench/harness/engine/course.h>
#include <skewbench/harness/study/courses.h>
#include <skewbench/workloads/stats/stats.h>

#include <algorithm>

namespace skewbench {
namespace {

using CoursePtr = std::shared_ptr<const Course>;

bool takes_hash(const StrategyChoice& strategy) { return strategy->pinned_hash == nullptr; }

/// Whether the hash chosen before `steps` reaches any stage: it lasts until a step chooses another.
bool uses_first_hash(const StrategyChoice& first, std::span<const Step> steps) {
  bool uses = takes_hash(first);
  for (const Step& step : steps) {
    if (step.as<HashChoice>()) break;
    uses |= step.as<StrategyChoice>() && takes_hash(*step.as<StrategyChoice>());
  }
  return uses;
}

bool has_tokens(const Cluster& cluster) {
  return std::ranges::any_of(cluster.nodes(),
                             [](const Node& node) { return !node.tokens.empty(); });
}

/// Each of `stages` with each of `values`; or as they are, if there are none.
template <class Value, class Member>
void vary(std::vector<Stage>& stages, const std::vector<Value>& values, Member Stage::* member) {
  if (values.empty()) return;
  std::vector<Stage> varied;
  for (Stage stage : stages) {
    for (const Value& value : values) {
      stage.*member = value;
      varied.push_back(stage);
    }
  }
  stages = std::move(varied);
}

void check_stats_fit(const PartitionStats& stats, const Stage& stage) {
  const SystemRules& system = stage.strategy->system;
  const PartitionId partitions = stage.dealt_partitions();
  if (stats.are_slots && system.partitions == 0) {
    throw UsageError("--stats has load by slot, and {} has no slots", stage.strategy->name);
  }
  if (partitions == 0) {
    throw UsageError(
        "--stats has load by partition; say where those are, with --cluster FILE or --partitions "
        "N");
  }
  if (stats.loads.size() > partitions) {
    throw UsageError("--stats has {0} {1}, but the cluster's {0}s run from 0 to {2}",
                     system.partition, stats.loads.size() - 1, partitions - 1);
  }
}

class Arranger {
 public:
  Arranger(const Study& study, std::uint64_t memory, std::vector<std::string>& notes)
      : study_(study), notes_(notes), maker_(memory) {
    if (study.cluster) maker_.claim_clusters(study.cluster->cluster.size(), study.steps);
    for (const std::uint64_t nodes : study.nodes) maker_.claim_clusters(nodes, study.steps);
    if (study.cluster) clusters_.push_back(std::make_shared<const Cluster>(study.cluster->cluster));
    for (const std::uint64_t nodes : study.nodes) {
      if (study.zones > nodes)
        throw UsageError("--zones {}: there are only {} nodes", study.zones, nodes);
      clusters_.push_back(std::make_shared<const Cluster>(Cluster::uniform(nodes, study.zones)));
    }
    for (const auto& candidate : study.mitigations) {
      mitigations_.push_back(
          {std::make_shared<const MitigationStack>(candidate.choice), candidate.is_optional});
    }
  }

  void add(const Candidate<StrategyChoice>& strategy) {
    if (strategy.is_optional && strategy.choice->needs_tokens && !has_tokens(*clusters_[0])) return;
    for (const Stage& start : starts_of(strategy.choice)) {
      const CoursePtr course = unless_refused(strategy.is_optional, strategy.choice->name,
                                              [&] { return course_from(start); });
      if (!course) continue;
      for (const auto& mitigation : mitigations_) {
        const std::string spec = mitigation.choice->short_spec();
        const CoursePtr own = unless_refused(mitigation.is_optional, spec, [&] {
          if (mitigation.is_optional) return course_for(*mitigation.choice, start, course);
          return in_context("--mitigation " + spec,
                            [&] { return course_for(*mitigation.choice, start, course); });
        });
        if (own) arrangements_.push_back({own, course, mitigation.choice});
      }
    }
  }

  std::vector<Arrangement> take() { return std::move(arrangements_); }

 private:
  std::vector<Stage> starts_of(const StrategyChoice& strategy) const {
    Stage start{.strategy = strategy,
                .hash = study_.hashes[0],
                .encoding = study_.encoding,
                .reads = strategy->system.reads};
    // A dump says how its own system stands, and only lends its nodes to another.
    const ClusterFile* const file = study_.cluster ? &*study_.cluster : nullptr;
    if (file != nullptr && split(file->implied_strategy, ':')[0] == strategy->name) {
      start.copies = file->copies.value_or(1);
      if (!file->copies) check_copies_are_given();
      if (strategy->system.partitions == 0) start.partitions = dumped_partitions(file->cluster);
      if (start.partitions > 0) start.dealing = Dealing::kKeep;
    }
    std::vector<Stage> starts{start};
    if (uses_first_hash(strategy, study_.steps)) vary(starts, study_.hashes, &Stage::hash);
    vary(starts, clusters_, &Stage::cluster);
    vary(starts, study_.partitions, &Stage::partitions);
    vary(starts, study_.dealings, &Stage::dealing);
    vary(starts, study_.copies, &Stage::copies);
    vary(starts, study_.reads, &Stage::reads);
    return starts;
  }

  void check_copies_are_given() const {
    const auto has_copies = [](const auto& mitigation) {
      return mitigation.choice.traits().copies > 0;
    };
    if (!study_.copies.empty() || study_.may_guess_copies ||
        std::ranges::all_of(study_.mitigations, has_copies))
      return;
    throw UsageError(
        "the cluster file does not say how many copies each key has, and a guess would name the "
        "wrong "
        "node; add --copies with the replication factor");
  }

  template <class Make>
  CoursePtr unless_refused(bool is_optional, std::string_view name, const Make& make) {
    try {
      return make();
    } catch (const UsageError& refusal) {
      if (!is_optional) throw;
      notes_.push_back(fmt::format("{} is left out: {}", name, refusal.message()));
      return nullptr;
    }
  }

  CoursePtr course_from(const Stage& start) {
    Course course = maker_.make(start, {});
    if (const auto& stats = study_.sources[0].stats) check_stats_fit(*stats, start);
    if (!study_.steps_are_optional || !start.strategy->needs_tokens) {
      const CoursePtr whole = unless_refused(study_.steps_are_optional, "the default step", [&] {
        return std::make_shared<const Course>(maker_.extended(course, study_.steps));
      });
      if (whole && !whole->pending.empty()) {
        const Step& step = whole->pending[0];
        in_context("--resize " + step.text, [&] {
          possible_failures(*whole->stages.back().cluster, *step.as<WorstFailure>());
        });
      }
      if (whole) return whole;
    }
    return std::make_shared<const Course>(std::move(course));
  }

  CoursePtr course_for(const MitigationStack& stack, const Stage& start, CoursePtr course) {
    if (const std::uint32_t copies = stack.traits().copies; copies > 0) {
      if (!study_.copies.empty() && start.copies > 1 && start.copies != copies) {
        throw UsageError("it has {} copies, and --copies says {}; give the same", copies,
                         start.copies);
      }
      CoursePtr& known = with_copies_[{course, copies}];
      if (!known) known = course_from(with_read_copies(start, copies));
      course = known;
    }
    check_mitigations_on(stack, *course);
    return course;
  }

  const Study& study_;
  std::vector<std::string>& notes_;
  CourseMaker maker_;
  std::vector<std::shared_ptr<const Cluster>> clusters_;
  std::vector<Candidate<std::shared_ptr<const MitigationStack>>> mitigations_;
  std::map<std::pair<CoursePtr, std::uint32_t>, CoursePtr> with_copies_;
  std::vector<Arrangement> arrangements_;
};

/// A setting that reaches no stage is refused, or noted where a script may well give it to every
/// run.
void check_settings_are_used(const Study& study, std::span<const Arrangement> arrangements,
                             std::vector<std::string>& notes) {
  const auto any_stage = [&](const auto& is_so) {
    return std::ranges::any_of(arrangements, [&](const Arrangement& any) {
      return std::ranges::any_of(any.plain_course->stages, is_so);
    });
  };
  const std::span steps(study.steps);
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const auto uses_it = [&](const Arrangement& any) {
      const std::vector<Stage>& stages = any.course->stages;
      return step + 1 >= stages.size() ||
             uses_first_hash(stages[step + 1].strategy, steps.subspan(step + 1));
    };
    if (steps[step].as<HashChoice>() && std::ranges::none_of(arrangements, uses_it)) {
      throw UsageError("--resize {}: the strategy pins its own hash", steps[step].text);
    }
  }
  if (!study.dealings.empty() &&
      !any_stage([](const Stage& s) { return s.partitions > 0 && !s.strategy->system.deal; })) {
    throw UsageError(
        "--assign deals the partitions that --partitions N makes, and there are none such here");
  }
  if (!study.reads.empty() && !any_stage([](const Stage& s) { return s.copies > 1; })) {
    if (study.copies.empty())
      throw UsageError("--reads changes nothing with one copy of each key; add --copies N");
    notes.emplace_back("--reads changes nothing with one copy of each key");
  }
  if (has_tokens(arrangements[0].course->cluster()) &&
      !any_stage([](const Stage& s) { return s.strategy->reads_tokens && s.partitions == 0; })) {
    notes.emplace_back(
        "the cluster file's tokens play no part here; --strategy tokens or cassandra uses them");
  }
  const auto invents_names = [&](const Arrangement& any) {
    for (std::size_t step = 1; step < any.course->stages.size(); ++step) {
      const Stage& stage = any.course->stages[step];
      if (steps[step - 1].as<change::Resize>() && hashes_names(stage.strategy) &&
          stage.partitions == 0 && stage.cluster->size() > any.course->cluster(step - 1).size()) {
        return true;
      }
    }
    return false;
  };
  if (study.cluster && std::ranges::any_of(arrangements, invents_names)) {
    notes.emplace_back(
        "new nodes got invented names, and the strategy hashes names; for your own result, use "
        "--resize add=NAME");
  }
}

}  // namespace

std::vector<Arrangement> arrangements_of(const Study& study, std::uint64_t memory,
                                         std::vector<std::string>& notes) {
  Arranger arranger(study, memory, notes);
  for (const Candidate<StrategyChoice>& strategy : study.strategies) arranger.add(strategy);
  std::vector<Arrangement> arrangements = arranger.take();
  if (arrangements.empty()) {
    throw UsageError("--strategy all: none can serve; {}",
                     notes.empty() ? "name one" : notes.back());
  }
  check_settings_are_used(study, arrangements, notes);
  return arrangements;
}

void check_hashes_are_used(const Study& study) {
  const auto uses_hash = [&](const auto& strategy) {
    return uses_first_hash(strategy.choice, study.steps);
  };
  if (study.hashes.empty() || std::ranges::any_of(study.strategies, uses_hash)) return;
  throw UsageError("--hash would not be used: {} pins its own hash",
                   study.strategies[0].choice->name);
}

}  // namespace skewbench
