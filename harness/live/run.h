#pragma once

#include <skewbench/harness/live/job.h>
#include <skewbench/harness/report/held_table.h>

#include <functional>
#include <string>
#include <vector>

namespace skewbench::live {

/// What the servers counted, beside what was predicted. The findings put it into words.
struct LiveTables {
  HeldTable nodes{"live",
                  {"step", "node", "predicted_requests", "measured_requests", "predicted_keys",
                   "measured_keys", "requests_per_s", "p50_ms", "p99_ms"}};
  HeldTable steps{
      "live_steps",
      {"step", "change", "workload", "strategy", "mitigation", "servers", "predicted_requests",
       "measured_requests", "predicted_moved_keys", "measured_moved_keys"}};
  std::vector<std::string> caveats;  ///< Reasons why a measurement may be off.
};

/// Runs `work` with the resources that it may use.
using WithResources = std::function<void(const std::function<void(const Resources&)>& work)>;

/// Takes the job through its steps, and adds to its notes. However it ends, nothing of it is left
/// on any server.
LiveTables run_live_job(LiveJob& job, LiveSettings settings, const WithResources& with_resources);

}  // namespace skewbench::live
