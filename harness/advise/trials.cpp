#include <skewbench/harness/advise/trials.h>
#include <skewbench/harness/engine/counting/interval.h>
#include <skewbench/harness/engine/course.h>
#include <skewbench/harness/engine/coverage.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace skewbench::advise {
namespace {

/// The windows of warm-up in an excerpt: for front layers, for detectors, and for moving keys.
constexpr std::array<std::uint64_t, 3> kLeadWindows{1, 3, 1000};

std::size_t lead_of(const MitigationStack& stack) {
  const MitigationTraits traits = stack.traits();
  return traits.state == DataPath::kMove ? 2 : traits.detector == Detection::kOnline ? 1 : 0;
}

/// The most of `load_at` over the steps that are judged. More nodes are judged on today's scale, by
/// what the busiest then does.
template <class LoadAt>
double judged_load(const Placing& placing, const Course& course, const LoadAt& load_at) {
  const std::size_t last = course.stages.size() - 1;
  if (placing.added_nodes > 0) {
    const std::vector<double>& before = course.cluster(last - 1).fair_shares();
    const auto kept = static_cast<NodeId>(std::ranges::max_element(before) - before.begin());
    const NodeId now = course.cluster(last - 1).ids_in(course.cluster(last))[kept];
    return load_at(last) * course.cluster(last).fair_share(now) / before[kept];
  }
  double load = 0;
  for (std::size_t step = 0; step <= last; ++step) load = std::max(load, load_at(step));
  return load;
}

double measured_bytes(const Replay& replay) {
  const std::vector<double> sizes = replay.request_sizes();
  const std::uint64_t end = replay.warmup() + replay.measured();
  std::vector<KeyIndex> keys;
  double bytes = 0;
  for (std::uint64_t at = replay.warmup(); at < end; at += keys.size()) {
    keys.resize(std::min<std::uint64_t>(kBlockKeys, end - at));
    replay.read_keys(at, keys);
    for (const KeyIndex key : keys) bytes += sizes[key];
  }
  return bytes;
}

}  // namespace

Trials::Trials(const Study& study, const Scenario& first, PlacingPtr standing,
               const Catalogs& catalogs, const Resources& resources)
    : traffic_(study, first, resources.memory),
      placing_(std::move(standing)),
      none_{{catalogs.mitigations.choose_default()}},
      resources_(resources.portion(0)) {
  const Needs needs{.diagnosis = true};
  BuiltCourses built{{first.course, build_course(*first.course, needs, resources.threads)}};
  standing_ = {.scenario = traffic_.scenario({first.settings.seed})};
  OpenSource source = traffic_.open({first.settings.seed});
  count_source(source, {&standing_}, built, needs, resources, &timing_keys_);
  ready_[{first.course.get(), 1, 0}] = {first.course, built.at(first.course)};
  counted_[{first.course.get(), first.settings.seed}] = {
      standing_, {standing_.scenario.course, built.at(standing_.scenario.course)}};
  traffic_.describe(standing_);
  if (has_windows_past_chance()) traffic_.set_moving();
}

bool Trials::has_windows_past_chance() const {
  if (!traffic_.is_ordered() || standing_.by != Measure::kRequests ||
      traffic_.requests() < 2 * traffic_.window())
    return false;
  const TrialCase first{standing_.scenario.settings.seed};
  if (traffic_.is_generated()) {
    const OpenSource source = traffic_.open(first);
    if (source.workload->replay(0, first.seed, resources_)->phase_end(0) >= traffic_.requests())
      return false;
  }
  const auto replay = traffic_.replay(first, false);
  const SimulationResult plain = simulate_after(standing_, *replay, built(placing_)->layouts[0],
                                                none_, standing_.scenario.settings, resources_);
  return plain.costs.window_peak_load >
         chance_window_load(plain.peak_load, traffic_.window(), standing_.course().cluster());
}

Course Trials::course_of(const Setting& setting, std::uint32_t layout) const {
  Stage stage = setting.placing->stage();
  stage.layout = layout;
  if (const std::uint32_t copies = setting.stack.traits().copies; copies > 0)
    stage = with_read_copies(stage, copies);
  return CourseMaker(resources_.memory).make(stage, setting.placing->steps);
}

Trials::Ready Trials::ready(const Setting& setting, std::uint32_t layout) const {
  const std::scoped_lock lock(mutex_);
  const std::uint32_t copies = setting.stack.traits().copies;
  Ready& known = ready_[{setting.placing->course.get(), layout, copies}];
  if (known.built) return known;
  known.course = layout == 1 && copies == 0
                     ? setting.placing->course
                     : std::make_shared<const Course>(course_of(setting, layout));
  known.built = build_course(*known.course, {});
  return known;
}

std::shared_ptr<const BuiltCourse> Trials::built(const PlacingPtr& placing) const {
  return ready({placing, none_}, 1).built;
}

std::vector<Result> Trials::count(BuiltCourses& built,
                                  std::span<const std::shared_ptr<const Course>> courses,
                                  const TrialCase& where, const Needs& needs) const {
  const std::scoped_lock lock(mutex_);
  OpenSource source = traffic_.open(where.whole());
  return count_courses(source, traffic_.scenario(where.whole()), courses, built, needs, resources_);
}

double Trials::key_peak(const PlacingPtr& placing, const TrialCase& where) const {
  return counted(ready({placing, none_}, where.layout), where)
      .evenness(0, Measure::kKeys)
      .peak_load;
}

void Trials::count_ahead(std::span<const PlacingPtr> placings, const TrialCase& where) const {
  const std::scoped_lock lock(mutex_);
  BuiltCourses built;
  std::vector<std::shared_ptr<const Course>> courses;
  for (const PlacingPtr& placing : placings) {
    const Ready own = ready({placing, none_}, where.layout);
    if (counted_.contains({own.course.get(), where.seed})) continue;
    built.emplace(own.course, own.built);
    courses.push_back(own.course);
  }
  const std::vector<Result> results = count(built, courses, where);
  for (std::size_t i = 0; i < courses.size(); ++i) {
    const auto& taken = results[i].scenario.course;
    counted_[{courses[i].get(), where.seed}] = {results[i], {taken, built.at(taken)}};
  }
}

Result Trials::counted(const Ready& course, const TrialCase& where, Ready* taken) const {
  const std::scoped_lock lock(mutex_);
  const std::pair key(course.course.get(), where.seed);
  if (!counted_.contains(key)) {
    BuiltCourses built{{course.course, course.built}};
    const Result result = count(built, {&course.course, 1}, where)[0];
    counted_[key] = {result, {result.scenario.course, built.at(result.scenario.course)}};
  }
  if (taken != nullptr) *taken = counted_.at(key).second;
  return counted_.at(key).first;
}

/// Only a count can tell which failure is the worst.
Trials::Ready Trials::settled(const Setting& setting, const TrialCase& where) const {
  Ready course = ready(setting, where.layout);
  if (!course.course->pending.empty()) counted(Ready(course), where, &course);
  return course;
}

void Trials::set_warmup(std::uint64_t warmup) {
  excerpts_.clear();
  trials_.clear();
  traffic_.set_warmup(warmup);
}

double Trials::load_after_warmup() const {
  const TrialCase first{standing_.scenario.settings.seed};
  return simulated({placing_, none_}, first, *traffic_.replay(first, true), resources_.memory).load;
}

/// The shortest whose load without a mitigation is that of the whole. Traffic that drifts needs
/// more stretches than steady traffic does.
void Trials::prepare_excerpts(const TrialCase& where) {
  constexpr std::uint64_t kWindowsInStretch = 2;
  constexpr std::uint64_t kLongEnough = 4'000'000;
  constexpr double kFaithful = 0.05;
  const std::shared_ptr<const Replay> whole = traffic_.replay(where, true);
  const auto load_on = [&](const Replay& replay) {
    return simulated({placing_, none_}, where, replay, resources_.memory).load;
  };
  const double load = load_on(*whole);
  excerpt_ = {where.seed, where.layout, Span::kExcerpt};
  const std::uint64_t length = kWindowsInStretch * traffic_.window();
  excerpts_.assign(kLeadWindows.size(), whole);
  for (std::uint64_t stretches = 1; stretches * length <= whole->measured(); stretches *= 2) {
    if (stretches * length < kLongEnough &&
        std::abs(load_on(Excerpt(whole, 0, stretches, length)) - load) > kFaithful * load)
      continue;
    for (std::size_t lead = 0; lead < kLeadWindows.size(); ++lead) {
      const std::uint64_t warmup =
          std::min(whole->warmup(), kLeadWindows[lead] * traffic_.window());
      excerpts_[lead] = std::make_shared<Excerpt>(whole, warmup, stretches, length);
    }
    return;
  }
}

Trial Trials::simulated(const Setting& setting, const TrialCase& where, const Replay& replay,
                        std::uint64_t memory) const {
  const Ready course = settled(setting, where);
  SimulationSettings settings = standing_.scenario.settings;
  settings.seed = where.seed;
  // As in a count, the nodes that the input covers are compared among themselves.
  double covered = 1;
  for (const NodeId node : unobserved_nodes(standing_))
    covered -= standing_.course().cluster().fair_share(node);
  Trial trial{where};
  trial.load = judged_load(*setting.placing, *course.course, [&](std::size_t step) {
    const Layout& layout = course.built->layouts[step];
    const SimulationResult run =
        simulate_after(standing_, replay, layout, setting.stack, settings, {.memory = memory});
    if (step == 0) trial.costs = run.costs;
    const double on_nodes =
        standing_.by == Measure::kBytes
            ? peak_of(run.bytes, measured_bytes(replay), layout.cluster().fair_shares()).load
            : std::max(run.peak_load, traffic_.is_moving() ? *run.costs.window_peak_load : 0);
    // A tier that was sized for step 0 must still serve a cluster that has grown.
    if (run.costs.tier_load > trial.costs.tier_load) trial.costs.tier_load = run.costs.tier_load;
    return std::max(covered * on_nodes, run.costs.tier_load.value_or(0));
  });
  return trial;
}

std::optional<Trial> Trials::run_anew(const Setting& setting, const TrialCase& where) const {
  const bool is_plain = setting.stack.is_none();
  if (is_plain && where.span == Span::kWhole && !traffic_.is_moving()) {
    const Result result = counted(ready(setting, where.layout), where);
    const auto load_at = [&](std::size_t step) { return result.evenness(step).peak_load; };
    return Trial{where, judged_load(*setting.placing, result.course(), load_at), result.costs()};
  }
  if (where.span == Span::kExcerpt)
    return fitted(setting, where, *excerpts_[lead_of(setting.stack)]);
  if (where.span == Span::kShort && settles_at_once(setting))
    return fitted(setting, where, *traffic_.brief_replay(where));
  return fitted(setting, where, *traffic_.replay(where, !is_plain));
}

/// Most of a short run is warm-up. That is wasted on caches that one window fills many times over,
/// and on queues, which are dear to run and forget their start sooner still.
bool Trials::settles_at_once(const Setting& setting) const {
  constexpr std::uint64_t kRequestsForEachEntry = 20;
  const bool has_clock = setting.stack.traits().clock != routing::Clock::kNone;
  if (!learns(setting.stack)) return has_clock;
  const auto is_front = [](const MitigationChoice& layer) { return layer->is_front; };
  if (has_clock || !std::ranges::all_of(setting.stack.layers, is_front)) return false;
  const std::optional<Trial> quick = run(setting, excerpt_);
  return quick && kRequestsForEachEntry * quick->costs.extra_copies <= traffic_.window();
}

std::optional<Trial> Trials::fitted(const Setting& setting, const TrialCase& where,
                                    const Replay& replay) const {
  const auto within = [&](std::uint64_t memory) -> std::optional<Trial> {
    try {
      return simulated(setting, where, replay, memory);
    } catch (const OverBudget&) {
      if (setting.stack.is_none() && memory == resources_.memory) throw;
      return std::nullopt;
    }
  };
  {
    const std::shared_lock share(all_memory_);
    if (auto trial = within(resources_.memory / resources_.threads)) return trial;
  }
  // It runs alone, so that the number of threads does not decide what can be tried.
  const std::scoped_lock all(all_memory_);
  return resources_.threads > 1 ? within(resources_.memory) : std::nullopt;
}

std::optional<Trial> Trials::run(const Setting& setting, const TrialCase& where) const {
  const std::tuple key(setting.placing.get(), setting.stack.spec(), where);
  std::unique_lock lock(mutex_);
  if (!trials_.contains(key)) {
    lock.unlock();
    const std::optional<Trial> trial = run_anew(setting, where);
    lock.lock();
    trials_[key] = trial;
  }
  std::optional<Trial> trial = trials_.at(key);
  if (trial) trial->costs.moved_keys += setting.placing->moved_keys;
  return trial;
}

Result Trials::row_for(const Choice& choice, BuiltCourses& built) const {
  const Setting& setting = choice.setting;
  const TrialCase where = choice.record.worst().where;
  const auto diagnosed = [&](const MitigationStack& stack) {
    const Ready known = ready({setting.placing, stack}, where.layout);
    const std::vector<Layout>& layouts = known.built->layouts;
    built[known.course] =
        std::make_shared<const BuiltCourse>(BuiltCourse{layouts, layouts[0].partition_shares()});
    return known.course;
  };
  Result row{.scenario = traffic_.scenario(where), .moved_before = setting.placing->moved_keys};
  Source source = *row.scenario.source;
  const bool warms_up = !setting.stack.is_none();
  if (warms_up) source.warmup = source.trace.warmup = traffic_.warmup();
  row.scenario.source = std::make_shared<const Source>(source);
  row.scenario.course = diagnosed(setting.stack);
  row.scenario.plain_course = diagnosed(none_);
  row.scenario.mitigation = std::make_shared<const MitigationStack>(setting.stack);
  // A pipe cannot be read again for its windows, nor counted again without its warm-up.
  row.scenario.is_simulated = warms_up || traffic_.is_moving() ||
                              (source.is_trace() && source.warmup > 0) ||
                              (reads_pipe(source) && traffic_.is_ordered());
  return row;
}

std::vector<Result> Trials::rows_of(std::span<const Choice> choices, Needs needs) {
  const Source& given = *standing_.scenario.source;
  if (reads_pipe(given)) needs.window_peak = needs.bursts = false;
  BuiltCourses built;
  std::vector<Result> rows;
  for (const Choice& choice : choices) rows.push_back(row_for(choice, built));

  std::map<std::pair<std::uint64_t, std::uint64_t>, ResultGroup> by_requests;
  for (Result& row : rows) {
    const Source& source = *row.scenario.source;
    by_requests[{source.generator ? source.options.seed : 0, source.warmup}].push_back(&row);
  }
  for (const auto& [requests, group] : by_requests) {
    const Source& source = *group[0]->scenario.source;
    const bool is_anew = source.generator || (source.warmup != given.warmup && !reads_pipe(given));
    OpenSource open = is_anew ? OpenSource(source) : traffic_.open({});
    run_source(open, group, built, needs, resources_);
  }

  std::map<const Course*, Throughput> timed;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& course = rows[i].scenario.plain_course;
    const auto [known, is_new] = timed.try_emplace(course.get());
    if (is_new && needs.lookup_rate && !given.stats)
      known->second = time_lookups(built.at(course)->layouts[0], timing_keys_, false, 1);
    rows[i].throughput = known->second;
    rows[i].throughput.table_bytes = choices[i].setting.placing->table_bytes;
    rows[i].scenario.number = i + 1;
  }
  return rows;
}

}  // namespace skewbench::advise
