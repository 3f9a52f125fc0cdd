#pragma once

#include <skewbench/core/large_vector.h>
#include <skewbench/core/permutation.h>
#include <skewbench/model/replay.h>

#include <cstdint>
#include <span>
#include <vector>

namespace skewbench {

/// A random order of requests in which key k comes exactly `counts[k]` times, readable from any
/// position. Immutable; memory follows the keys.
///
/// A position is shuffled and then looked up in an alias table (Walker, 1977) that is built in
/// whole numbers, so that every position has a key and no count is rounded.
class ShuffledCounts {
 public:
  /// The counts sum to at least 1.
  ShuffledCounts(std::vector<std::uint64_t> counts, RandomStream random);

  std::uint64_t size() const { return size_; }
  void read(std::uint64_t position, std::span<KeyIndex> keys) const;

 private:
  /// The first `split` of its positions belong to `first`, and the rest to `second`.
  void add_bucket(std::uint64_t split, KeyIndex first, KeyIndex second);

  std::uint64_t size_;
  Permutation shuffle_;
  int bucket_bits_ = 0;
  int key_bits_;
  // Reading waits for memory, so a bucket is one word: its two keys, and its split if that fits.
  LargeVector<std::uint64_t> buckets_;
  LargeVector<std::uint64_t> wide_splits_;
};

}  // namespace skewbench
