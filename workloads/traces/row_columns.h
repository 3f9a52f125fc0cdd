#pragma once

#include <skewbench/workloads/traces/format.h>

#include <cstdint>
#include <span>

namespace skewbench {

/// Several rows, as a column for each part of a TraceRow. All but the keys may be empty.
struct RowColumns {
  static constexpr std::size_t kMostRows = 1 << 10;
  /// For a row's count, and for its bytes.
  static constexpr std::uint64_t kMostAmount = std::uint64_t{1} << 52;

  std::span<const char* const> key_starts;  ///< Keys are padded, and within the limit.
  std::span<const char* const> key_stops;
  std::span<const std::uint64_t> counts;
  std::span<const std::uint64_t> sizes;
  bool sizes_are_totals = false;
  std::span<const std::uint64_t> writes;  ///< 0 or 1.
  std::span<const std::int64_t> times;
  std::span<const ClientHash> clients;

  TraceRow row(std::size_t i) const {
    const std::uint64_t size = sizes.empty() ? 0 : sizes[i];
    return {.key = {key_starts[i], key_stops[i]},
            .count = counts.empty() ? 1 : counts[i],
            .size = sizes_are_totals ? 0 : size,
            .bytes = sizes_are_totals ? size : 0,
            .write = !writes.empty() && writes[i] != 0,
            .time = times.empty() ? kNoTime : times[i],
            .client = clients.empty() ? kNoClient : clients[i]};
  }
};

}  // namespace skewbench
