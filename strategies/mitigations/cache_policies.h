#pragma once

// Which keys a cache admits and evicts. A cache is compiled for each policy, so a policy hides the
// functions of LruPolicy that it changes, and none is virtual.

#include <skewbench/strategies/mitigations/frequency_sketch.h>
#include <skewbench/strategies/mitigations/layer.h>
#include <skewbench/strategies/mitigations/lru_caches.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace skewbench::routing {

struct CacheShape {
  std::uint32_t caches = 1;
  std::uint32_t capacity = 0;  ///< Of each.
};

class LruPolicy : public LruCaches {
 public:
  LruPolicy(CacheShape shape, const Pass& pass)
      : LruCaches(shape.caches, shape.capacity, pass.end, pass.keys.count(), pass.memory) {}

  // These four need a capacity above 0.
  /// Comes before the lookup of every read.
  void note_read(std::uint32_t /*cache*/, KeyId /*key*/) {}
  void hit(Index entry) { touch(entry); }
  /// For an entry that was invalidated or has expired.
  void remove(Index entry) { erase(entry); }
  /// Offers the value that a miss fetched.
  void offer(std::uint32_t cache, const Request& request, const CachedValue& fetched) {
    put(cache, request.key, fetched);
  }

  /// An entry is a key's 8-byte hash and two links.
  std::uint64_t state_bytes() const { return 16 * held(); }
};

/// Admits a key only if it is read more often than the one that it would evict.
class TinyLfuPolicy : public LruPolicy {
 public:
  TinyLfuPolicy(CacheShape shape, const Pass& pass) : LruPolicy(shape, pass), keys_(pass.keys) {
    for (std::uint32_t i = 0; i < shape.caches && shape.capacity > 0; ++i)
      filters_.push_back({{shape.capacity, pass.memory}});
  }

  /// Most keys are admitted nowhere.
  Index find(std::uint32_t cache, KeyId key) const {
    return first_holder(key) == kNoEntry ? kNoEntry : LruPolicy::find(cache, key);
  }

  void note_read(std::uint32_t cache, KeyId key) {
    FrequencySketch& sketch = filters_[cache].sketch;
    last_reads_ = sketch.add(sketch.cells(keys_.fingerprint(key)));
  }

  void offer(std::uint32_t cache, const Request& request, const CachedValue& fetched) {
    if (is_full(cache)) {
      Filter& filter = filters_[cache];
      if (const KeyId victim = key_of(oldest(cache)); victim != filter.victim) {
        filter.victim = victim;
        filter.victim_cells = filter.sketch.cells(keys_.fingerprint(victim));
      }
      if (last_reads_ <= filter.sketch.estimate(filter.victim_cells)) return;
    }
    LruPolicy::offer(cache, request, fetched);
  }

  std::uint64_t state_bytes() const {
    std::uint64_t bytes = LruPolicy::state_bytes();
    for (const Filter& filter : filters_) bytes += filter.sketch.packed_bytes();
    return bytes;
  }

 private:
  struct Filter {
    FrequencySketch sketch;
    KeyId victim = kNoKey;  // It seldom changes, so its cells are kept.
    FrequencySketch::Cells victim_cells = {};
  };

  const KeyStates& keys_;
  std::vector<Filter> filters_;   // By cache.
  std::uint32_t last_reads_ = 0;  // Of the key that was read last, which is the one on offer.
};

/// Admits only the keys that a perfect cache would hold.
class OraclePolicy : public LruPolicy {
 public:
  OraclePolicy(CacheShape shape, const Pass& pass)
      : LruPolicy(shape, pass),
        source_(pass.keys.source()),
        count_(shape.capacity),
        is_hottest_(pass.memory.filled<std::uint8_t>(source_.count())) {
    pass.memory.claim(static_cast<double>(source_.count()) * sizeof(ShareOfKey));
  }

  void offer(std::uint32_t cache, const Request& request, const CachedValue& fetched) {
    if (request.position >= phase_end_) start_phase(request.position);
    if (is_hottest_[request.key] != 0) LruPolicy::offer(cache, request, fetched);
  }

 private:
  [[gnu::noinline]] void start_phase(std::uint64_t position) {
    for (const ShareOfKey& old : hottest_) is_hottest_[old.key] = 0;
    hottest_.clear();
    for (double least = 1; hottest_.size() < count_ && least > 0;) {
      least = least > 1e-15 ? least / 8 : 0;
      hottest_ = source_.true_shares(position, least);
    }
    hottest_.resize(std::min(hottest_.size(), count_));
    for (const ShareOfKey& hot : hottest_) is_hottest_[hot.key] = 1;
    phase_end_ = source_.phase_end(position);
  }

  const KeySource& source_;
  std::size_t count_;
  std::vector<std::uint8_t> is_hottest_;
  std::vector<ShareOfKey> hottest_;
  std::uint64_t phase_end_ = 0;
};

/// SIEVE (Zhang, Yang, Yue, Vigfusson and Rashmi, NSDI 2024). Entries stay in order of arrival. A
/// hand goes from old to new, and evicts the first that has had no hit since it last came by.
class SievePolicy : public LruPolicy {
 public:
  SievePolicy(CacheShape shape, const Pass& pass)
      : LruPolicy(shape, pass), hands_(pass.memory.filled<Index>(shape.caches)) {
    for (std::uint32_t cache = 0; cache < shape.caches; ++cache) hands_[cache] = end(cache);
  }

  void hit(Index entry) { value(entry).hits = 1; }

  void remove(Index entry) {
    if (Index& hand = hands_[cache_of(entry)]; hand == entry) hand = newer(entry);
    erase(entry);
  }

  void offer(std::uint32_t cache, const Request& request, const CachedValue& fetched) {
    if (is_full(cache)) {
      Index& hand = hands_[cache];
      while (hand == end(cache) || std::exchange(value(hand).hits, 0) > 0) hand = newer(hand);
      remove(hand);
    }
    put(cache, request.key, fetched);
  }

 private:
  std::vector<Index> hands_;  // By cache.
};

/// S3-FIFO, as in Algorithm 1 of Yang, Zhang, Qiu, Yue and Rashmi (SOSP 2023). A key starts in a
/// small queue. It goes on to the main one after two hits, or if it returns while it is a ghost.
/// Both queues lie in one order, the main one first.
class S3FifoPolicy : public LruPolicy {
 public:
  S3FifoPolicy(CacheShape shape, const Pass& pass)
      : LruPolicy(shape, pass),
        capacity_(shape.capacity),
        ghosts_(shape.caches, shape.capacity - shape.capacity / 10, pass.end, pass.keys.count(),
                pass.memory),
        small_(pass.memory.filled<SmallQueue>(shape.caches)) {
    for (std::uint32_t cache = 0; cache < shape.caches; ++cache) small_[cache].oldest = end(cache);
  }

  void hit(Index entry) {
    constexpr std::uint8_t kMostHits = 3;
    value(entry).hits += value(entry).hits < kMostHits ? 1 : 0;
  }

  void remove(Index entry) {
    if (!value(entry).is_main) leave_small(entry);
    erase(entry);
  }

  void offer(std::uint32_t cache, const Request& request, const CachedValue& fetched) {
    SmallQueue& small = small_[cache];
    while (is_full(cache)) 10 * small.size >= capacity_ ? evict_small(cache) : evict_main(cache);
    const Index entry = put(cache, request.key, fetched);
    if (const Index ghost = ghosts_.find(cache, request.key); ghost != kNoEntry) {
      ghosts_.erase(ghost);
      value(entry).is_main = true;
      move_before(entry, small.oldest);
    } else if (small.size++ == 0) {
      small.oldest = entry;
    }
  }

  void prefetch(std::span<const KeyId> keys) const {
    LruPolicy::prefetch(keys);
    ghosts_.prefetch(keys);
  }

  /// A ghost is a fingerprint and a time, of 4 bytes each.
  std::uint64_t state_bytes() const { return LruPolicy::state_bytes() + 8 * ghosts_.held(); }

 private:
  struct SmallQueue {
    Index oldest = 0;  // The cache's end() if it is empty.
    std::uint64_t size = 0;
  };

  void leave_small(Index entry) {
    SmallQueue& small = small_[cache_of(entry)];
    if (small.oldest == entry) small.oldest = newer(entry);
    --small.size;
  }

  void evict_small(std::uint32_t cache) {
    for (const SmallQueue& small = small_[cache]; small.size > 0;) {
      const Index entry = small.oldest;
      leave_small(entry);
      if (value(entry).hits < 2) {
        ghosts_.put(cache, key_of(entry), {});
        return erase(entry);
      }
      value(entry).hits = 0;
      value(entry).is_main = true;
      if (10 * (size(cache) - small.size) > 9 * capacity_) evict_main(cache);
    }
  }

  void evict_main(std::uint32_t cache) {
    for (Index entry = oldest(cache); value(entry).hits > 0; entry = oldest(cache)) {
      --value(entry).hits;
      move_before(entry, small_[cache].oldest);
    }
    erase(oldest(cache));
  }

  std::uint64_t capacity_;
  LruCaches ghosts_;               // Never hit, so in order of arrival.
  std::vector<SmallQueue> small_;  // By cache.
};

}  // namespace skewbench::routing
