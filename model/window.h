#pragma once

#include <skewbench/core/error.h>
#include <skewbench/core/numbers.h>
#include <skewbench/model/cluster.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>

namespace skewbench {

inline constexpr std::uint64_t kMaxWindows = 1'000'000;

/// A stretch of requests in a timeline.
struct Window {
  std::uint64_t requests = 0;
  double peak_load = 0;
  /// One that a timed step adds has the first cluster's size plus its id in the second.
  NodeId hottest_node = 0;
  std::optional<double> time;  ///< Seconds from the first request of all to its own first.
  std::optional<std::uint64_t> misses;
  std::optional<std::uint64_t> steady_misses;  ///< Those of the same run without its timed step.
  std::uint64_t migration_ops = 0;
  bool is_after_step = false;  ///< At least in part.

  std::int64_t extra_misses() const { return static_cast<std::int64_t>(*misses - *steady_misses); }
};

inline double worst_peak_in(std::span<const Window> windows) {
  return std::ranges::max(windows, {}, &Window::peak_load).peak_load;
}

/// A run's last window may be short, and its own peak then mostly noise. The whole `length` of
/// requests that ends with it has at least this peak.
inline double peak_over_length(const Window& last, std::uint64_t length) {
  return last.peak_load * (static_cast<double>(last.requests) / static_cast<double>(length));
}

/// Which window of so many seconds a time is in, from 0. One on a boundary starts the next.
inline double window_number(double time, double seconds) {
  return std::floor((time + 5e-10) / seconds);
}

/// Throws UsageError if a timeline of this many is past the limit.
inline void check_window_count(std::uint64_t windows) {
  if (windows > kMaxWindows) {
    throw UsageError("the timeline is past the limit of {} windows; raise --window",
                     with_commas(kMaxWindows));
  }
}

}  // namespace skewbench
