#pragma once

#include <skewbench/harness/live/key_names.h>

#include <cstdint>

namespace skewbench::live {

/// Moves those of the first `count` keys whose site differs, `batch` at a time: with MIGRATE
/// between shards, and with RENAME in the lab. Throws std::logic_error for a borrowed fleet.
void move_keys(const Fleet& fleet, const StoredKeys& before, const StoredKeys& after, KeyRef count,
               std::size_t batch);

/// The keys that have arrived by such a move or by a rebalance, as the servers count them.
std::uint64_t count_arrivals(const Fleet& fleet);

}  // namespace skewbench::live
