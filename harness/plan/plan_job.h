#pragma once

#include <skewbench/harness/engine/scenario.h>
#include <skewbench/harness/report/table_writer.h>
#include <skewbench/model/planning/planner.h>
#include <skewbench/strategies/cluster_file.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace skewbench {

enum class Emit : std::uint8_t { kRedis, kValkey, kKafka, kWeights };
inline constexpr std::array<std::string_view, 4> kEmitNames{"redis", "valkey", "kafka", "weights"};

struct PlanJob {
  Scenario scenario;
  PlanGoal goal;
  std::optional<Emit> emit;  ///< In place of `format`.
  Format format = Format::kText;
  std::optional<ClusterFile> file;  ///< That the cluster is from.
};

struct PlanOutput {
  std::string text;
  std::vector<std::string> notes;  ///< With the remarks on the plan, unless `text` has them.
};

/// Counts the scenario, and plans moves or, where it deals no partitions, tunes weights. Throws
/// UsageError, before any work if it can, for a job that makes no sense.
PlanOutput run_plan_job(const PlanJob& job, const Resources& resources);

}  // namespace skewbench
