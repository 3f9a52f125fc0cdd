#pragma once

#include <skewbench/harness/engine/diagnosis/window_sums.h>
#include <skewbench/harness/engine/step_result.h>
#include <skewbench/strategies/layout.h>
#include <skewbench/workloads/workload.h>

#include <cstdint>
#include <span>
#include <vector>

namespace skewbench {

/// The window for a timeline of this many requests: the `chosen` one, or if that is 0 then a
/// doubled one. Throws past the limit on windows.
std::uint64_t window_for(std::uint64_t requests, std::uint64_t chosen);

/// Calls `use(charge)`, where `charge(row, requests, work)` adds that many requests of a row of an
/// ordered block to the work of its `width` holders.
template <class Use>
void with_charge(const Layout& layout, double write_share, const KeyBlock& block,
                 std::span<const NodeId> holders, std::size_t width, const Use& use) {
  if (width == 1) {
    use([holders](std::size_t row, double requests, double* work) {
      if (holders[row] != kNoNode) work[holders[row]] += requests;
    });
    return;
  }
  const Serving serving{layout.stage().reads, layout.stage().copies};
  use([&](std::size_t row, double requests, double* work) {
    const auto live = without_padding(holders.subspan(row * width, width));
    const double writes = block.writes.empty() ? write_share : block.writes[row] > 0;
    for (std::size_t rank = 0; rank < live.size(); ++rank) {
      work[live[rank]] +=
          requests * (writes + (1 - writes) * serving.readers(live.size()).share_of(rank));
    }
  });
}

/// The peak load in each window of requests.
class Timeline {
 public:
  enum class Keeps { kAll, kWorst };

  /// `window` is a number of requests, or 0 for automatic or for windows of so many `seconds`.
  /// `write_share` is for blocks that do not record their writes. Keeps a reference to `layout`.
  Timeline(const Layout& layout, double write_share, std::uint64_t window, Keeps keeps,
           double seconds = 0);

  /// How many of each key's holders add() wants: all where reads are spread, or else the owner.
  static std::size_t width_for(const Layout& layout) {
    return layout.stage().spreads_reads() ? layout.width() : 1;
  }

  /// Throws past the limit on the number of windows.
  void add(const KeyBlock& block, std::span<const NodeId> holders);

  /// The last window may be short; as the worst of several, it has its peak_over_length().
  std::vector<Window> finish() { return sums_.finish(); }

 private:
  const Layout& layout_;
  double write_share_;
  WindowSums<Window> sums_;
};

/// The busiest partitions of each window, counted exactly. The windows are always doubled.
class HeatCounter {
 public:
  /// `window` is as for a Timeline. Keeps a reference to `layout`.
  HeatCounter(const Layout& layout, std::uint64_t window);

  void add(const KeyBlock& block, std::span<const KeyHash> hashes);
  std::vector<HeatWindow> finish() { return sums_.finish(); }

 private:
  const Layout& layout_;
  WindowSums<HeatWindow> sums_;
  std::vector<PartitionId> partitions_;
};

}  // namespace skewbench
