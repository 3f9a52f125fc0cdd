#pragma once

#include <skewbench/harness/catalogs.h>
#include <skewbench/harness/engine/scenario.h>
#include <skewbench/strategies/cluster_file.h>

#include <optional>
#include <string>
#include <vector>

namespace skewbench {

/// One value of an axis. An optional one is passed over, with a note, where it cannot serve.
template <class Choice>
struct Candidate {
  Choice choice;
  bool is_optional = false;
};

/// A run, described: every combination of its lists is a Scenario. An empty list stands for the
/// default, which is that of the option of the same name.
struct Study {
  std::vector<Source> sources;  ///< Their seeds and warm-ups are set from those below.
  std::vector<double> writes;

  std::vector<Candidate<StrategyChoice>> strategies;
  std::vector<HashChoice> hashes;
  std::shared_ptr<const EncodingInfo> encoding;

  std::optional<ClusterFile> cluster;  ///< In place of `nodes` and `zones`.
  std::vector<std::uint64_t> nodes;
  std::uint64_t zones = 0;
  std::vector<PartitionId> partitions;
  std::vector<Dealing> dealings;
  std::vector<std::uint32_t> copies;
  std::vector<Reads> reads;
  bool may_guess_copies = false;  ///< Take 1 where the cluster's file does not say.

  std::vector<Step> steps;
  bool steps_are_optional = false;

  std::vector<Candidate<MitigationStack>> mitigations;
  std::vector<std::uint32_t> clients;
  std::vector<double> rhos;
  std::uint64_t warmup = 0;
  bool latency = false;
  bool constant_service = false;
  std::vector<std::uint32_t> fanouts;
  std::vector<std::uint64_t> node_caches;
  std::vector<double> resize_ats;
  /// Those that have no list or field of their own here: the target, arrivals and migration.
  SimulationSettings simulation;
  bool keeps_order = false;     ///< A trace can be replayed later, as remedies need.
  bool always_replays = false;  ///< Even where counting would do.

  std::uint64_t seed = 1;
  std::uint64_t seeds = 1;
  std::uint32_t layouts = 1;  ///< Only of strategies that hash the nodes' names.
  std::optional<Measure> by;
  Units units;

  /// With any mitigation `none` is replayed too, so that every row has the same columns.
  bool replays() const;
};

/// Reads a size or a change of size, such as `24` or `-1`, or a step such as `fail=any`, and any
/// file that it names. `format` is that of the first cluster. Throws UsageError, or RunError for a
/// file.
Step parse_step(const std::string& text, const Catalogs& catalogs,
                const std::optional<ClusterFormatChoice>& format = {});

struct Sweep {
  std::vector<Scenario> scenarios;  ///< Numbered from 1, in the order of the axes.
  std::vector<std::string> notes;
};

/// Throws UsageError if a sweep of this many is past the limit.
void check_scenario_limit(double scenarios);

/// Checks every step of every combination, and builds no placement. Throws UsageError, or
/// OverBudget if the clusters and any one course would not fit `memory`.
Sweep expand(Study study, const Catalogs& catalogs, std::uint64_t memory);

}  // namespace skewbench
