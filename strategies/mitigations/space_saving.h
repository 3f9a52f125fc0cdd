#pragma once

#include <skewbench/strategies/mitigations/keys.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace skewbench::routing {

/// The most frequent keys of a stream, in a fixed number of counters (Metwally, Agrawal and
/// El Abbadi, ICDT 2005). A tracked key came between `count - error` and `count` times.
class SpaceSaving {
 public:
  struct Counter {
    KeyId key = kNoKey;
    std::uint32_t count = 0;
    std::uint32_t error = 0;
  };

  /// Keys are below `keys`, and fewer than 2^32 are added between calls of clear().
  SpaceSaving(std::size_t counters, KeyId keys, MemoryBudget& memory)
      : counters_(memory.filled<Counter>(counters)),
        last_counter_(memory.filled<std::uint32_t>(keys)) {}

  void add(KeyId key) {
    // Masked, since a branch on whether the key is tracked would often be mispredicted.
    const std::uint32_t last = last_counter_[key];
    const std::uint32_t is_new = -static_cast<std::uint32_t>(counters_[last].key != key);
    const std::uint32_t taken = (last & ~is_new) | (sweep_ & is_new);
    Counter& counter = counters_[taken];
    counter.key = key;
    counter.error = (counter.error & ~is_new) | (least_ & is_new);
    ++counter.count;
    last_counter_[key] = taken;
    // Counts only rise, so a sweep finds a smallest one without keeping them in order. Each lap
    // raises `least_`, which cannot pass additions / counters: a step an addition, on average.
    for (sweep_ -= is_new;; ++sweep_) {
      if (sweep_ == size_) {
        sweep_ = 0;
        ++least_;
      }
      if (counters_[sweep_].count == least_) return;
    }
  }

  void clear() {
    std::ranges::fill(counters_, Counter{});
    sweep_ = 0;
    least_ = 0;
  }

  /// Those that were never used have a count of 0.
  std::span<const Counter> counters() const { return counters_; }
  void prefetch(std::span<const KeyId> keys) const { prefetch_each(last_counter_, keys); }

 private:
  std::vector<Counter> counters_;
  std::vector<std::uint32_t> last_counter_;  // By key. Another key may have taken it since.
  std::size_t size_ = counters_.size();
  std::uint32_t sweep_ = 0;
  // The count at `sweep_`. None is lower, and those before it are higher.
  std::uint32_t least_ = 0;
};

}  // namespace skewbench::routing
