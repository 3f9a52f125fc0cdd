#pragma once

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

/// All that a key table needs of most rows, so that little has to pass from core to core.
struct HashedKey {
  /// In place of `size`: only the batch can tell, as for a row of several requests.
  static constexpr std::uint32_t kSeeBatch = UINT32_MAX;

  KeyWords words;  ///< A short key itself; of a longer one, its address.
  std::uint32_t bucket_bits;
  std::uint32_t length;
  std::uint32_t size;
  std::uint16_t row;
  std::uint8_t tag;
  bool is_write;

  /// The lowest bits of a counting_hash() choose the table, and these the place in it.
  static std::uint32_t bucket_bits_of(std::uint64_t hash) { return hash >> 32; }
  static std::uint8_t tag_of(std::uint64_t hash) { return std::max<std::uint8_t>(hash >> 8, 1); }

  bool is_short() const { return length <= sizeof words; }
  std::string_view text() const {
    return {is_short() ? reinterpret_cast<const char*>(words.data())
                       : std::bit_cast<const char*>(words[0]),
            length};
  }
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

 private:
  // Any share may get every key, but pages that none reaches cost nothing.
  std::unique_ptr<HashedKey[]> keys_;  // NOLINT(*-c-arrays)
  std::size_t stride_ = 0;
  std::array<HashedKey*, kMostKeyTables> ends_{};
};

}  // namespace skewbench
