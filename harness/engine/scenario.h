#pragma once

#include <skewbench/harness/engine/source.h>
#include <skewbench/harness/engine/step.h>
#include <skewbench/strategies/simulation/simulation.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace skewbench {

/// Where keys go at step 0 and after each step of a resize.
struct Course {
  std::vector<Stage> stages;
  std::vector<Step>
      pending;           ///< The steps from the first WorstFailure on, which have no stages yet.
  std::string strategy;  ///< At step 0, as tables print it.
  std::string hash;
  double bytes = 0;  ///< What building its layouts and counting on them takes.

  const Cluster& cluster(std::size_t step = 0) const { return *stages[step].cluster; }
};

/// What turns loads into real units. A node's limits are those of one of median size at step 0.
struct Units {
  std::optional<double> rate;  ///< Requests a second; by default from a trace's times.
  std::optional<double> node_rate;
  std::optional<double> node_memory;
};

/// One combination of a study. Scenarios that point to the same source or course share its work.
struct Scenario {
  std::uint64_t number = 1;
  std::shared_ptr<const Source> source;
  std::shared_ptr<const Course> course;
  std::shared_ptr<const MitigationStack> mitigation;
  /// The course without the copies that the mitigation adds; otherwise `course` itself.
  std::shared_ptr<const Course> plain_course;
  SimulationSettings settings;
  /// Its requests are replayed in order. Otherwise each key is only counted and placed.
  bool is_simulated = false;
  std::optional<Measure> by;  ///< By default the first that the source has.
  Units units;
  /// Its nodes are real, but nothing said how their system places keys.
  bool assumes_strategy = false;

  /// Whether steps 0 and 1 are the two parts of one simulated run.
  bool is_timed() const { return is_simulated && settings.resize_at > 0; }
};

/// What to work out besides the load of each node and what each step moves.
struct Needs {
  bool flows = false;
  bool hot_keys = false;
  bool diagnosis = false;
  bool partitions = false;
  bool timeline = false;
  bool window_peak = false;
  bool slo_load = false;
  bool later_steps = false;  ///< Simulate the steps after step 0 too.
  bool lookup_rate = false;
  bool lookup_times = false;
  bool bursts = false;  ///< The diagnosis looks at windows too, so a trace is read in order.
  bool patterns = false;
  bool steady_misses = false;  ///< A timed step of node caches is compared with a run without it.
  bool remedies = false;       ///< With a diagnosis. Keeps what a FollowUp needs to try them.
  std::uint64_t window = 0;    ///< Of the timeline; 0 for automatic.
  double window_seconds = 0;   ///< In its place, in a trace's own time.
  bool heat = false;

  bool has_windows() const { return timeline || heat; }

  /// Whether any of these comes from a simulation, where there is one.
  bool shows_operations() const { return diagnosis || timeline || later_steps; }
};

inline constexpr Needs kEveryNeed{true, true, true, true, true, true, true,
                                  true, true, true, true, true, true};

}  // namespace skewbench
