#pragma once

#include <skewbench/workloads/traces/fields.h>

#include <cstdint>

namespace skewbench {

// The bytes of a word, the first of them lowest. Nothing here branches, so it can be vector code.

constexpr std::int64_t byte_at(std::uint64_t word, std::uint64_t place) {
  return static_cast<std::int64_t>(word >> 8 * place % 64 & 0xFF);
}

constexpr std::uint64_t each_byte(char byte) {
  return static_cast<unsigned char>(byte) * kEachByte;
}

/// The high bit of the first byte that is 0, and perhaps of later ones.
constexpr std::uint64_t zero_bytes(std::uint64_t word) {
  return (word - kEachByte) & ~word & 0x80 * kEachByte;
}

/// The place of the first of those, or 8.
constexpr std::int64_t first_of(std::uint64_t zeros) {
  return static_cast<std::int64_t>((((zeros - 1) & ~zeros) >> 7 & kEachByte) * kEachByte >> 56);
}

}  // namespace skewbench
