#pragma once

#include <skewbench/core/key_arena.h>
#include <skewbench/harness/engine/result.h>
#include <skewbench/strategies/layout.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench {

/// Keys to time lookups with, spelled out beforehand so that no timing includes making them.
class TimingKeys {
 public:
  /// Copies keys until there are enough. Any number of threads may call it.
  void offer(std::span<const std::string_view> keys);

  /// The keys offered, repeated if they are few. At least one must have been offered.
  std::vector<std::string_view> views() const;

 private:
  std::mutex mutex_;
  std::atomic<bool> full_ = false;
  KeyArena text_;
  std::vector<std::string_view> keys_;
};

/// Times a layout with Google Benchmark. `each_part` adds lookup_ns and hash_ns. The more `layouts`
/// a sweep has to time, the shorter each timing is. Run nothing else meanwhile.
Throughput time_lookups(const Layout& layout, const TimingKeys& keys, bool each_part,
                        std::size_t layouts);

}  // namespace skewbench
