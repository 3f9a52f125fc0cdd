#pragma once

#include <xxhash.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace skewbench {

/// So many bytes after a key in a batch, a key table or an InputBuffer may be loaded. The functions
/// here need that. They treat all short keys alike, as a branch on the length is often
/// mispredicted.
inline constexpr std::size_t kKeyPadding = 32;

/// A short key, filled up with zeros.
using KeyWords = std::array<std::uint64_t, 2>;

inline void store_key_words(std::string_view key, KeyWords& to) {
  using Vector [[gnu::vector_size(sizeof to)]] = std::uint64_t;
  static constexpr std::array<std::uint64_t, 4> kMasks{~std::uint64_t{0}, ~std::uint64_t{0}, 0, 0};
  Vector words;
  Vector masks;
  std::memcpy(&words, key.data(), sizeof words);
  std::memcpy(&masks, reinterpret_cast<const char*>(kMasks.data()) + sizeof masks - key.size(),
              sizeof masks);
  words &= masks;
  std::memcpy(to.data(), &words, sizeof words);
}

/// The hash by which a trace's keys are sampled. Its seed keeps the sample
/// independent of every hash that a placement uses.
[[gnu::flatten]] inline std::uint64_t sampling_hash(std::string_view key) {
  constexpr std::uint64_t kSamplingSeed = 0x736B657762656E63;
  if (key.size() > sizeof(KeyWords))
    return XXH3_64bits_withSeed(key.data(), key.size(), kSamplingSeed);
  KeyWords words;
  store_key_words(key, words);
  return XXH3_64bits_withSeed(words.data(), sizeof words, kSamplingSeed + key.size());
}

/// May also overwrite the padding after the copy.
inline void copy_padded_key(std::string_view key, char* to) {
  if (key.size() > kKeyPadding) [[unlikely]] {
    std::memcpy(to, key.data(), key.size());
  } else {
    std::memcpy(to, key.data(), kKeyPadding);
  }
}

}  // namespace skewbench
