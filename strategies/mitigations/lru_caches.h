#pragma once

#include <skewbench/core/random.h>
#include <skewbench/strategies/mitigations/keys.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace skewbench::routing {

/// The entries of several caches of one size, each in order of use. All the entries for one key
/// can be reached without a search, whatever the number of caches.
class LruCaches {
 public:
  using Index = std::uint32_t;
  static constexpr Index kNoEntry = 0;

  /// What a cache knows of the value in an entry.
  struct CachedValue {
    double expires = 0;
    std::uint32_t version = 0;
    bool stale = false;
    // For the policy.
    std::uint8_t hits = 0;
    bool is_main = false;
  };

  /// At most `most_entries` are ever held in all, which spares memory for caches that cannot fill.
  /// Unless many caches may hold one key, its few entries are simply walked.
  LruCaches(std::uint32_t caches, std::uint32_t capacity, std::uint64_t most_entries, KeyId keys,
            MemoryBudget& memory, bool has_many_holders = true)
      : capacity_(capacity),
        is_single_(caches == 1),
        sizes_(memory.filled<std::uint32_t>(caches)),
        first_holder_(memory.filled<Index>(keys)) {
    const std::uint64_t total = caches + std::min(std::uint64_t{caches} * capacity, most_entries);
    memory.claim(static_cast<double>(total) * (sizeof(Entry) + sizeof(Chains)));
    if (total > std::numeric_limits<Index>::max()) {
      throw UsageError("the caches would hold over 4e9 entries in all; use fewer or smaller ones");
    }
    entries_.reserve(total);
    if (caches > 1) {
      chains_.reserve(total);
      chains_.resize(caches);
      if (has_many_holders) buckets_ = memory.filled<Index>(std::bit_ceil(4 * total));
    }
    // Entry c heads the ring of cache c, so no real entry is kNoEntry.
    for (Index cache = 0; cache < caches; ++cache)
      entries_.push_back({.older = cache, .newer = cache});
  }

  Index find(std::uint32_t cache, KeyId key) const {
    if (is_single_) return first_holder_[key];
    if (buckets_.empty()) {
      Index entry = first_holder_[key];
      while (entry != kNoEntry && cache_of(entry) != cache) entry = chains_[entry].next_holder;
      return entry;
    }
    Index entry = buckets_[bucket_of(cache, key)];
    while (entry != kNoEntry && (key_of(entry) != key || cache_of(entry) != cache)) {
      entry = chains_[entry].next_in_bucket;
    }
    return entry;
  }

  /// These walk the entries for one key, in all the caches.
  Index first_holder(KeyId key) const { return first_holder_[key]; }
  Index next_holder(Index entry) const {
    return chains_.empty() ? kNoEntry : chains_[entry].next_holder;
  }

  CachedValue& value(Index entry) { return entries_[entry].value; }
  KeyId key_of(Index entry) const { return entries_[entry].key; }
  std::uint32_t cache_of(Index entry) const { return entries_[entry].cache; }
  bool is_full(std::uint32_t cache) const { return sizes_[cache] == capacity_; }
  std::uint32_t size(std::uint32_t cache) const { return sizes_[cache]; }
  /// These walk one cache, from its oldest entry to end().
  Index oldest(std::uint32_t cache) const { return entries_[cache].newer; }
  Index newer(Index entry) const { return entries_[entry].newer; }
  static Index end(std::uint32_t cache) { return cache; }
  std::uint64_t held() const {
    return std::accumulate(sizes_.begin(), sizes_.end(), std::uint64_t{0});
  }

  void touch(Index entry) { move_before(entry, end(cache_of(entry))); }

  /// `next` is another entry of the same cache, or its end().
  void move_before(Index entry, Index next) {
    leave_ring(entry);
    join_ring(entry, next);
  }

  /// The cache does not hold the key, which becomes its newest. If it is full, its oldest goes.
  Index put(std::uint32_t cache, KeyId key, CachedValue value) {
    Index entry = oldest(cache);
    if (is_full(cache)) {
      unlink(entry);
    } else {
      ++sizes_[cache];
      entry = take_unused();
    }
    Entry& fresh = entries_[entry];
    fresh.value = value;
    fresh.key = key;
    fresh.cache = cache;
    join_ring(entry, end(cache));
    const Index next = std::exchange(first_holder_[key], entry);
    if (is_single_) return entry;
    chains_[entry].previous_holder = kNoEntry;
    chains_[entry].next_holder = next;
    chains_[next].previous_holder = entry;
    if (buckets_.empty()) return entry;
    chains_[entry].next_in_bucket = std::exchange(buckets_[bucket_of(cache, key)], entry);
    return entry;
  }

  void erase(Index entry) {
    unlink(entry);
    --sizes_[cache_of(entry)];
    entries_[entry].newer = std::exchange(first_unused_, entry);
  }

  void prefetch(std::span<const KeyId> keys) const { prefetch_each(first_holder_, keys); }

 private:
  struct alignas(32) Entry {
    CachedValue value;
    KeyId key = kNoKey;
    std::uint32_t cache = 0;
    Index older = 0;
    Index newer = 0;
  };

  /// Only several caches need these. Without them, two entries fit a cache line.
  struct Chains {
    Index previous_holder = kNoEntry;
    Index next_holder = kNoEntry;
    Index next_in_bucket = kNoEntry;
  };

  std::size_t bucket_of(std::uint32_t cache, KeyId key) const {
    return mix(pair_of(cache, key)) & (buckets_.size() - 1);
  }

  Index take_unused() {
    if (first_unused_ != kNoEntry) return std::exchange(first_unused_, newer(first_unused_));
    entries_.emplace_back();
    if (!is_single_) chains_.emplace_back();
    return static_cast<Index>(entries_.size() - 1);
  }

  void unlink(Index entry) {
    leave_ring(entry);
    const Entry& old = entries_[entry];
    if (is_single_) {
      first_holder_[old.key] = kNoEntry;
      return;
    }
    const Chains& chained = chains_[entry];
    (chained.previous_holder == kNoEntry ? first_holder_[old.key]
                                         : chains_[chained.previous_holder].next_holder) =
        chained.next_holder;
    chains_[chained.next_holder].previous_holder = chained.previous_holder;
    if (buckets_.empty()) return;
    Index* link = &buckets_[bucket_of(old.cache, old.key)];
    while (*link != entry) link = &chains_[*link].next_in_bucket;
    *link = chained.next_in_bucket;
  }

  void leave_ring(Index entry) {
    const Entry& leaver = entries_[entry];
    entries_[leaver.older].newer = leaver.newer;
    entries_[leaver.newer].older = leaver.older;
  }

  void join_ring(Index entry, Index next) {
    Entry& joiner = entries_[entry];
    joiner.newer = next;
    joiner.older = std::exchange(entries_[next].older, entry);
    entries_[joiner.older].newer = entry;
  }

  std::uint32_t capacity_;
  bool is_single_;
  std::vector<std::uint32_t> sizes_;
  std::vector<Index> first_holder_;
  std::vector<Entry> entries_;
  std::vector<Chains> chains_;     // By entry.
  Index first_unused_ = kNoEntry;  // A list through `newer`.
  // Finds an entry by cache and key, where a key has many. Nearly every miss swaps an entry, which
  // a chain through the entries takes far better than an open-addressed map does.
  std::vector<Index> buckets_;
};

}  // namespace skewbench::routing
