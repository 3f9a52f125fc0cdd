#pragma once

#include <skewbench/workloads/traces/request_batch.h>

#include <algorithm>
#include <cstdint>

namespace skewbench {

/// Follows the times of a trace's rows, as they are played.
class TraceClock {
 public:
  explicit TraceClock(std::uint64_t warmup) : warmup_left_(warmup) {}

  void add(const RequestBatch& batch) {
    if (!batch.recorded.times) return;
    std::size_t row = 0;
    for (; row < batch.size && warmup_left_ > 0 && batch.requests[row] <= warmup_left_; ++row) {
      warmup_left_ -= batch.requests[row];
      all_.add(batch.times[row]);
    }
    if (row < batch.size) warmup_left_ = 0;
    TimeSpan span = measured_;
    std::uint64_t step_back = step_back_;
    for (; row < batch.size; ++row) {
      span.add(batch.times[row]);
      step_back = std::max(step_back, static_cast<std::uint64_t>(span.last) - batch.times[row]);
    }
    measured_ = span;
    step_back_ = step_back;
    all_ = {std::min(all_.first, span.first), std::max(all_.last, span.last)};
  }

  double seconds(bool with_warmup) const { return (with_warmup ? all_ : measured_).seconds(); }
  /// In seconds.
  double longest_step_back() const { return static_cast<double>(step_back_) / 1e9; }
  /// By more than rounding to seconds or a few slow requests would explain.
  bool is_far_from_sorted() const {
    return longest_step_back() > std::max(1.0, all_.seconds() / 10);
  }

 private:
  std::uint64_t warmup_left_;
  std::uint64_t step_back_ = 0;
  TimeSpan all_;
  TimeSpan measured_;
};

}  // namespace skewbench
