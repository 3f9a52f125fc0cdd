#include <skewbench/core/limits.h>
#include <skewbench/core/numbers.h>
#include <skewbench/harness/study/axes.h>
#include <skewbench/harness/study/courses.h>
#include <skewbench/harness/study/fitting.h>
#include <skewbench/strategies/systems/slots.h>
#include <skewbench/workloads/stats/stats.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace skewbench {
namespace {

/// That of the cluster's file, or the one whose slots the statistics have, or else the first.
StrategyChoice default_strategy(const Study& study, const Catalog<StrategyInfo>& catalog) {
  if (study.cluster && !study.cluster->implied_strategy.empty())
    return catalog.choose(study.cluster->implied_strategy);
  const auto& stats = study.sources[0].stats;
  return stats && stats->are_slots ? catalog.choose(slots_strategy().name)
                                   : catalog.choose_default();
}

Reconfiguration reconfiguration_between(const ClusterFile& before, const ClusterFile& after,
                                        const Catalog<StrategyInfo>& catalog) {
  const StrategyChoice old = catalog.choose(before.implied_strategy);
  const StrategyChoice next = catalog.choose(after.implied_strategy);
  std::string spec(next->name);
  for (const Param& param : next->params) {
    const std::string_view name = param_name(param);
    if (old.params.text(name) != next.params.text(name))
      spec += fmt::format(":{}={}", name, next.params.text(name));
  }
  Reconfiguration changes{catalog.choose(spec)};
  const PartitionId partitions = dumped_partitions(after.cluster);
  if (partitions != dumped_partitions(before.cluster)) changes.partitions = partitions;
  if (before.copies && after.copies != before.copies) changes.copies = after.copies;
  return changes;
}

/// The file's parameters hold wherever its strategy is named without them, and a later file of the
/// same system changes those in which it differs.
void take_files_settings(Study& study, const Catalog<StrategyInfo>& catalog,
                         std::vector<std::string>& notes) {
  const auto system_of = [](const ClusterFile* file) {
    return file != nullptr ? split(file->implied_strategy, ':')[0] : "";
  };
  const ClusterFile* latest = study.cluster ? &*study.cluster : nullptr;
  const auto complete = [&](StrategyChoice& strategy) {
    if (strategy->name == system_of(latest))
      strategy = catalog.choose(latest->implied_strategy).overridden_by(strategy.params);
  };
  for (auto& candidate : study.strategies) complete(candidate.choice);
  for (Step& step : study.steps) {
    if (auto* const strategy = std::get_if<StrategyChoice>(&step.action)) complete(*strategy);
    if (!step.file) continue;
    notes.insert(notes.end(), step.file->notes.begin(), step.file->notes.end());
    if (step.file->implied_strategy.empty()) continue;
    if (system_of(latest) == system_of(step.file.get())) {
      step.reconfiguration = reconfiguration_between(*latest, *step.file, catalog);
    } else {
      notes.push_back(fmt::format("--resize {} takes only the nodes; their own strategy is {}",
                                  step.text, step.file->implied_strategy));
    }
    latest = step.file.get();
  }
}

bool has_nodes_of_unknown_system(const Study& study) {
  const auto is_real = [](const Node& node) { return !node.name.starts_with("node-"); };
  return study.strategies.empty() && study.cluster && study.cluster->implied_strategy.empty() &&
         (study.sources.empty() || !study.sources[0].stats) &&
         std::ranges::any_of(study.cluster->cluster.nodes(), is_real);
}

void fill_in_defaults(Study& study, const Catalogs& catalogs) {
  constexpr std::uint64_t kDefaultNodes = 16;
  const SimulationSettings settings;
  const auto or_else = [](auto& values, const auto& fallback) {
    if (values.empty()) values.push_back({fallback});
  };
  if (study.sources.empty())
    study.sources.push_back(generated_source({{{catalogs.workloads.choose_default()}}}, {}));
  or_else(study.strategies, default_strategy(study, catalogs.strategies));
  check_hashes_are_used(study);
  or_else(study.hashes, catalogs.hashes.choose_default());
  if (!study.encoding) study.encoding = catalogs.encodings.choose_default().info;
  if (!study.cluster) or_else(study.nodes, kDefaultNodes);
  or_else(study.writes, settings.writes);
  or_else(study.mitigations, MitigationStack{{catalogs.mitigations.choose_default()}});
  study.simulation.own_clients = study.clients.empty();
  or_else(study.clients, settings.clients);
  or_else(study.fanouts, settings.fanout);
  or_else(study.node_caches, settings.node_cache);
  or_else(study.resize_ats, settings.resize_at);
  or_else(study.rhos, settings.rho);
}

void check_study(const Study& study) {
  // Clusters are held until the results are written.
  constexpr std::uint64_t kMostNodesInAll = 50'000'000;
  double combinations = 1;
  for (const Axis& axis : study_axes()) combinations *= std::max<std::size_t>(1, axis.count(study));
  check_scenario_limit(combinations);
  if (std::reduce(study.nodes.begin(), study.nodes.end()) > kMostNodesInAll) {
    throw UsageError("the sweep is past the limit of {} nodes in all its clusters",
                     with_commas(kMostNodesInAll));
  }
  if (study.cluster && !study.nodes.empty())
    throw UsageError("--nodes and --cluster both say which nodes there are; give one");
  if (study.cluster && study.zones > 0) {
    throw UsageError("--zones is for --nodes; a cluster's nodes take theirs from a zone column");
  }
  if (study.seed + (study.seeds - 1) < study.seed)
    throw UsageError("--seeds: the seeds would pass 2^64");
  const std::string_view needy = study.resize_ats[0] > 0    ? "--resize-at needs"
                                 : study.node_caches[0] > 0 ? "--node-cache needs"
                                                            : "mitigations and --latency need";
  for (const Source& source : study.sources) {
    if (!study.replays()) continue;
    if (source.stats) throw UsageError("--stats has no requests to replay, which {}", needy);
    if (source.options.exact) throw UsageError("--exact has no order of requests, which {}", needy);
    if (source.generator) check_replay_length(study.warmup + source.options.requests);
  }
}

/// Makes the mistake of, say, `--hash identity` with text keys show before any work.
void check_generated_keys(const Study& study, std::span<const Arrangement> arrangements) {
  const Source& widest =
      *std::ranges::max_element(study.sources, {}, [](const Source& s) { return s.options.keys; });
  if (!widest.generator) return;
  const std::string key = widest.options.key_template.spell(widest.options.keys - 1);
  for (const Arrangement& arrangement : arrangements) {
    for (const Stage& stage : arrangement.course->stages) stage.hasher()(key);
  }
}

/// A generator draws anew for each seed, and other sources are shared.
std::vector<std::shared_ptr<const Source>> source_by_seed(Source source, const Study& study) {
  source.warmup = source.trace.warmup = study.warmup;
  if (study.cluster) source.trace.scope = study.cluster->scope;
  source.trace.keep_order = study.replays() || study.keeps_order;
  std::vector<std::shared_ptr<const Source>> sources;
  for (std::uint64_t i = 0; i < study.seeds; ++i) {
    source.options.seed = study.seed + i;
    sources.push_back(i == 0 || source.generator ? std::make_shared<Source>(source) : sources[0]);
  }
  return sources;
}

/// Every combination of the lists that only the simulation reads.
std::vector<SimulationSettings> settings_of(const Study& study) {
  std::vector all{study.simulation};
  all[0].latency = study.latency;
  all[0].constant_service = study.constant_service;
  all[0].rate = study.units.rate;
  all[0].node_rate = study.units.node_rate;
  const auto vary = [&](auto setting, const auto& values) {
    for (const SimulationSettings& settings : std::exchange(all, {})) {
      for (const auto value : values) all.emplace_back(settings).*setting = value;
    }
  };
  vary(&SimulationSettings::clients, study.clients);
  vary(&SimulationSettings::rho, study.rhos);
  vary(&SimulationSettings::fanout, study.fanouts);
  vary(&SimulationSettings::node_cache, study.node_caches);
  vary(&SimulationSettings::resize_at, study.resize_ats);
  return all;
}

bool has_layouts(const Course& course) {
  return std::ranges::any_of(course.stages,
                             [](const Stage& stage) { return hashes_names(stage.strategy); });
}

/// Makes each layout of a course once, so that scenarios go on sharing it.
class LayoutMaker {
 public:
  std::shared_ptr<const Course> in_layout(const std::shared_ptr<const Course>& course,
                                          std::uint32_t layout) {
    if (layout == 1) return course;
    auto& known = made_[{course.get(), layout}];
    if (known) return known;
    Course other = *course;
    for (Stage& stage : other.stages) stage.layout = layout;
    return known = std::make_shared<const Course>(std::move(other));
  }

 private:
  std::map<std::pair<const Course*, std::uint32_t>, std::shared_ptr<const Course>> made_;
};

}  // namespace

void check_scenario_limit(double scenarios) {
  if (scenarios > kMaxScenarios) {
    throw UsageError("the sweep has {:.0f} scenarios, past the limit of {}; run fewer at a time",
                     scenarios, with_commas(kMaxScenarios));
  }
}

bool Study::replays() const {
  const auto is_set = [](auto value) { return value > 0; };
  return always_replays || latency || std::ranges::any_of(node_caches, is_set) ||
         std::ranges::any_of(resize_ats, is_set) ||
         (warmup > 0 && std::ranges::any_of(sources, &Source::is_trace)) ||
         std::ranges::any_of(mitigations, [](const auto& any) { return !any.choice.is_none(); });
}

Sweep expand(Study study, const Catalogs& catalogs, std::uint64_t memory) {
  const bool assumes_strategy = has_nodes_of_unknown_system(study);
  const bool assumes_producer = study.strategies.empty() && study.cluster &&
                                !study.cluster->topic.empty() &&
                                std::ranges::any_of(study.sources, &Source::is_trace);
  fill_in_defaults(study, catalogs);
  check_study(study);
  Sweep sweep;
  if (study.cluster) sweep.notes = study.cluster->notes;
  if (assumes_producer) {
    sweep.notes.emplace_back(
        "producers are taken to hash as the Java client does; for librdkafka add --strategy "
        "kafka:partitioner=crc32, and for Sarama fnv1a");
  }
  take_files_settings(study, catalogs.strategies, sweep.notes);
  const std::vector<Arrangement> arrangements = arrangements_of(study, memory, sweep.notes);
  check_generated_keys(study, arrangements);
  if (study.layouts > 1 && std::ranges::none_of(arrangements, [](const auto& any) {
        return has_layouts(*any.course);
      })) {
    throw UsageError("--layouts gives the nodes other names, which {} does not hash",
                     study.strategies[0].choice.short_spec());
  }

  if (study.resize_ats[0] > 0 && std::ranges::any_of(arrangements, [](const auto& any) {
        return any.course->stages.size() == 1 && any.course->pending.empty();
      })) {
    throw UsageError(
        "--resize-at says when the first step comes, and there is none; add one with --resize");
  }

  const std::vector<SimulationSettings> each_settings = settings_of(study);
  Scenario scenario{.is_simulated = study.replays(),
                    .by = study.by,
                    .units = study.units,
                    .assumes_strategy = assumes_strategy};
  LayoutMaker maker;
  const auto add_each_repeat = [&](const Arrangement& arrangement,
                                   std::span<const std::shared_ptr<const Source>> by_seed) {
    const std::uint32_t layouts = has_layouts(*arrangement.course) ? study.layouts : 1;
    for (std::uint32_t layout = 1; layout <= layouts; ++layout) {
      scenario.course = maker.in_layout(arrangement.course, layout);
      scenario.plain_course = maker.in_layout(arrangement.plain_course, layout);
      for (std::uint64_t i = 0; i < study.seeds; ++i) {
        scenario.number = sweep.scenarios.size() + 1;
        scenario.source = by_seed[i];
        scenario.settings.seed = study.seed + i;
        sweep.scenarios.push_back(scenario);
      }
    }
  };
  const auto add_each_setting = [&](const Arrangement& arrangement, double writes,
                                    const auto& by_seed) {
    scenario.mitigation = arrangement.mitigation;
    for (const SimulationSettings& settings : each_settings) {
      scenario.settings = settings;
      scenario.settings.writes = writes;
      add_each_repeat(arrangement, by_seed);
    }
  };
  for (const Source& source : study.sources) {
    const auto by_seed = source_by_seed(source, study);
    CourseFitter fitter(source, memory);
    for (const double writes : study.writes) {
      for (const auto& [course, plain_course, mitigation] : arrangements)
        add_each_setting({fitter.fitted(course), fitter.fitted(plain_course), mitigation}, writes,
                         by_seed);
    }
  }
  return sweep;
}

}  // namespace skewbench
