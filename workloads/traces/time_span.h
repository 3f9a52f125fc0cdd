#pragma once

#include <skewbench/workloads/workload.h>

#include <algorithm>
#include <cstdint>
#include <limits>

namespace skewbench {

inline constexpr std::int64_t kEndOfTime = std::numeric_limits<std::int64_t>::max();

/// The first and the last of some times.
struct TimeSpan {
  std::int64_t first = kEndOfTime;
  std::int64_t last = kNoTime;

  void add(std::int64_t time) {
    first = std::min(first, time);
    last = std::max(last, time);
  }
  bool holds(std::int64_t time) const { return first <= time && time <= last; }
  /// 0 unless `first` is before `last`.
  double seconds() const {
    if (first >= last) return 0;
    return static_cast<double>(static_cast<std::uint64_t>(last) - first) / 1e9;
  }
};

}  // namespace skewbench
