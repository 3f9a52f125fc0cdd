#include <skewbench/core/error.h>
#include <skewbench/core/limits.h>
#include <skewbench/core/numbers.h>
#include <skewbench/core/random.h>
#include <skewbench/core/text.h>
#include <skewbench/core/vectorized.h>
#include <skewbench/model/replay.h>
#include <skewbench/workloads/generators/generator.h>
#include <skewbench/workloads/workload.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace skewbench {
namespace {

static_assert(std::endian::native == std::endian::little, "characters are packed into words");

constexpr std::size_t kSpellBatch = 256;
constexpr std::size_t kMostDigits = 16;
constexpr std::size_t kUuidLength = 36;

/// Replaces each number, which is below 1e8, by its eight decimal digits, a byte each. They are
/// split in halves three times, in ever narrower lanes.
inline void split_into_digits(std::uint64_t* numbers, std::size_t count) {
  using Four [[gnu::may_alias]] = std::uint32_t;
  using Two [[gnu::may_alias]] = std::uint16_t;
  for (std::size_t i = 0; i < count; ++i) {
    const auto number = static_cast<std::uint32_t>(numbers[i]);
    numbers[i] = number / 10'000 | std::uint64_t{number % 10'000} << 32;
  }
  Four* const fours = reinterpret_cast<Four*>(numbers);
  for (std::size_t i = 0; i < 2 * count; ++i) {
    const std::uint32_t by_100 = (fours[i] * 10'486) >> 20;
    fours[i] = by_100 | (fours[i] - by_100 * 100) << 16;
  }
  Two* const twos = reinterpret_cast<Two*>(numbers);
  for (std::size_t i = 0; i < 4 * count; ++i) {
    const std::uint16_t by_10 = static_cast<std::uint16_t>(twos[i] * 103) >> 10;
    twos[i] = by_10 | (twos[i] - by_10 * 10) << 8;
  }
}

/// A hex digit from the low four bits of each byte.
inline std::uint64_t eight_hex_digits(std::uint64_t bytes) {
  const std::uint64_t nibbles = bytes & 0x0F0F0F0F0F0F0F0F;
  const std::uint64_t letters = ((nibbles + 0x0606060606060606) >> 4) & 0x0101010101010101;
  return nibbles + 0x3030303030303030 + letters * ('a' - '9' - 1);
}

void append_literal(std::string_view literal, std::span<char*> ends) {
  std::array<char, kMostDigits> padded{};
  if (literal.size() > padded.size()) {
    for (char*& end : ends) end = std::ranges::copy(literal, end).out;
    return;
  }
  std::ranges::copy(literal, padded.begin());
  for (char*& end : ends) {
    char* const start = std::exchange(end, end + literal.size());
    std::memcpy(start, padded.data(), padded.size());
  }
}

void append_decimals(const std::uint64_t* ids, std::size_t least_digits, std::span<char*> ends) {
  constexpr std::uint64_t kZeros = 0x3030303030303030;
  constexpr std::uint64_t kWordLimit = 100'000'000;
  // The last eight digits of each, and then the first eight, if any key has those.
  std::array<std::uint64_t, 2 * kSpellBatch> digits;
  const std::size_t count = ends.size();
  const bool are_long = vectorized([=, digit = digits.data()] {
    std::uint64_t highest = least_digits > 8 ? kWordLimit : 0;
    for (std::size_t i = 0; i < count; ++i) highest = std::max(highest, digit[i] = ids[i]);
    for (std::size_t i = 0; i < (highest < kWordLimit ? 0 : count); ++i) {
      digit[count + i] = ((ids[i] >> 8) * 2'882'303'762) >> 50;  // id / 1e8
      digit[i] -= digit[count + i] * kWordLimit;
    }
    split_into_digits(digit, highest < kWordLimit ? count : 2 * count);
    return highest >= kWordLimit;
  });

  // Leading zeros are dropped up to the byte that holds the bit `kept`.
  const auto append = [](char* end, std::uint64_t word, std::uint64_t kept) {
    const unsigned dropped = std::countr_zero(word | kept) & ~7U;
    word = (word | kZeros) >> dropped;
    std::memcpy(end, &word, sizeof word);
    return end + 8 - dropped / 8;
  };
  const std::uint64_t kept = std::uint64_t{1} << 8 * (7 - (least_digits - 1) % 8);
  for (std::size_t i = 0; i < count; ++i) {
    if (are_long && (least_digits > 8 || digits[count + i] != 0)) {
      char* const middle = append(ends[i], digits[count + i], least_digits > 8 ? kept : 1ULL << 56);
      ends[i] = append(middle, digits[i], 1);
    } else {
      ends[i] = append(ends[i], digits[i], kept);
    }
  }
}

/// Version 4 UUIDs whose random bits come from the id.
void append_uuids(const std::uint64_t* ids, std::span<char*> ends) {
  std::array<std::uint64_t, 4 * kSpellBatch> digits;
  vectorized([=, count = ends.size(), digit = digits.data()] {
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t front = seeded_mix(ids[i], 1);
      const std::uint64_t back = seeded_mix(ids[i], 2);
      digit[4 * i] = eight_hex_digits(front);
      digit[4 * i + 1] = eight_hex_digits(((front >> 4) & ~(0xFULL << 32)) | 4ULL << 32);
      digit[4 * i + 2] = eight_hex_digits((back & ~0xCULL) | 8);
      digit[4 * i + 3] = eight_hex_digits(back >> 4);
    }
  });
  const auto* text = reinterpret_cast<const char*>(digits.data());
  for (char*& end : ends) {
    char* const start = std::exchange(end, end + kUuidLength);
    std::memcpy(start, text, 8);
    std::memcpy(start + 9, text + 8, 4);
    std::memcpy(start + 14, text + 12, 4);
    std::memcpy(start + 19, text + 16, 4);
    std::memcpy(start + 24, text + 20, 12);
    start[8] = start[13] = start[18] = start[23] = '-';
    text += 32;
  }
}

}  // namespace

KeyTemplate::KeyTemplate(std::string_view pattern) {
  while (!pattern.empty()) {
    const std::size_t field_end = pattern.find_first_not_of("0123456789", 1);
    const std::string_view field = pattern.substr(0, std::min(field_end, pattern.size()) + 1);
    if (!pattern.starts_with('%') || field == "%%") {
      if (pieces_.empty() || pieces_.back().kind != Piece::kLiteral) pieces_.emplace_back();
      pieces_.back().literal += pattern.front();
      pattern.remove_prefix(field == "%%" ? 2 : 1);
      ++stride_;
      continue;
    }
    const auto number = field.ends_with('t') ? Piece::kTenant : Piece::kDecimal;
    if (field == "%u") {
      pieces_.push_back({.kind = Piece::kUuid});
    } else if (field == "%d" || field == "%t") {
      pieces_.push_back({.kind = number});
    } else if (field.starts_with("%0") && (field.ends_with('d') || field.ends_with('t'))) {
      const auto digits = parse_count(field.substr(1, field.size() - 2), 1, kMostDigits);
      pieces_.push_back({.kind = number, .least_digits = digits});
    } else {
      throw UsageError("{} means nothing here; use %d, %08d, %u, %t or %%", in_quotes(field));
    }
    stride_ += field == "%u" ? kUuidLength : kMostDigits;
    pattern.remove_prefix(field.size());
  }
  if (std::ranges::all_of(pieces_, [](const Piece& piece) {
        return piece.kind == Piece::kLiteral || piece.kind == Piece::kTenant;
      })) {
    throw UsageError("every key{} would be the same; put %d or %u where the key's id goes",
                     has_tenant() ? " of a tenant" : "");
  }
  if (stride_ > kMaxKeyBytes) throw UsageError("keys would be past the limit of 1 MiB");
  if (pieces_.back().kind == Piece::kLiteral) stride_ += kMostDigits;
}

void KeyTemplate::spell(std::span<const std::uint64_t> ids, KeyNames& names,
                        std::span<const std::uint64_t> tenants) const {
  if (tenants.empty()) tenants = ids;
  names.keys.resize(ids.size());
  names.text.resize(std::max(names.text.size(), ids.size() * stride_));
  std::array<char*, kSpellBatch> storage;
  for (std::size_t done = 0; done < ids.size(); done += kSpellBatch) {
    const std::span ends(storage.data(), std::min(kSpellBatch, ids.size() - done));
    const std::size_t stride = stride_;
    char* const text = names.text.data() + done * stride;
    vectorized([=] {
      for (std::size_t i = 0; i < ends.size(); ++i) ends[i] = text + i * stride;
    });
    for (const Piece& piece : pieces_) {
      if (piece.kind == Piece::kLiteral) append_literal(piece.literal, ends);
      if (piece.kind == Piece::kDecimal) append_decimals(&ids[done], piece.least_digits, ends);
      if (piece.kind == Piece::kTenant) append_decimals(&tenants[done], piece.least_digits, ends);
      if (piece.kind == Piece::kUuid) append_uuids(&ids[done], ends);
    }
    vectorized([=, keys = &names.keys[done]] {
      for (std::size_t i = 0; i < ends.size(); ++i) keys[i] = {text + i * stride, ends[i]};
    });
  }
}

std::string KeyTemplate::spell(std::uint64_t id) const {
  KeyNames names;
  spell({&id, 1}, names);
  return std::string(names.keys[0]);
}

bool KeyTemplate::has_tenant() const {
  return std::ranges::count(pieces_, Piece::kTenant, &Piece::kind) > 0;
}

std::size_t KeyTemplate::batch_size() const {
  constexpr std::size_t kCachedText = 256 << 10;
  return std::clamp<std::size_t>(kCachedText / stride_, 1, kBlockKeys);
}

}  // namespace skewbench
