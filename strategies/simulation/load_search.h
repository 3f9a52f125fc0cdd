#pragma once

// Searches for the largest offered load that a cluster bears, each step a pass of its own.

#include <skewbench/strategies/simulation/replay_pass.h>

#include <cstdint>
#include <functional>
#include <span>

namespace skewbench::simulation {

/// How many requests each pass measures: enough in all, and for each node's queue to settle.
struct SearchStretch {
  std::uint64_t least = 0;
  std::uint64_t per_node = 0;
};

inline constexpr SearchStretch kSloStretch{1'000'000, 4000};
inline constexpr SearchStretch kCapacityStretch{200'000, 2000};

/// Is told each further fraction of a search that is done.
using Advance = std::function<void(double)>;

/// About how many requests a search serves in all.
std::uint64_t search_requests(const Setup& setup, SearchStretch stretch);

/// The largest offered load at which p99 is within the target, to 1%. Of a long run it takes the
/// stretch where `windows`, those of the `whole`, are worst.
double find_slo_load(const Setup& setup, const SimulationResult& whole,
                     std::span<const Window> windows, const Advance& advance);

/// The largest offered load at which no node or tier server gets more ops than it can serve, to 1%.
double find_capacity(const Setup& setup, const SimulationResult& whole, const Advance& advance);

}  // namespace skewbench::simulation
