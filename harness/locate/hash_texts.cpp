#include <skewbench/core/load_word.h>
#include <skewbench/core/vectorized.h>
#include <skewbench/harness/locate/hash_texts.h>

#include <endian.h>

#include <bit>

namespace skewbench {

HashTexts::HashTexts(std::span<const KeyHash> hashes, const Hasher& hasher) {
  constexpr std::uint64_t kGroup = 100'000'000;
  std::array<std::uint32_t, kGroups * kMostHashes> groups;
  const auto cut = [&groups](std::size_t i, KeyHash size) {
    const std::uint64_t upper = size / kGroup;
    const std::uint64_t top = upper / kGroup;
    groups[kGroups * i] = top;
    groups[kGroups * i + 1] = upper - top * kGroup;
    groups[kGroups * i + 2] = size - upper * kGroup;
  };
  // A narrow one has its sign at its own width.
  const auto signed_value = [&hashes, unused = 64 - hasher.bits](std::size_t i) {
    return static_cast<std::int64_t>(hashes[i] << unused) >> unused;
  };
  if (hasher.is_signed) {
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      const std::int64_t value = signed_value(i);
      cut(i, value < 0 ? -static_cast<KeyHash>(value) : value);
    }
  } else {
    for (std::size_t i = 0; i < hashes.size(); ++i) cut(i, hashes[i]);
  }
  // Narrower numbers fill a vector with more.
  vectorized([&groups, count = kGroups * hashes.size(), digits = digits_.data()] {
    std::array<std::uint16_t, 2 * kGroups * kMostHashes> fours;
    for (std::size_t i = 0; i < count; ++i) {
      fours[2 * i] = groups[i] / 10'000;
      fours[2 * i + 1] = groups[i] % 10'000;
    }
    const auto spelled = [](std::uint16_t two) {
      const std::uint16_t ten = static_cast<std::uint16_t>(two * 103) >> 10;
      return htole16(ten | (two - 10 * ten) << 8 | 0x3030);
    };
    for (std::size_t i = 0; i < 2 * count; ++i) {
      digits[2 * i] = spelled(fours[i] / 100);
      digits[2 * i + 1] = spelled(fours[i] % 100);
    }
  });

  char* const text = reinterpret_cast<char*>(digits_.data());
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    const auto values_at = [&](std::size_t at) {
      return load_word(text + kDigits * i + at) ^ 0x30303030'30303030;
    };
    std::size_t zeros = 0;
    while (zeros + 8 < kDigits && values_at(zeros) == 0) zeros += 8;
    starts_[i] = zeros + std::countr_zero(values_at(zeros) | std::uint64_t{1} << 56) / 8;
  }
  for (std::size_t i = 0; hasher.is_signed && i < hashes.size(); ++i) {
    text[kDigits * i + starts_[i] - 1] = '-';
    starts_[i] -= signed_value(i) < 0;
  }
}

}  // namespace skewbench
