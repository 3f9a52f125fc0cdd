#pragma once

#include <skewbench/harness/engine/step_result.h>
#include <skewbench/strategies/layout.h>
#include <skewbench/workloads/workload.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

namespace skewbench {

/// The busiest partitions of each window, counted exactly in one pass over a stream of unknown
/// length. The windows are the timeline's, doubled until at most 128 are whole. It holds a count
/// for each partition in each of the eight or so sizes that may yet prove to be the right one.
class HeatCounter {
 public:
  static constexpr std::size_t kBusiest = 32;
  static constexpr std::size_t kMostWindows = 128;

  /// `window` is as for a Timeline. Keeps a reference to `layout`.
  HeatCounter(const Layout& layout, std::uint64_t window);

  /// Takes the ordered blocks.
  void add(const KeyBlock& block, std::span<const KeyHash> hashes);

  /// The last window may be short.
  std::vector<HeatWindow> finish();

 private:
  struct Scale {
    std::uint64_t window = 0;
    std::vector<std::uint64_t> requests;  // By partition, in the open window.
    HeatWindow open;
    std::vector<HeatWindow> closed;
  };

  void add_scale(std::uint64_t window);
  void close_window(std::size_t scale);

  const Layout& layout_;
  std::optional<std::int64_t> first_time_;
  std::deque<Scale> scales_;  // Each has windows twice as long as the one before.
  std::vector<PartitionId> partitions_;
};

}  // namespace skewbench
