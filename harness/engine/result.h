#pragma once

#include <skewbench/harness/engine/diagnosis.h>
#include <skewbench/harness/engine/scenario.h>
#include <skewbench/harness/engine/step_result.h>
#include <skewbench/model/evenness.h>

#include <memory>
#include <optional>
#include <vector>

namespace skewbench {

struct Whereabouts;
struct WorkloadFacts;

/// Whether enough keys were counted to say how many each of this many places has.
bool supports_key_figures(const WorkloadTotals& totals, std::size_t places);

/// The shares that one resize step moves. With copies they are shares of all copies.
struct Movement {
  std::optional<std::uint64_t> keys;
  std::optional<double> key_share;
  std::optional<double> request_share;
  std::optional<double> byte_share;
  std::optional<std::uint64_t> stored_bytes;
  double optimal_share = 0;
  std::optional<double> needless_share;
};

/// Timings are CPU time on one thread, and are empty if they were not taken.
struct Throughput {
  std::optional<double> lookups_per_s;  ///< In batches, the hash included.
  std::optional<double> lookup_ns;      ///< One key at a time, the hash included.
  std::optional<double> hash_ns;        ///< In batches.
  std::optional<double> build_ms;
  std::uint64_t table_bytes = 0;
};

/// One scenario's findings. Parts that were not asked for in Needs are empty.
struct Result {
  Scenario scenario;  ///< Its course has no steps pending.
  std::shared_ptr<const WorkloadFacts> workload;
  Measure by = Measure::kRequests;
  std::vector<std::shared_ptr<const StepResult>> steps;
  std::shared_ptr<const Whereabouts> start;
  std::optional<Diagnosis> diagnosis;
  std::optional<std::vector<Remedy>> remedies;  ///< If they were tried.
  std::vector<std::string> notes;
  Throughput throughput;
  /// In advice, the keys that change node to get from what runs now to step 0.
  std::uint64_t moved_before = 0;

  const Course& course() const { return *scenario.course; }
  const WorkloadTotals& totals() const;
  const StepResult& step(std::size_t number = 0) const { return *steps[number]; }

  /// Whether the source has the measure, and enough of it to give each node's figure.
  bool has(Measure measure) const;
  /// Whether the step shows the mitigation's work, as it does unless Needs left that out.
  bool has_work_at(std::size_t number) const {
    return !scenario.is_simulated || step(number).costs;
  }
  /// The measure by which keys are ranked: `by`, unless keys do not differ in that.
  Measure key_measure() const;

  /// The requests that were measured.
  std::uint64_t offered() const;
  /// Those that a step served: all, but on either side of a timed step.
  std::uint64_t offered_at(std::size_t number) const;
  /// The share of writes: as recorded in a trace, or else as chosen.
  double writes() const;
  /// An amount in real units: sampled keys are scaled up to all keys, and requests are requests.
  double scaled(const Load& load, Measure measure) const;
  /// A key's or a partition's part of the whole workload.
  double share_of(const Load& load, Measure measure) const;

  /// What each node has, as a part of what was offered.
  std::vector<double> shares(std::size_t number, Measure measure) const;
  Evenness evenness(std::size_t number, Measure measure) const;
  Evenness evenness(std::size_t number = 0) const { return evenness(number, by); }
  /// The busiest node's work per unit of size, over that at step 0; nothing if that had none.
  std::optional<double> peak_change(std::size_t number) const { return peak_change(number, *this); }
  /// The same against step 0 of another result of this source.
  std::optional<double> peak_change(std::size_t number, const Result& base) const;
  /// The part of the requests, or else of `by`, that finds no live copy.
  double unavailable_share(std::size_t number) const;
  Movement movement(std::size_t number) const;
  /// Without a simulation, those of the copies alone.
  Costs costs() const;
  /// The part of the cluster's throughput that can be used before a node, or a server of a shared
  /// tier, is full. Infinite if nothing has any work.
  double usable_capacity() const;

  /// Requests a second, if they were given or the trace has times.
  std::optional<double> rate() const;
  /// How much of its rate or memory each node uses, whichever is more; empty without such limits.
  std::vector<double> utilization(std::size_t number) const;
};

}  // namespace skewbench
