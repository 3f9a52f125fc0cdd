#pragma once

#include <bit>
#include <cstdint>

namespace skewbench {

/// Writes seven bits a byte, the lowest first, and returns the end.
template <class Out>
Out put_varint(std::uint64_t number, Out out) {
  for (; number >= 0x80; number >>= 7) *out++ = static_cast<char>(number | 0x80);
  *out++ = static_cast<char>(number);
  return out;
}

inline std::size_t varint_bytes(std::uint64_t number) {
  return (std::bit_width(number | 1) + 6) / 7;
}

/// Only for what put_varint() wrote, as it checks nothing.
inline std::uint64_t take_varint(const char*& in) {
  std::uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(*in++);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
}

}  // namespace skewbench
