#pragma once

#include <skewbench/model/replay.h>
#include <skewbench/workloads/traces/counting/page_buffer.h>
#include <skewbench/workloads/traces/request_batch.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace skewbench {

/// A key's requests. Its text follows it in memory and its other totals come just before it, so
/// one visit reads them all. A short key is filled up to its KeyWords.
struct KeyEntry {
  std::uint64_t requests;
  KeyIndex index;  ///< Its place in the table's order.
  std::uint32_t length;

  std::string_view key() const { return {reinterpret_cast<const char*>(this + 1), length}; }
};

/// The totals that a table keeps only for a trace that records them, by their distance in words
/// from the entry.
enum class KeyColumn : std::uint8_t { kNone, kWrites, kBytes, kStored };

/// Sums requests by key, within a budget of memory.
///
/// Entries lie end to end in the order in which their keys first came, which is therefore the
/// same on every run, and an index of buckets finds them. A key's bucket and then its entry are
/// fetched while earlier keys are counted, so that cache misses overlap.
class KeyTable {
 public:
  explicit KeyTable(std::uint64_t budget);

  /// Adds the rows of `batch` that `keys` name, and writes each one's index to `indexes[row]`,
  /// unless that is empty.
  /// Returns the keys from the first for which there was no room.
  std::span<const HashedKey> add(const RequestBatch& batch, std::span<const HashedKey> keys,
                                 std::span<KeyIndex> indexes);

  /// Asks `keeps` about each entry in order, and drops or renumbers it. An entry is valid only
  /// during its call.
  void retain(const std::function<bool(const KeyEntry& entry)>& keeps);

  KeyIndex size() const { return size_; }
  /// 0 for a column that the first batch did not call for.
  std::uint64_t get(const KeyEntry& entry, KeyColumn column) const {
    return column <= last_column_ ? *(&entry.requests - static_cast<int>(column)) : 0;
  }
  std::size_t footprint(const KeyEntry& entry) const { return footprint(entry.length); }
  /// The sum of the entries' footprints.
  std::size_t entry_bytes() const { return used_; }

  /// Entries stay where they are until the table changes.
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (std::size_t block = 0; block < blocks(); ++block) for_each_in(block, visit);
  }
  /// A block is kBlockKeys entries, or the last few.
  std::size_t blocks() const { return block_starts_.size(); }
  template <class Visit>
  void for_each_in(std::size_t block, Visit&& visit) const {
    Place place = block_starts_[block];
    for (auto left = std::min(kBlockKeys, size_ - block * kBlockKeys); left > 0; --left) {
      fetch_ahead(entry_at(place));
      visit(std::as_const(entry_at(place)));
      place += footprint(entry_at(place)) / alignof(KeyEntry);
    }
  }

 private:
  /// An entry's distance, in units of its alignment, from one that is no key's and means none.
  using Place = std::uint32_t;
  static constexpr std::size_t kNoEntry = 32;  // With room for columns before it.
  static constexpr std::size_t kFirstEntry = 64;

  /// One cache line. It is filled from the front, and then overflows into the next.
  struct Bucket {
    static constexpr unsigned kSlots = 12;

    std::array<std::uint8_t, kSlots> tags;  // A byte of each hash; 0 if the slot is free.
    std::array<Place, kSlots + 1> places;   // The last stays 0.

    /// A bit for each slot with this tag, and then that of the last place.
    unsigned slots_with(std::uint8_t tag) const;
  };

  std::size_t column_bytes() const {
    return static_cast<int>(last_column_) * sizeof(std::uint64_t);
  }
  std::size_t footprint(std::size_t length) const {
    constexpr std::size_t kAlignment = alignof(KeyEntry);
    const std::size_t text = std::max(length, sizeof(KeyWords));
    return column_bytes() + sizeof(KeyEntry) + (text + kAlignment - 1) / kAlignment * kAlignment;
  }
  KeyEntry& entry_at(Place place) const {
    return *reinterpret_cast<KeyEntry*>(entries_.data() + kNoEntry +
                                        std::size_t{place} * alignof(KeyEntry));
  }
  /// For a walk over the entries, which the processor is slow to foresee.
  static void fetch_ahead(const KeyEntry& entry) {
    __builtin_prefetch(std::bit_cast<char*>(std::bit_cast<std::uintptr_t>(&entry) + 1024));
  }
  Bucket* home_bucket(std::uint32_t bits) const;
  Bucket* next_bucket(Bucket* bucket) const;
  void enter(const RowBits& bits, Place place);
  template <KeyColumn Last, bool kAreUsual, class Settle>
  std::size_t guess_entries(std::span<const HashedKey> keys, const Settle& settle);
  template <KeyColumn Last>
  std::size_t add_rows(const RequestBatch& batch, std::span<const HashedKey> keys,
                       std::span<KeyIndex> indexes);
  KeyEntry* find_or_insert(const HashedKey& key);
  Place next_place(std::size_t footprint);
  bool is_far_from_full(std::size_t bytes) const;
  bool make_room(std::size_t footprint);
  void rebuild_index(std::size_t bucket_count);

  std::size_t budget_;
  KeyColumn last_column_ = KeyColumn::kNone;
  std::size_t bucket_count_;
  PageBuffer buckets_;
  std::vector<Place> block_starts_;
  PageBuffer entries_;
  std::size_t used_ = 0;
  KeyIndex size_ = 0;
};

}  // namespace skewbench
