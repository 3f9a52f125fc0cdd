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
    std::uint64_t late_rows = late_rows_;
    rows_ += batch.size - row;
    for (; row < batch.size; ++row) {
      span.add(batch.times[row]);
      const std::uint64_t behind = static_cast<std::uint64_t>(span.last) - batch.times[row];
      step_back = std::max(step_back, behind);
      late_rows += behind > 1'000'000'000;
    }
    late_rows_ = late_rows;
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
  /// Whether the late rows would make a burst, if all came in one second.
  bool has_many_late_rows() const {
    return 10 * static_cast<double>(late_rows_) * all_.seconds() > static_cast<double>(rows_);
  }

 private:
  std::uint64_t warmup_left_;
  std::uint64_t step_back_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t late_rows_ = 0;  // By over a second.
  TimeSpan all_;
  TimeSpan measured_;
};

}  // namespace skewbench
