#pragma once

#include <skewbench/model/replay.h>

#include <cstdint>
#include <memory>

namespace skewbench {

/// The same replay, for many readers: each piece of its order is produced by the first that asks
/// for it, and kept for the others. Past `memory`, later pieces are produced for each reader.
/// `replay` must outlive it.
std::unique_ptr<Replay> share_replay(const Replay& replay, std::uint64_t memory);

}  // namespace skewbench
