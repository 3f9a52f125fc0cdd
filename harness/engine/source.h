#pragma once

#include <skewbench/workloads/generators/generator.h>
#include <skewbench/workloads/traces/trace.h>

#include <memory>
#include <optional>
#include <string>

namespace skewbench {

struct PartitionStats;

/// Where load comes from: a generator with its options, statistics, or else a trace.
struct Source {
  std::string name;  ///< As tables print it.
  std::optional<Mixture> generator;
  GeneratorOptions options;
  TraceOptions trace;
  std::shared_ptr<const PartitionStats> stats;
  std::uint64_t warmup = 0;

  bool is_trace() const { return !generator && !stats; }
  /// As in WorkloadTotals.
  bool is_steady() const { return generator && open()->scan({}, {}).is_steady; }
  /// Without the parameters that have their defaults.
  std::string short_name() const { return generator ? generator->short_spec() : name; }

  /// Null for statistics, which have no keys.
  std::unique_ptr<Workload> open() const {
    if (stats) return nullptr;
    return generator ? make_generator(*generator, options) : open_trace(trace);
  }
};

/// Throws UsageError for options that the generator cannot serve.
inline Source generated_source(const Mixture& generator, const GeneratorOptions& options) {
  in_context("--workload " + generator.short_spec(), [&] { make_generator(generator, options); });
  return {generator.spec(), generator, options};
}

/// A source that is being read. One thread at a time may count it, any number of times.
struct OpenSource {
  explicit OpenSource(const Source& source) : stats(source.stats), workload(source.open()) {}
  explicit OpenSource(std::shared_ptr<Workload> given) : workload(std::move(given)) {}

  std::shared_ptr<const PartitionStats> stats;
  std::shared_ptr<Workload> workload;
};

}  // namespace skewbench
