#pragma once

#include <skewbench/strategies/simulation/replay_pass.h>

#include <cstdint>
#include <span>
#include <vector>

namespace skewbench::simulation {

/// Cuts the measured requests of a pass into windows, and sums up each.
class WindowCutter {
 public:
  /// Windows of `length` requests or, if that is not 0, of so many of the replay's `seconds`.
  WindowCutter(const ReplayPass& pass, const Replay& replay, std::uint64_t length,
               double seconds = 0);

  /// A window in time ends with the replay, and one of a length may end past it.
  std::uint64_t window_end() const { return end_; }
  /// Ends the window where the pass has got to.
  Window close();

 private:
  std::optional<double> time_at(std::uint64_t position) const {
    return time_of_request(replay_, position - replay_.warmup());
  }
  std::uint64_t find_end() const;

  const ReplayPass& pass_;
  const Replay& replay_;
  std::uint64_t length_;
  double seconds_;
  std::uint64_t start_ = replay_.warmup();
  std::uint64_t end_ = find_end();
  std::vector<std::uint64_t> ops_before_;
  std::uint64_t misses_before_ = 0;
  std::uint64_t migration_ops_before_ = 0;
};

/// Start-up is to blame only if the very first window is worse than all of the second half.
std::optional<Settled> settled_after_start(std::span<const Window> windows, double whole_peak,
                                           double late_peak);

/// Sets what the step cost in misses, from windows that have their steady ones.
void sum_extra_misses(std::span<const Window> windows, Aftermath& after);

}  // namespace skewbench::simulation
