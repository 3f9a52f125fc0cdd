#pragma once

#include <skewbench/core/load_word.h>
#include <skewbench/workloads/traces/counting/padded_key.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace skewbench {

inline constexpr std::size_t kMostKeyTables = 8;

struct RequestBatch;

/// wyhash's step: both halves of a product.
inline std::uint64_t folded_product(std::uint64_t one, std::uint64_t other) {
  const auto product = __uint128_t{one ^ 0xA0761D6478BD642F} * other;
  return static_cast<std::uint64_t>(product ^ product >> 64);
}
inline constexpr std::uint64_t kFoldStart = 0xE7037ED1A0B428DB;

/// Folds a key of over 16 bytes into a word. With table_hash() to finish it, that is enough, and
/// takes half the time of XXH3.
inline std::uint64_t long_key_digest(std::string_view key) {
  std::uint64_t digest = kFoldStart;
  const auto add = [&digest](const char* piece) {
    digest = folded_product(load_word(piece), load_word(piece + 8) ^ digest);
  };
  const char* const last = &key[key.size() - sizeof(KeyWords)];
  for (const char* piece = &key.front(); piece < last; piece += sizeof(KeyWords)) add(piece);
  add(last);
  return digest;
}

/// What stands for a key on its way to a table: a short key itself, or a longer one's address and
/// digest.
inline void store_table_words(std::string_view key, KeyWords& words) {
  if (key.size() <= sizeof words) {
    store_key_words(key, words);
  } else {
    words = {std::bit_cast<std::uint64_t>(key.data()), long_key_digest(key)};
  }
}

/// The hash by which a key finds its table and its place there.
inline std::uint64_t table_hash(const KeyWords& words, bool is_short) {
  return folded_product(is_short ? words[0] : 0, words[1] ^ kFoldStart) * 0x9E3779B97F4A7C15;
}

/// A row's numbers and parts of its table_hash(), in whole words so that vector code can pack them.
class RowBits {
 public:
  /// In place of size(): only the batch can tell, as for a row of several requests.
  static constexpr std::uint64_t kSeeBatch = UINT32_MAX;

  RowBits() = default;
  RowBits(std::uint64_t hash, std::uint64_t tables, std::uint64_t row, std::uint64_t length,
          std::uint64_t size, bool is_write)
      : place_(hash >> 32 << 32 | row << 16 | std::max<std::uint64_t>(hash & 0xFF00, 0x100) |
               (hash & (tables - 1)) | std::uint64_t{is_write} << 7),
        amounts_(size << 32 | length) {}

  std::size_t table() const { return place_ % kMostKeyTables; }
  std::uint64_t writes() const { return place_ >> 7 & 1; }
  std::uint8_t tag() const { return place_ >> 8; }  ///< Never 0.
  std::uint16_t row() const { return place_ >> 16; }
  std::uint32_t bucket_bits() const { return place_ >> 32; }
  std::uint32_t length() const { return amounts_; }
  std::uint64_t size() const { return amounts_ >> 32; }

 private:
  std::uint64_t place_;
  std::uint64_t amounts_;
};

/// All that a key table needs of most rows, so that little has to pass from core to core.
struct alignas(32) HashedKey : RowBits {
  KeyWords words;  ///< From store_table_words().

  bool is_short() const { return length() <= sizeof words; }
  /// Of a key that is not short.
  const char* text() const { return std::bit_cast<const char*>(words[0]); }
};

/// The keys of a batch, dealt to key tables by the low bits of their hash. Each share is in order.
class KeyShares {
 public:
  /// `tables` is a power of two up to kMostKeyTables.
  void deal(const RequestBatch& batch, std::size_t tables);

  std::span<HashedKey> of(std::size_t table) {
    return {keys_.get() + table * stride_, ends_[table]};
  }
  std::span<const HashedKey> of(std::size_t table) const {
    return {keys_.get() + table * stride_, ends_[table]};
  }

  /// Whether each row is one request for a short key, and none has kSeeBatch.
  bool are_usual() const { return are_usual_; }

 private:
  bool are_usual_ = false;
  // Any share may get every key, but pages that none reaches cost nothing.
  std::unique_ptr<HashedKey[]> keys_;  // NOLINT(*-c-arrays)
  std::size_t stride_ = 0;
  std::array<HashedKey*, kMostKeyTables> ends_{};
};

}  // namespace skewbench
