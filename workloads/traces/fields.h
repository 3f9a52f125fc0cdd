#pragma once

#include <skewbench/core/line_reader.h>
#include <skewbench/core/text.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace skewbench {

inline constexpr std::uint64_t kEachByte = 0x0101'0101'0101'0101;

/// Up to eight bytes as one number, the first of them lowest. Loads nothing beyond them.
[[gnu::always_inline]] inline std::uint64_t short_word(std::string_view text) {
  const std::size_t size = text.size();
  if (size >= 4) {
    const auto half = [&](std::size_t at) {
      return std::uint64_t{load_word<std::uint32_t>(&text[at])} << 8 * at;
    };
    return half(0) | half(size - 4);
  }
  const auto byte = [&](std::size_t at) {
    return std::uint64_t{static_cast<unsigned char>(text[at])} << 8 * at;
  };
  return size == 0 ? 0 : byte(0) | byte(size / 2) | byte(size - 1);
}

/// Whether `text` is surely not blank, and has nothing to trim. It is quicker to ask than to trim.
[[gnu::always_inline]] inline bool is_trimmed(std::string_view text) {
  return !text.empty() && static_cast<unsigned char>(text.front()) > ' ' &&
         static_cast<unsigned char>(text.back()) > ' ';
}

/// The same as trimmed(), for a hot loop.
[[gnu::always_inline]] inline std::string_view seldom_trimmed(std::string_view text) {
  return is_trimmed(text) ? text : trimmed(text);
}

/// Moves to the next line that is not blank, and trims it. Returns false if there is none.
[[gnu::always_inline]] inline bool next_trimmed(LineReader& lines, std::string_view& line) {
  while (lines.next(line)) {
    line = seldom_trimmed(line);
    if (!line.empty()) [[likely]]
      return true;
  }
  return false;
}

/// Takes the digits off the front of `text`, and returns them.
[[gnu::always_inline]] constexpr std::string_view take_digits(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && is_digit(text[size])) ++size;
  const std::string_view digits(text.begin(), text.begin() + size);
  text.remove_prefix(size);
  return digits;
}

/// Takes `prefix` off the front of `text`, if it is there.
[[gnu::always_inline]] constexpr bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (text.size() < prefix.size() || !std::equal(prefix.begin(), prefix.end(), text.begin()))
    return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// The same as ==, but without a call for text as short as a name or a date.
[[gnu::always_inline]] inline bool is_same_text(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  if (size != b.size()) return false;
  if (size <= 8) return short_word(a) == short_word(b);
  if (size < 16 || size > 32) return a == b;
  return std::memcmp(a.data(), b.data(), 16) == 0 &&
         std::memcmp(&a[size - 16], &b[size - 16], 16) == 0;
}

constexpr bool is_digits(std::string_view text) {
  return !take_digits(text).empty() && text.empty();
}

constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

/// Whether `text` reads as the name of a field or an operation, which a message may show. Tokens
/// and values are seldom short words with at most two digits.
constexpr bool is_plain_name(std::string_view text) {
  std::size_t digits = 0;
  for (const char c : text) {
    digits += is_digit(c);
    const bool is_mark = std::string_view("_-.@ (*)").find(c) != std::string_view::npos;
    if (!is_letter(c) && !is_digit(c) && !is_mark) return false;
  }
  return !text.empty() && text.size() <= 32 && digits <= 2;
}

/// Whether `size` is one to eight, and so many of the lowest bytes of `word` are digits. It has no
/// branch, so that it can be vector code.
[[gnu::always_inline]] inline bool are_digits(std::uint64_t word, std::uint64_t size) {
  word = (word ^ '0' * kEachByte) << (64 - 8 * size) % 64;
  return (((word | (word + 6 * kEachByte)) & 0xF0 * kEachByte) | (size - 1) / 8) == 0;
}

/// The number in such digits, all taken at once.
[[gnu::always_inline]] inline std::uint64_t value_of_digits(std::uint64_t word,
                                                            std::uint64_t size) {
  word = (word ^ '0' * kEachByte) << (64 - 8 * size) % 64;
  word = (word * (10 << 8 | 1) >> 8) & 0x00FF'00FF'00FF'00FF;
  word = (word * (100 << 16 | 1) >> 16) & 0x0000'FFFF'0000'FFFF;
  return word * (std::uint64_t{10'000} << 32 | 1) >> 32;
}

inline constexpr std::uint64_t kMostEightDigits = 99'999'999;

/// The same, but above kMostEightDigits unless they are digits.
[[gnu::always_inline]] inline std::uint64_t eight_digits(std::uint64_t word, std::size_t size) {
  if (!are_digits(word, size)) [[unlikely]]
    return kMostEightDigits + 1;
  return value_of_digits(word, size);
}

/// Above kMostEightDigits unless `text` is a few digits. A word may be loaded from its start.
[[gnu::always_inline]] inline std::uint64_t short_number(std::string_view text) {
  return text.size() - 1 < 8 ? eight_digits(load_word(text.data()), text.size()) : UINT64_MAX;
}

/// A number that is nothing but digits, and below 2^64.
[[gnu::always_inline]] inline std::optional<std::uint64_t> try_digits(std::string_view text) {
  if (text.size() - 1 < 8) [[likely]] {
    const std::uint64_t value = eight_digits(short_word(text), text.size());
    return value <= kMostEightDigits ? std::optional(value) : std::nullopt;
  }
  std::uint64_t value = 0;
  for (std::size_t size = (text.size() - 1) % 8 + 1; !text.empty(); size = 8) {
    const std::uint64_t part = eight_digits(short_word(text.substr(0, size)), size);
    if (part > kMostEightDigits || __builtin_mul_overflow(value, kMostEightDigits + 1, &value) ||
        __builtin_add_overflow(value, part, &value))
      break;
    text.remove_prefix(size);
    if (text.empty()) return value;
  }
  return std::nullopt;
}

}  // namespace skewbench
