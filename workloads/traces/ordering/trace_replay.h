#pragma once

#include <skewbench/workloads/traces/counting/key_table.h>
#include <skewbench/workloads/traces/ordering/request_order.h>
#include <skewbench/workloads/workload.h>

#include <cstdint>
#include <memory>

namespace skewbench {

/// Replays a trace whose keys are all in `table`: in `order`, or shuffled by `seed` if `totals`
/// says that its order means nothing. `table` and `order` must outlive the replay. Throws
/// UsageError if the warm-up leaves no requests.
std::unique_ptr<Replay> replay_trace(const KeyTable& table, const RequestOrder& order,
                                     const WorkloadTotals& totals, std::uint64_t warmup,
                                     std::uint64_t seed);

}  // namespace skewbench
