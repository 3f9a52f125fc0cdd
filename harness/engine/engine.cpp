#include <skewbench/harness/engine/course.h>
#include <skewbench/harness/engine/engine.h>
#include <skewbench/harness/engine/source_run.h>

#include <algorithm>
#include <numeric>

namespace skewbench {
namespace {

/// Placements that share a scan should stay in the last-level cache.
constexpr double kSharedScanBytes = 64 << 20;

/// Groups in the order of their first members.
template <class KeyOf>
std::vector<ResultGroup> group_results(const ResultGroup& results, KeyOf key_of) {
  std::map<const void*, std::size_t> places;
  std::vector<ResultGroup> groups;
  for (Result* result : results) {
    const auto [place, is_new] = places.try_emplace(key_of(result->scenario), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(result);
  }
  return groups;
}

/// Returns what is left for placements.
double check_results_fit(std::span<const Scenario> scenarios, const Needs& needs,
                         std::uint64_t room) {
  constexpr double kBytesPerRow = sizeof(Load) + 32;
  MemoryBudget memory(room, "the results need", "split the sweep with --part");
  std::map<const Course*, double> rows;
  for (const Scenario& scenario : scenarios) {
    const auto [entry, is_new] = rows.try_emplace(scenario.course.get());
    if (is_new) {
      for (const Stage& stage : scenario.course->stages) entry->second += stage.cluster->size();
      entry->second +=
          scenario.course->stages[0].dealt_partitions() * (needs.partitions ? 1.5 : 0.0);
    }
    memory.claim(kBytesPerRow * entry->second);
  }
  return static_cast<double>(room) - memory.claimed();
}

/// Courses that are built and counted together.
struct CourseBatch {
  std::span<const ResultGroup> groups;  // By course.
  BuiltCourses built;
  double bytes = 0;

  /// Takes at least one group from the front of `waiting`.
  CourseBatch(std::span<const ResultGroup>& waiting, double budget) {
    std::size_t taken = 0;
    for (; taken < waiting.size(); ++taken) {
      const Scenario& scenario = waiting[taken][0]->scenario;
      const bool has_two =
          scenario.plain_course != scenario.course && !built.contains(scenario.plain_course);
      const double more = scenario.course->bytes + (has_two ? scenario.plain_course->bytes : 0);
      if (taken > 0 && bytes + more > budget) break;
      bytes += more;
      built[scenario.course] = built[scenario.plain_course] = nullptr;
    }
    groups = waiting.first(taken);
    waiting = waiting.subspan(taken);
  }
};

/// Whole sources go to threads where they divide evenly enough; otherwise threads share each one.
unsigned threads_across(std::size_t sources, unsigned threads) {
  return sources >= std::size_t{4} * threads ? threads : std::gcd(sources, threads);
}

/// Fills `keys`, if given, from the largest key space, so that a placement is timed only once.
void run_batch(const CourseBatch& batch, const Needs& needs, const Resources& resources,
               double results, TimingKeys* keys, const FollowUp& follow_up) {
  ResultGroup all;
  for (const ResultGroup& group : batch.groups) all.insert(all.end(), group.begin(), group.end());
  const auto by_source = group_results(all, [](const Scenario& s) { return s.source.get(); });
  const auto* const widest = &*std::ranges::max_element(
      by_source, {},
      [](const ResultGroup& group) { return group[0]->scenario.source->options.keys; });

  const auto run = [&](std::size_t number, const Resources& own) {
    // On copies, since a source that lacked memory beside the others is run again.
    std::vector<Result> copies;
    ResultGroup group;
    copies.reserve(by_source[number].size());
    for (const Result* result : by_source[number]) group.push_back(&copies.emplace_back(*result));
    OpenSource source(*group[0]->scenario.source);
    run_source(source, group, batch.built, needs, own.portion(group.size() / results),
               &by_source[number] == widest ? keys : nullptr);
    for (std::size_t i = 0; follow_up && i < group.size(); ++i) {
      follow_up(copies[i], batch.built.at(by_source[number][i]->scenario.course)->layouts[0],
                source, own);
    }
    for (std::size_t i = 0; i < group.size(); ++i) *by_source[number][i] = std::move(copies[i]);
  };
  parallel_within_memory(by_source.size(), threads_across(by_source.size(), resources.threads),
                         resources, run);
}

}  // namespace

std::vector<Result> run_scenarios(std::span<const Scenario> scenarios, const Needs& needs,
                                  const Resources& resources, const FollowUp& follow_up) {
  const double room = check_results_fit(scenarios, needs, room_for_layouts(resources.memory));
  std::vector<Result> results(scenarios.size());
  ResultGroup all;
  for (std::size_t i = 0; i < scenarios.size(); ++i) {
    results[i].scenario = scenarios[i];
    all.push_back(&results[i]);
  }
  const bool reads_trace =
      std::ranges::any_of(scenarios, [](const Scenario& s) { return s.source->is_trace(); });
  const bool timed =
      (needs.lookup_rate || needs.lookup_times) &&
      std::ranges::none_of(scenarios, [](const Scenario& s) { return s.source->stats != nullptr; });
  const auto by_course = group_results(all, [](const Scenario& s) { return s.course.get(); });

  for (std::span waiting(by_course); !waiting.empty();) {
    CourseBatch batch(waiting, reads_trace ? room : std::min(room, kSharedScanBytes));
    if (reads_trace && !waiting.empty()) {
      throw OverBudget(
          fmt::format("a trace is read once for all placements, and these take over {}; raise "
                      "--memory, or split the sweep with --part",
                      readable_bytes(room)));
    }
    build_missing(batch.built, needs, resources.threads);
    std::vector<const BuiltCourse*> built;
    for (const ResultGroup& group : batch.groups)
      built.push_back(batch.built.at(group[0]->scenario.course).get());

    // Each further worker has sums of its own, which may take as much again.
    Resources fitting = resources;
    fitting.threads =
        static_cast<unsigned>(std::clamp<double>(room / batch.bytes, 1, resources.threads));
    TimingKeys keys;
    run_batch(batch, needs, fitting, static_cast<double>(results.size()), timed ? &keys : nullptr,
              follow_up);

    for (std::size_t i = 0; i < built.size(); ++i) {
      Throughput throughput;
      if (timed) {
        throughput = time_lookups(built[i]->layouts[0], keys, needs.lookup_times, by_course.size());
        throughput.build_ms = built[i]->build_ms;
      }
      throughput.table_bytes = built[i]->layouts[0].table_bytes();
      for (Result* result : batch.groups[i]) result->throughput = throughput;
    }
  }
  return results;
}

}  // namespace skewbench
