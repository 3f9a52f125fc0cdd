#include <skewbench/harness/engine/counting/spreading.h>
#include <skewbench/harness/engine/counting/timed_run.h>
#include <skewbench/harness/engine/counting/workload_pass.h>
#include <skewbench/harness/engine/counting/worst_failure.h>
#include <skewbench/harness/engine/course.h>
#include <skewbench/harness/engine/coverage.h>
#include <skewbench/harness/engine/diagnosis/diagnoser.h>
#include <skewbench/harness/engine/diagnosis/timeline.h>
#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/engine/source_run.h>
#include <skewbench/workloads/shared_replay.h>

#include <chrono>
#include <cmath>
#include <utility>

namespace skewbench {
namespace {

/// The share of writes changes a count only where there are copies.
double counted_write_share(const Scenario& scenario, const Course& course) {
  const bool has_copies =
      std::ranges::any_of(course.stages, [](const Stage& stage) { return stage.copies > 1; });
  return has_copies ? scenario.settings.writes : 0;
}

/// Counts each distinct course of some results once.
class SharedPass {
 public:
  explicit SharedPass(const BuiltCourses& built) : built_(built) {}

  PassJob& job_for(const Scenario& scenario, const std::shared_ptr<const Course>& course) {
    return jobs_[number_of(scenario, course)];
  }

  void run(OpenSource& source, const Needs& needs, Measure by, const Resources& resources,
           TimingKeys* keys) {
    outcome_ = std::make_shared<PassOutcome>(run_pass(source, jobs_, needs, by, resources, keys));
  }

  std::shared_ptr<const WorkloadFacts> facts_for(const Scenario& scenario) const {
    return {outcome_, &outcome_->facts_for(built_.at(scenario.course)->layouts[0])};
  }

  /// `result` has its facts and its measure.
  void fill(Result& result) {
    Counted& counted = outcome_->jobs[number_of(result.scenario, result.scenario.course)];
    leave_out_unobserved(result, counted.steps);
    result.start = {outcome_, &counted.start};
    result.steps.clear();
    for (const StepResult& step : counted.steps) result.steps.emplace_back(outcome_, &step);
  }

  /// A sweep of many results would otherwise hold 16,384 slots for each.
  void forget_partitions() {
    for (Counted& counted : outcome_->jobs) counted.start.partitions = std::vector<Load>();
  }

 private:
  std::size_t number_of(const Scenario& scenario, const std::shared_ptr<const Course>& course) {
    const double writes = counted_write_share(scenario, *course);
    const auto [job, is_new] = numbers_.try_emplace({course.get(), writes}, jobs_.size());
    if (is_new) jobs_.push_back({built_.at(course)->layouts, writes});
    return job->second;
  }

  const BuiltCourses& built_;
  std::vector<PassJob> jobs_;
  std::map<std::pair<const Course*, double>, std::size_t> numbers_;
  std::shared_ptr<PassOutcome> outcome_;
};

void diagnose_all(const ResultGroup& results, SharedPass& pass, const BuiltCourses& built,
                  unsigned threads) {
  std::map<const StepResult*, std::size_t> numbers;
  std::vector<Result> plain;
  std::vector<std::size_t> number_of;
  for (const Result* result : results) {
    Result counted = *result;
    counted.scenario.course = counted.scenario.plain_course;
    pass.fill(counted);
    const auto [entry, is_new] = numbers.try_emplace(&counted.step(), plain.size());
    if (is_new) plain.push_back(std::move(counted));
    number_of.push_back(entry->second);
  }
  Diagnoser diagnoser;
  parallel_for(plain.size(), threads, [&](std::size_t i, unsigned /*worker*/) {
    const BuiltCourse& course = *built.at(plain[i].scenario.course);
    plain[i].diagnosis = diagnoser.diagnose(plain[i], course.layouts[0], course.partition_shares);
  });
  for (std::size_t i = 0; i < results.size(); ++i)
    results[i]->diagnosis = plain[number_of[i]].diagnosis;
}

/// The result's course with every pending step taken. Step 1 meets the traffic of `first`.
std::shared_ptr<const Course> settled_course(OpenSource& source, OpenSource& first,
                                             const Result& result, BuiltCourses& built,
                                             const Resources& resources) {
  const Harm harm{result.by, result.has(Measure::kRequests) ? Measure::kRequests : result.by,
                  result.totals().writes ? std::nullopt : std::optional(result.writes())};
  Course course = result.course();
  BuiltCourse layouts = *built.at(result.scenario.course);
  while (!course.pending.empty()) {
    std::vector<Step> steps = course.pending;
    steps[0] = in_context("--resize " + steps[0].text, [&] {
      return step_of(worst_failure(course.stages.size() == 1 ? first : source,
                                   layouts.layouts.back(), *steps[0].as<WorstFailure>(), harm,
                                   resources));
    });
    course = CourseMaker(resources.memory).extended(std::move(course), steps);
    for (const Stage& stage : std::span(course.stages).subspan(layouts.layouts.size())) {
      layouts.layouts.push_back(Layout(stage, &layouts.layouts.back()));
    }
  }
  auto settled = std::make_shared<const Course>(std::move(course));
  built.emplace(settled, std::make_shared<const BuiltCourse>(std::move(layouts)));
  return settled;
}

void take_pending_steps(OpenSource& source, OpenSource& first, ResultGroup results,
                        BuiltCourses& built, const Needs& needs, const Resources& resources) {
  std::erase_if(results, [](const Result* result) { return result->course().pending.empty(); });
  if (results.empty()) return;
  SharedPass pass(built);
  std::map<const StepResult*, std::shared_ptr<const Course>> settled;
  for (Result* result : results) {
    auto& course = settled[&result->step()];
    if (!course) course = settled_course(source, first, *result, built, resources);
    result->scenario.course = course;
    pass.job_for(result->scenario, course);
  }
  pass.run(source, {.flows = needs.flows}, {}, resources, nullptr);
  for (Result* result : results) {
    const auto [unchanged, start] = std::pair(result->steps[0], result->start);
    pass.fill(*result);
    result->steps[0] = unchanged;
    result->start = start;
  }
}

bool moves_keys(const Result& result) {
  return result.scenario.mitigation->traits().state == DataPath::kMove;
}

/// Takes what the nodes hold, and what moves, from a count on the mitigation's own layouts.
void count_where_keys_went(OpenSource& source, Result& result, const Layout& unmitigated,
                           std::span<const Layout> layouts, const Needs& needs,
                           const Resources& resources) {
  const std::array from_start{unmitigated, layouts[0]};
  const std::array jobs{PassJob{layouts, result.scenario.settings.writes}, PassJob{from_start}};
  PassOutcome outcome = run_pass(source, jobs, needs, result.by, resources);
  Counted& counted = outcome.jobs[0];
  result.start = std::make_shared<const Whereabouts>(std::move(counted.start));
  for (std::size_t number = 0; number < layouts.size(); ++number) {
    StepResult step = result.step(number);
    StepResult& held = counted.steps[number];
    for (NodeId node = 0; node < held.loads.served.size(); ++node) {
      held.loads.served[node].requests = step.loads.served[node].requests;
      held.loads.served[node].bytes = step.loads.served[node].bytes;
    }
    step.loads = std::move(held.loads);
    step.migration = std::move(held.migration);
    if (number == 0) {
      // The simulation only estimates the keys that are never requested.
      const auto displaced =
          std::llround(result.scaled(outcome.jobs[1].steps[1].migration.moved, Measure::kKeys));
      step.costs->moved_keys = std::max<std::uint64_t>(step.costs->moved_keys, displaced);
    }
    result.steps[number] = std::make_shared<const StepResult>(std::move(step));
  }
}

/// Puts what was simulated in the place of what was counted.
StepResult with_work(StepResult step, const Work& work, const Costs& costs,
                     const Scenario& scenario) {
  const bool takes_bytes =
      !work.bytes.empty() && (!scenario.mitigation->is_none() || scenario.is_timed());
  for (NodeId node = 0; node < step.loads.served.size(); ++node) {
    step.loads.served[node].requests = work.ops[node];
    if (takes_bytes) step.loads.served[node].bytes = work.bytes[node];
  }
  if (work.requested_bytes > 0) step.offered.bytes = std::llround(work.requested_bytes);
  step.offered.requests = work.requests;
  step.misses = work.misses;
  step.costs = costs;
  return step;
}

SimulationSettings settings_for(const Result& result, std::size_t step, const Replay& replay,
                                const BuiltCourse& course, const Needs& needs) {
  SimulationSettings settings = result.scenario.settings;
  settings.wants_layout = true;
  settings.latency &= step == 0;
  if (step > 0) return settings;
  settings.find_slo_load = settings.latency && needs.slo_load;
  settings.find_capacity = needs.slo_load;
  if (needs.timeline || result.scenario.is_timed()) {
    settings.timeline_window = window_for(replay.measured(), needs.window);
    settings.timeline_seconds = needs.window_seconds;
  }
  if (result.scenario.is_timed())
    settings.step = {&course.layouts[1], result.movement(1).keys, needs.steady_misses};
  return settings;
}

/// Simulates one step of a counted result, or the two on either side of a timed one. Returns the
/// layouts that the mitigation ends each with, if it makes its own.
std::vector<Layout> simulate_step(Result& result, std::size_t step, const Replay& replay,
                                  const BuiltCourse& course, const Needs& needs,
                                  const Resources& resources) {
  SimulationResult simulated =
      simulate_after(result, replay, course.layouts[step], *result.scenario.mitigation,
                     settings_for(result, step, replay, course, needs), resources);

  std::vector<Layout> layouts;
  if (simulated.layout) layouts.push_back(*std::move(simulated.layout));
  StepResult now = with_work(result.step(step), simulated, simulated.costs, result.scenario);
  now.timeline = std::move(simulated.timeline);
  now.window_peak_load = simulated.costs.window_peak_load;
  result.steps[step] = std::make_shared<const StepResult>(std::move(now));
  if (!simulated.after) return layouts;

  Work& later = simulated.after->work;
  if (later.layout) layouts.push_back(*std::exchange(later.layout, std::nullopt));
  StepResult next = with_work(result.step(1), later, simulated.costs, result.scenario);
  next.aftermath = std::move(simulated.after);
  result.steps[1] = std::make_shared<const StepResult>(std::move(next));
  return layouts;
}

using OwnLayouts = std::map<const Result*, std::vector<Layout>>;

/// `results` share one replay. Returns the layouts of those whose mitigation makes its own.
OwnLayouts simulate_all(const Replay& replay, const ResultGroup& results, const BuiltCourses& built,
                        const Needs& needs, const Resources& resources) {
  std::vector<std::pair<Result*, std::size_t>> runs;
  for (Result* result : results) {
    const std::size_t steps = needs.later_steps || moves_keys(*result) ? result->steps.size() : 1;
    for (std::size_t step = 0; step < steps; ++step) {
      if (step != 1 || !result->scenario.is_timed()) runs.emplace_back(result, step);
    }
  }
  // Reading a trace's order costs no more than reading a copy of it.
  constexpr std::uint64_t kMostSharedBytes = std::uint64_t{512} << 20;
  const bool shares =
      results[0]->scenario.source->generator &&
      (runs.size() > 2 || (needs.slo_load && results[0]->scenario.settings.latency));
  const auto shared =
      share_replay(replay, shares ? std::min(resources.memory / 8, kMostSharedBytes) : 0);
  std::vector<std::vector<Layout>> ends(runs.size());
  parallel_within_memory(
      runs.size(), resources.threads, resources, [&](std::size_t run, const Resources& own) {
        const auto [result, step] = runs[run];
        ends[run] = simulate_step(*result, step, *shared, *built.at(result->scenario.course), needs,
                                  own.portion(1.0 / runs.size()));
      });

  OwnLayouts own;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (Layout& layout : ends[run]) own[runs[run].first].push_back(std::move(layout));
  }
  return own;
}

/// `results` share one replay, and the time of any step.
void finish_simulated(OpenSource& source, const Replay& replay, const ResultGroup& results,
                      BuiltCourses& built, const Needs& needs, const Resources& resources) {
  const Resources aside = resources.portion(0);
  std::optional<TimedRun> timed;
  if (results[0]->scenario.is_timed()) {
    timed.emplace(source, replay, *results[0]);
    take_pending_steps(source, timed->after_step(), results, built, needs, aside);
  }
  const OwnLayouts own = simulate_all(replay, results, built, needs, resources);
  for (Result* result : results) {
    const std::vector<Layout>& given = built.at(result->scenario.course)->layouts;
    const std::vector<Layout>& layouts = own.contains(result) ? own.at(result) : given;
    if (own.contains(result))
      count_where_keys_went(source, *result, given[0], layouts, needs, aside);
    if (!timed) continue;
    if (needs.diagnosis)
      timed->add_diagnosis(*result, built.at(result->scenario.plain_course)->layouts[0], needs,
                           aside);
    if (needs.heat) timed->add_heat(*result, given, needs, aside);
    if (needs.later_steps || needs.flows || needs.diagnosis)
      timed->weigh_moves(*result, layouts, needs, aside);
  }
}

}  // namespace

std::shared_ptr<const BuiltCourse> build_course(const Course& course, const Needs& needs,
                                                unsigned threads) {
  const bool has_history = std::ranges::any_of(course.stages, [](const Stage& stage) {
    return !stage.strategy->guarantees.order_independent || stage.dealt_partitions() > 0 ||
           stage.holds_still;
  });
  BuiltCourse built;
  std::vector<std::optional<Layout>> layouts(course.stages.size());
  parallel_for(layouts.size(), has_history ? 1 : threads,
               [&](std::size_t step, unsigned /*worker*/) {
                 const auto start = std::chrono::steady_clock::now();
                 layouts[step].emplace(course.stages[step],
                                       has_history && step > 0 ? &*layouts[step - 1] : nullptr);
                 const std::chrono::duration<double, std::milli> taken =
                     std::chrono::steady_clock::now() - start;
                 if (step == 0) built.build_ms = taken.count();
               });
  built.layouts.reserve(layouts.size());
  for (std::optional<Layout>& layout : layouts) built.layouts.push_back(std::move(*layout));
  if (needs.diagnosis) built.partition_shares = built.layouts[0].partition_shares();
  return std::make_shared<const BuiltCourse>(std::move(built));
}

void build_missing(BuiltCourses& built, const Needs& needs, unsigned threads) {
  std::vector<BuiltCourses::value_type*> missing;
  for (auto& entry : built) {
    if (!entry.second) missing.push_back(&entry);
  }
  parallel_for(missing.size(), threads, [&](std::size_t i, unsigned /*worker*/) {
    missing[i]->second =
        build_course(*missing[i]->first, needs, std::max<unsigned>(1, threads / missing.size()));
  });
}

void count_source(OpenSource& source, const ResultGroup& results, BuiltCourses& built,
                  const Needs& needs, const Resources& resources, TimingKeys* keys) {
  SharedPass pass(built);
  const Source& given = *results[0]->scenario.source;
  const std::uint64_t steady_requests = given.is_steady() ? given.options.requests : 0;
  const bool seeks_burst = needs.bursts && steady_requests == 0;
  ResultGroup untimed;
  for (Result* result : results) {
    const Scenario& scenario = result->scenario;
    PassJob& job = pass.job_for(scenario, scenario.course);
    job.steady_requests = steady_requests;
    if (scenario.is_timed()) continue;
    untimed.push_back(result);
    job.in_order |= !scenario.is_simulated || needs.heat;
    if (needs.diagnosis) pass.job_for(scenario, scenario.plain_course).seeks_burst = seeks_burst;
  }
  pass.run(source, needs, results[0]->scenario.by.value_or(Measure::kRequests), resources, keys);
  for (Result* result : results) {
    result->workload = pass.facts_for(result->scenario);
    result->by = checked_measure(*result);
    pass.fill(*result);
  }
  if (needs.diagnosis) diagnose_all(untimed, pass, built, resources.threads);
  if (!needs.partitions && !needs.remedies) pass.forget_partitions();
  take_pending_steps(source, source, untimed, built, needs, resources.portion(0));
}

std::vector<Result> count_courses(OpenSource& source, const Scenario& scenario,
                                  std::span<const std::shared_ptr<const Course>> courses,
                                  BuiltCourses& built, const Needs& needs,
                                  const Resources& resources) {
  std::vector<Result> results(courses.size(), {.scenario = scenario});
  ResultGroup group;
  for (std::size_t i = 0; i < courses.size(); ++i) {
    results[i].scenario.course = results[i].scenario.plain_course = courses[i];
    results[i].scenario.is_simulated = false;
    built.try_emplace(courses[i]);
    group.push_back(&results[i]);
  }
  build_missing(built, needs, resources.threads);
  if (!group.empty()) count_source(source, group, built, needs, resources);
  return results;
}

std::vector<Result> count_layouts(OpenSource& source, const Scenario& scenario,
                                  std::span<const Layout> layouts, const Needs& needs,
                                  const Resources& resources) {
  BuiltCourses built;
  std::vector<std::shared_ptr<const Course>> courses;
  for (const Layout& layout : layouts) {
    courses.push_back(std::make_shared<const Course>(Course{{layout.stage()}}));
    built[courses.back()] = std::make_shared<const BuiltCourse>(
        BuiltCourse{{layout}, needs.diagnosis ? layout.partition_shares() : std::vector<double>()});
  }
  return count_courses(source, scenario, courses, built, needs, resources);
}

SimulationResult simulate_after(const Result& counted, const Replay& replay, const Layout& layout,
                                const MitigationStack& stack, SimulationSettings settings,
                                const Resources& resources) {
  settings.stored_keys = counted.totals().keys;
  const bool spreads = layout.hasher().spreads_empty && counted.workload->spread_requests > 0;
  const auto spread = spreads ? spread_replay(replay) : nullptr;
  return simulate(spread ? *spread : replay, layout, stack, settings, resources);
}

void run_source(OpenSource& source, const ResultGroup& results, BuiltCourses built,
                const Needs& needs, const Resources& resources, TimingKeys* keys) {
  constexpr double kScanPartOfSimulation = 0.05;
  std::map<std::uint64_t, std::map<double, ResultGroup>> simulated;  // By seed and time of step.
  for (Result* result : results) {
    const SimulationSettings& settings = result->scenario.settings;
    if (result->scenario.is_simulated)
      simulated[settings.seed][settings.resize_at].push_back(result);
  }
  const double scan_part = simulated.empty() ? 1 : kScanPartOfSimulation;
  count_source(source, results, built, needs, resources.portion(scan_part), keys);
  for (const auto& [seed, groups] : simulated) {
    const auto replay =
        source.workload->replay(results[0]->scenario.source->warmup, seed, resources.portion(0));
    for (const auto& [at, group] : groups) {
      finish_simulated(source, *replay, group, built, needs,
                       resources.portion((1 - scan_part) / (simulated.size() * groups.size())));
    }
  }
}

}  // namespace skewbench
