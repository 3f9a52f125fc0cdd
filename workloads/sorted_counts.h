#pragma once

#include <skewbench/core/key_arena.h>

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace skewbench {

struct CountedKey {
  std::string_view key;
  std::uint64_t requests = 0;
  std::uint64_t size = 0;
  bool is_write = false;
};

/// Sorts keys by their requests, the most first, and then by their text. It sorts a few at a time
/// while they are in cache and packs them, so a key takes little more than its text.
class SortedCounts {
 public:
  explicit SortedCounts(unsigned workers) : batches_(workers) {}

  /// Copies the row, and returns the bytes that it takes. Calls with the same `worker` must
  /// not overlap.
  std::size_t add(const CountedKey& row, unsigned worker);
  void visit_in_order(const std::function<void(const CountedKey&)>& visit);

 private:
  struct SortEntry {
    CountedKey row;
    /// The key's first 16 bytes in sorting order, which settle most ties without a look at it.
    std::array<std::uint64_t, 2> start{};

    explicit SortEntry(const CountedKey& from);
    bool operator<(const SortEntry& other) const;
  };

  struct alignas(64) SortBatch {
    std::vector<SortEntry> entries;
    KeyArena text;
    std::vector<std::vector<char>> packed;

    void pack();
  };

  std::vector<SortBatch> batches_;
};

}  // namespace skewbench
