#pragma once

#include <skewbench/model/replay.h>
#include <skewbench/strategies/empty_key.h>
#include <skewbench/strategies/layout.h>
#include <skewbench/workloads/workload.h>

#include <functional>
#include <memory>
#include <span>

// Gives the requests for the empty key to its turns, in each form that a workload has.

namespace skewbench {

using BlockSink = std::function<void(const KeyBlock& block)>;

/// Null if none of them spreads the empty key.
const Layout* first_to_spread(std::span<const Layout> layouts);

/// The empty key stays one key in figures about keys, and its turns take all its traffic. Returns
/// the requests that they took.
std::uint64_t spread_counted(const KeyBlock& block, const BlockSink& sink);

/// Keeps the order. `turn` is the next one to use, and is advanced.
void spread_ordered(const KeyBlock& block, std::uint64_t& turn, const BlockSink& sink);

/// Null if the replay, which must outlive the result, has no empty key.
std::unique_ptr<Replay> spread_replay(const Replay& replay);

}  // namespace skewbench
