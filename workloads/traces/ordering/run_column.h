#pragma once

#include <skewbench/workloads/traces/spool_file.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace skewbench {

/// A number for each request of a trace, on disk and readable from any position. It takes a few
/// bytes for each run of equal numbers, the fewer the closer a number is to the one before.
class RunColumn {
 public:
  /// The positions from `start` up to `end` have `value`, and those on either side another.
  struct ValueRun {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t value = 0;
  };

  void append(std::uint64_t value, std::uint64_t repeats) {
    if (value != last_.value) start_run(value);
    last_.end += repeats;
  }

  /// Visits, whole and in order, the runs that have a position from `start` up to `end`.
  void visit(std::uint64_t start, std::uint64_t end,
             const std::function<void(const ValueRun&)>& visitor) const;

 private:
  /// Each run is written as its length and the step to the next one's value.
  struct RunBlock {
    std::uint64_t start = 0;
    std::uint64_t value = 0;
    std::uint64_t offset = 0;
  };

  void start_run(std::uint64_t value);

  SpoolFile spool_;
  std::vector<RunBlock> blocks_{1};
  std::vector<char> last_block_;  // The others are in `spool_`.
  ValueRun last_;                 // In no block, as it may grow.
};

}  // namespace skewbench
