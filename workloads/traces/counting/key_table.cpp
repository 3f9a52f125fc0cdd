#include <skewbench/core/vectorized.h>
#include <skewbench/workloads/traces/counting/key_table.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <new>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace skewbench {
namespace {

constexpr std::size_t kFirstBucketCount = 64;
constexpr std::size_t kSmallIndexBytes = std::size_t{2} << 20;
constexpr std::size_t kFirstEntryBytes = std::size_t{16} << 10;
/// At which one key in 30 is not in its home bucket.
constexpr std::size_t kMostKeysPerBucket = 9;
/// All that a Place can reach.
constexpr std::uint64_t kLargestKeyTable = std::uint64_t{alignof(KeyEntry)} << 32;
/// So many keys are held whatever their length, or there would be nothing to rank or sample.
constexpr KeyIndex kFewestKeysHeld = 8;
/// Few enough that what is fetched for the first is still in the cache after the last.
constexpr std::size_t kKeysAtOnce = 640;
/// Two such steps take as long as memory does to answer.
constexpr std::size_t kKeysInStep = 24;
constexpr std::size_t kCacheLineBytes = 64;
/// The processor follows a longer key by itself.
constexpr std::size_t kMostPrefetched = 8 * kCacheLineBytes;

std::uint64_t& key_cell(KeyEntry& entry, KeyColumn column) {
  return *(&entry.requests - static_cast<int>(column));
}

[[gnu::always_inline]] inline void prefetch_bytes(std::uintptr_t start, std::size_t bytes) {
  const auto fetch = [start](std::size_t at) {
    __builtin_prefetch(std::bit_cast<char*>(start + at));
  };
  const std::size_t last = std::min(bytes, kMostPrefetched) - 1;
  fetch(0);
  for (std::size_t at = kCacheLineBytes; at < last; at += kCacheLineBytes) fetch(at);
  fetch(last);
}

template <KeyColumn Last>
void add_amounts(KeyEntry& entry, std::uint64_t requests, std::uint64_t writes, std::uint64_t bytes,
                 std::uint64_t size) {
  entry.requests += requests;
  if constexpr (Last >= KeyColumn::kWrites) key_cell(entry, KeyColumn::kWrites) += writes;
  if constexpr (Last == KeyColumn::kStored) {
    key_cell(entry, KeyColumn::kBytes) += bytes;
    std::uint64_t& stored = key_cell(entry, KeyColumn::kStored);
    stored = size != 0 ? size : stored;
  }
}

[[gnu::always_inline]] inline bool is_entry_of_short(const KeyEntry& entry, const HashedKey& key) {
  KeyWords words;
  std::memcpy(words.data(), reinterpret_cast<const char*>(&entry + 1), sizeof words);
  return ((words[0] ^ key.words[0]) | (words[1] ^ key.words[1]) | (entry.length ^ key.length())) ==
         0;
}

[[gnu::always_inline]] inline bool is_entry_of(const KeyEntry& entry, const HashedKey& key) {
  if (key.is_short()) return is_entry_of_short(entry, key);
  const auto* const text = reinterpret_cast<const char*>(&entry + 1);
  if (entry.length != key.length()) return false;
  // The library's memcmp loads whole vectors, and so waits for memory beyond the key.
  const char* const wanted = key.text();
  const std::size_t last = key.length() - sizeof(KeyWords);
  for (std::size_t at = 0; at < last; at += sizeof(KeyWords)) {
    if (std::memcmp(text + at, wanted + at, sizeof(KeyWords)) != 0) return false;
  }
  return std::memcmp(text + last, wanted + last, sizeof(KeyWords)) == 0;
}

}  // namespace

KeyTable::KeyTable(std::uint64_t budget)
    : budget_(std::min(budget, kLargestKeyTable)),
      bucket_count_(kFirstBucketCount),
      buckets_(bucket_count_ * sizeof(Bucket)),
      entries_(kFirstEntryBytes) {
  static_assert(sizeof(Bucket) == kCacheLineBytes);
  new (&entry_at(0)) KeyEntry{.length = UINT32_MAX};
}

inline unsigned KeyTable::Bucket::slots_with(std::uint8_t tag) const {
  unsigned slots = 1U << kSlots;
#ifdef __SSE2__
  const __m128i bytes = _mm_load_si128(reinterpret_cast<const __m128i*>(this));
  slots |= _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(static_cast<char>(tag))));
#else
  for (unsigned slot = 0; slot < kSlots; ++slot) slots |= unsigned{tags[slot] == tag} << slot;
#endif
  return slots;
}

inline KeyTable::Bucket* KeyTable::home_bucket(std::uint32_t bits) const {
  return reinterpret_cast<Bucket*>(buckets_.data()) + (bits * std::uint64_t{bucket_count_} >> 32);
}

inline KeyTable::Bucket* KeyTable::next_bucket(Bucket* bucket) const {
  auto* const first = reinterpret_cast<Bucket*>(buckets_.data());
  return bucket + 1 == first + bucket_count_ ? first : bucket + 1;
}

inline void KeyTable::enter(const RowBits& bits, Place place) {
  Bucket* bucket = home_bucket(bits.bucket_bits());
  while (bucket->tags.back() != 0) bucket = next_bucket(bucket);
  const int slot = std::countr_zero(bucket->slots_with(0));
  bucket->tags[slot] = bits.tag();
  bucket->places[slot] = place;
}

/// Whether make_room() is sure to find room for `bytes` more. It gives the index under a fifth of
/// the budget, and refuses to enlarge it only when the entries have over two thirds.
inline bool KeyTable::is_far_from_full(std::size_t bytes) const {
  return kFirstEntryBytes + used_ + bytes <= budget_ / 3 * 2;
}

/// Calls `settle(key, entry)` for each key in order, until it returns false, and returns how often
/// it did not. The entry is the first with the key's tag, and so nearly always its own.
template <KeyColumn Last, bool kAreUsual, class Settle>
inline std::size_t KeyTable::guess_entries(std::span<const HashedKey> keys, const Settle& settle) {
  constexpr std::size_t kColumnBytes = static_cast<int>(Last) * sizeof(std::uint64_t);
  // While all keys are short and have no columns, no entry lies in two cache lines.
  const bool are_aligned = kAreUsual && used_ == size_ * (kCacheLineBytes / 2);
  // Another core may have them, and the text of long keys.
  for (std::size_t i = 0; i < keys.size(); i += kCacheLineBytes / sizeof(HashedKey))
    __builtin_prefetch(&keys[i]);

  std::array<Place, kKeysAtOnce> places;
  std::size_t fetched = 0;
  std::size_t guessed = 0;
  for (std::size_t settled = 0; settled < keys.size();) {
    const std::size_t settle_end = std::min(keys.size(), settled + kKeysInStep);
    const std::size_t guess_end = std::min(keys.size(), settle_end + 2 * kKeysInStep);
    const std::size_t fetch_end = std::min(keys.size(), guess_end + 2 * kKeysInStep);
#pragma GCC unroll 4
    for (; fetched < fetch_end; ++fetched) {
      const HashedKey& key = keys[fetched];
      __builtin_prefetch(home_bucket(key.bucket_bits()));
      if (!kAreUsual && !key.is_short()) prefetch_bytes(key.words[0], key.length());
    }
#pragma GCC unroll 4
    for (; guessed < guess_end; ++guessed) {
      const HashedKey& key = keys[guessed];
      const Bucket& home = *home_bucket(key.bucket_bits());
      const Place place = places[guessed] =
          home.places[static_cast<unsigned>(__builtin_ctz(home.slots_with(key.tag())))];
      const std::size_t text = kAreUsual || key.is_short() ? sizeof(KeyWords) : key.length();
      if (Last == KeyColumn::kNone && are_aligned) {
        __builtin_prefetch(&entry_at(place));
      } else {
        prefetch_bytes(reinterpret_cast<std::uintptr_t>(&entry_at(place)) - kColumnBytes,
                       kColumnBytes + sizeof(KeyEntry) + text);
      }
    }
    for (; settled < settle_end; ++settled) {
      if (!settle(keys[settled], entry_at(places[settled]))) return settled;
    }
  }
  return keys.size();
}

template <KeyColumn Last>
std::size_t KeyTable::add_rows(const RequestBatch& batch, std::span<const HashedKey> keys,
                               std::span<KeyIndex> indexes) {
  last_column_ = Last;
  const auto count = [&batch, indexes](KeyEntry& entry, const HashedKey& key) {
    const std::size_t row = key.row();
    if (key.size() != RowBits::kSeeBatch) [[likely]] {
      add_amounts<Last>(entry, 1, key.writes(), key.size(), key.size());
    } else {
      add_amounts<Last>(entry, batch.requests[row], batch.writes[row], batch.bytes[row],
                        batch.sizes[row]);
    }
    if (!indexes.empty()) indexes[row] = entry.index;
  };

  if (!batch.shares.are_usual() || !is_far_from_full(keys.size() * footprint(sizeof(KeyWords)))) {
    return guess_entries<Last, false>(keys, [&](const HashedKey& key, KeyEntry& guess) {
      KeyEntry* const entry = is_entry_of(guess, key) ? &guess : find_or_insert(key);
      if (entry != nullptr) count(*entry, key);
      return entry != nullptr;
    });
  }

  // As none can be refused, the keys that were not found can wait. A key's rows all wait or none.
  std::array<const HashedKey*, kKeysAtOnce> waiting;
  const HashedKey** const waiting_end = vectorized([&, keys, indexes] {
    const HashedKey** end = waiting.data();
    guess_entries<Last, true>(keys, [&](const HashedKey& key, KeyEntry& entry) {
      // The wrong entry gets zeros, which is faster than a branch that cannot be predicted.
      const std::uint64_t found = is_entry_of_short(entry, key);
      add_amounts<Last>(entry, found, key.writes() & found, key.size() & -found,
                        key.size() & -found);
      if (!indexes.empty()) indexes[key.row()] = entry.index;
      *end = &key;
      end += found ^ 1;
      return true;
    });
    return end;
  });
  for (const HashedKey* key : std::span(waiting.data(), waiting_end))
    count(*find_or_insert(*key), *key);
  return keys.size();
}

std::span<const HashedKey> KeyTable::add(const RequestBatch& batch, std::span<const HashedKey> keys,
                                         std::span<KeyIndex> indexes) {
  auto add_some = &KeyTable::add_rows<KeyColumn::kNone>;
  if (last_column_ == KeyColumn::kStored || (size_ == 0 && batch.recorded.sizes)) {
    add_some = &KeyTable::add_rows<KeyColumn::kStored>;
  } else if (last_column_ == KeyColumn::kWrites || (size_ == 0 && batch.recorded.operations)) {
    add_some = &KeyTable::add_rows<KeyColumn::kWrites>;
  }
  while (!keys.empty()) {
    const std::size_t wanted = std::min(keys.size(), kKeysAtOnce);
    const std::size_t added = (this->*add_some)(batch, keys.first(wanted), indexes);
    keys = keys.subspan(added);
    if (added < wanted) break;
  }
  return keys;
}

KeyEntry* KeyTable::find_or_insert(const HashedKey& key) {
  for (Bucket* bucket = home_bucket(key.bucket_bits());; bucket = next_bucket(bucket)) {
    unsigned slots = bucket->slots_with(key.tag()) % (1U << Bucket::kSlots);
    for (; slots != 0; slots &= slots - 1) {
      KeyEntry& entry = entry_at(bucket->places[std::countr_zero(slots)]);
      if (is_entry_of(entry, key)) return &entry;
    }
    if (bucket->tags.back() == 0) break;
  }
  const std::size_t bytes = footprint(key.length());
  if ((size_ >= bucket_count_ * kMostKeysPerBucket ||
       kFirstEntry + used_ + bytes + kKeyPadding > entries_.size()) &&
      !make_room(bytes)) {
    return nullptr;
  }
  if (last_column_ != KeyColumn::kNone)
    std::memset(entries_.data() + kFirstEntry + used_, 0, column_bytes());
  const KeyIndex index = size_;
  const Place place = next_place(bytes);
  enter(key, place);
  fetch_ahead(entry_at(place));
  auto* const entry = new (&entry_at(place)) KeyEntry{0, index, key.length()};
  auto* const text = reinterpret_cast<char*>(entry + 1);
  std::memcpy(text, key.words.data(), sizeof key.words);
  if (!key.is_short()) std::memcpy(text, key.text(), key.length());
  return entry;
}

/// Takes up the room after the last entry.
inline KeyTable::Place KeyTable::next_place(std::size_t footprint) {
  const auto place =
      static_cast<Place>((kFirstEntry - kNoEntry + used_ + column_bytes()) / alignof(KeyEntry));
  if (size_++ % kBlockKeys == 0) block_starts_.push_back(place);
  used_ += footprint;
  return place;
}

/// Shares the budget between the index and the entries as the keys so far suggest.
bool KeyTable::make_room(std::size_t footprint) {
  const std::size_t needed = kFirstEntry + used_ + footprint + kKeyPadding;
  std::size_t bucket_count = bucket_count_;
  if (size_ >= bucket_count_ * kMostKeysPerBucket) {
    const std::size_t bytes_per_bucket = (used_ / size_ + 1) * kMostKeysPerBucket + sizeof(Bucket);
    // A small index costs little if it is too large, and soon gets a huge page.
    const std::size_t growth = buckets_.size() < kSmallIndexBytes ? 8 : 2;
    bucket_count = std::min(growth * bucket_count_, budget_ / bytes_per_bucket);
    if (bucket_count < bucket_count_ + bucket_count_ / 16) return false;  // Not worth a rebuild.
  }
  const std::size_t limit = budget_ - std::min(budget_, bucket_count * sizeof(Bucket));
  if (needed > limit && size_ >= kFewestKeysHeld) return false;

  const std::size_t wanted =
      needed > entries_.size() ? 16 * std::bit_floor(needed) : entries_.size();
  const std::size_t capacity = std::max(needed, std::min(wanted, limit));
  if (capacity != entries_.size()) entries_.resize(capacity, kFirstEntry + used_);
  if (bucket_count != bucket_count_) rebuild_index(bucket_count);
  return true;
}

/// Hashes the keys again, so that the old index need not be held beside the new one.
[[gnu::flatten]] void KeyTable::rebuild_index(std::size_t bucket_count) {
  if (bucket_count != bucket_count_) buckets_.resize(bucket_count * sizeof(Bucket), 0);
  bucket_count_ = bucket_count;
  // Fresh pages too: one that is read before it is written costs two faults.
  std::memset(buckets_.data(), 0, buckets_.size());

  std::array<std::pair<RowBits, Place>, kKeysAtOnce> staged;
  std::size_t count = 0;
  for_each([&](const KeyEntry& entry) {
    KeyWords words;
    store_table_words(entry.key(), words);
    const RowBits bits(table_hash(words, entry.length <= sizeof words), 1, 0, 0, 0, false);
    __builtin_prefetch(home_bucket(bits.bucket_bits()));
    const auto offset = reinterpret_cast<const char*>(&entry) - entries_.data() - kNoEntry;
    staged[count++] = {bits, static_cast<Place>(offset / alignof(KeyEntry))};
    if (count < staged.size() && entry.index + 1 < size_) return;
    for (const auto& [its_bits, place] : std::span(staged).first(count)) enter(its_bits, place);
    count = 0;
  });
}

void KeyTable::retain(const std::function<bool(const KeyEntry& entry)>& keeps) {
  char* const first = entries_.data() + kFirstEntry;
  const char* const end = first + used_;
  used_ = 0;
  size_ = 0;
  block_starts_.clear();
  for (char* start = first; start != end;) {
    auto& entry = *reinterpret_cast<KeyEntry*>(start + column_bytes());
    const std::size_t bytes = footprint(entry);
    if (keeps(entry)) {
      entry.index = size_;
      std::memmove(first + used_, start, bytes);
      next_place(bytes);
    }
    start += bytes;
  }
  rebuild_index(bucket_count_);
}

}  // namespace skewbench
