#pragma once

#include <skewbench/harness/bench/throughput.h>
#include <skewbench/harness/engine/result.h>
#include <skewbench/model/replay.h>

#include <map>
#include <span>
#include <vector>

// The stages of run_scenarios(), for a search that decides what to try as it goes.

namespace skewbench {

/// A course with its layouts built.
struct BuiltCourse {
  std::vector<Layout> layouts;
  std::vector<double> partition_shares;  ///< At step 0; only for a diagnosis.
  double build_ms = 0;                   ///< Of step 0.
};

using BuiltCourses = std::map<std::shared_ptr<const Course>, std::shared_ptr<const BuiltCourse>>;
using ResultGroup = std::vector<Result*>;

/// Steps that do not depend on each other are built side by side.
std::shared_ptr<const BuiltCourse> build_course(const Course& course, const Needs& needs,
                                                unsigned threads = 1);

/// Builds the courses that have only a null so far.
void build_missing(BuiltCourses& built, const Needs& needs, unsigned threads);

/// Counts the source for `results`, whose scenarios share it, and fills in all but their
/// simulations, timings and what depends on a timed step. `built` has their courses, and gains
/// those that worst failures lead to. `keys` may be null. Throws UsageError if a scenario asks for
/// a measure or a unit that the source lacks.
void count_source(OpenSource& source, const ResultGroup& results, BuiltCourses& built,
                  const Needs& needs, const Resources& resources, TimingKeys* keys = nullptr);

/// A result for each of `courses`, which are otherwise as `scenario` without its simulation, from
/// one scan. Those that `built` lacks are built and added.
std::vector<Result> count_courses(OpenSource& source, const Scenario& scenario,
                                  std::span<const std::shared_ptr<const Course>> courses,
                                  BuiltCourses& built, const Needs& needs,
                                  const Resources& resources);

/// The same for courses that stay at one layout.
std::vector<Result> count_layouts(OpenSource& source, const Scenario& scenario,
                                  std::span<const Layout> layouts, const Needs& needs,
                                  const Resources& resources);

/// simulate(), with what counting the replay's source has told of its keys.
SimulationResult simulate_after(const Result& counted, const Replay& replay, const Layout& layout,
                                const MitigationStack& stack, SimulationSettings settings,
                                const Resources& resources);

/// Counts the source, and simulates the scenarios that ask for it. Where a mitigation moves keys,
/// the source is then counted again on the layouts that it ended with, so that every figure
/// describes the same cluster.
void run_source(OpenSource& source, const ResultGroup& results, BuiltCourses built,
                const Needs& needs, const Resources& resources, TimingKeys* keys = nullptr);

}  // namespace skewbench
