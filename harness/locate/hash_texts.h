#pragma once

#include <skewbench/strategies/hash.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <span>

namespace skewbench {

/// Hashes in decimal, as their system shows them. A block at once is several times as fast as
/// std::to_chars.
class HashTexts {
 public:
  /// print() may overwrite so many bytes.
  static constexpr std::size_t kRoom = 24;

  /// Their digits stay in the nearest cache.
  static constexpr std::size_t kMostHashes = 256;

  HashTexts(std::span<const KeyHash> hashes, const Hasher& hasher);

  /// Returns the end of the text.
  char* print(std::size_t index, char* to) const {
    const std::size_t start = starts_[index];
    std::memcpy(to, reinterpret_cast<const char*>(digits_.data()) + kDigits * index + start,
                kDigits);
    return to + kDigits - start;
  }

 private:
  static constexpr std::size_t kGroups = 3;
  static constexpr std::size_t kDigits = 8 * kGroups;

  // In pairs, with leading zeros. print() reads past the last hash.
  std::array<std::uint16_t, kDigits / 2 * (kMostHashes + 1)> digits_;
  std::array<std::uint8_t, kMostHashes> starts_;  // Of the sign or the first digit to print.
};

}  // namespace skewbench
