#pragma once

#include <skewbench/core/text.h>
#include <skewbench/workloads/traces/fields.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <string_view>
#include <utility>

namespace skewbench {

/// Finds short names, such as commands, in any letter case and without allocating. It is meant for
/// a few hundred.
template <class Value>
class NameMap {
 public:
  NameMap() = default;
  NameMap(NameMap&&) = default;

  /// `names` is a literal: lower-case names with spaces between them.
  void add(std::string_view names, const Value& value) {
    for (const std::string_view name : split(names, ' ')) {
      const std::uint64_t start = start_of(name);
      const NamedValue** link = &slots_[slot_of(start, name.size())];
      *link = &entries_.emplace_back(NamedValue{start, name, *link, value});
    }
  }

  /// Null for an unknown name.
  [[gnu::always_inline]] const Value* find(std::string_view name) const {
    const std::uint64_t start = start_of(name);
    for (const NamedValue* entry = slots_[slot_of(start, name.size())]; entry != nullptr;
         entry = entry->other) {
      if (entry->start != start || entry->name.size() != name.size()) continue;
      if (name.size() <= sizeof start || has_same_rest(name, entry->name)) return &entry->value;
    }
    return nullptr;
  }

 private:
  struct NamedValue {
    std::uint64_t start = 0;
    std::string_view name;
    const NamedValue* other = nullptr;  // In the same slot.
    Value value;
  };
  static constexpr int kSlotBits = 10;

  /// The first eight bytes, in lower case.
  [[gnu::always_inline]] static std::uint64_t start_of(std::string_view name) {
    const std::uint64_t word = short_word(name.substr(0, sizeof word));
    const std::uint64_t low = word & 0x7F * kEachByte;
    const std::uint64_t capitals =
        (low + (0x80 - 'A') * kEachByte) & ~(low + (0x7F - 'Z') * kEachByte) & ~word;
    return word | (capitals & 0x80 * kEachByte) >> 2;
  }

  [[gnu::noinline]] static bool has_same_rest(std::string_view a, std::string_view b) {
    for (std::size_t at = 8; at < a.size(); at += 8) {
      if (start_of(a.substr(at)) != start_of(b.substr(at))) return false;
    }
    return true;
  }

  static std::size_t slot_of(std::uint64_t start, std::size_t size) {
    return (start + size) * 0x9E3779B97F4A7C15 >> (64 - kSlotBits);
  }

  std::array<const NamedValue*, 1 << kSlotBits> slots_{};
  std::deque<NamedValue> entries_;
};

inline constexpr std::size_t kLongestWordName = 7;

/// A name of up to that length as one number, which is not 0. `head` is the word at its start.
constexpr std::uint64_t name_word(std::uint64_t head, std::uint64_t size) {
  return head << (64 - 8 * size) % 64 | size;
}

/// Remembers what a search found for the short names that a log repeats. `Found` is a pointer or an
/// optional, and a search that finds nothing is made again.
template <class Found>
class RecentNames {
 public:
  /// A word may be loaded from the start of `name`, unless it is empty.
  template <class Search>
  [[gnu::always_inline]] Found find(std::string_view name, const Search& search) {
    if (name.size() - 1 >= kLongestWordName) [[unlikely]]
      return search(name);
    const std::uint64_t word = name_word(load_word(name.data()), name.size());
    auto& [known, found] = recent_[word * 0x9E3779B97F4A7C15 >> 56];
    if (known != word) [[unlikely]] {
      found = search(name);
      known = found ? word : 0;
    }
    return found;
  }

 private:
  std::array<std::pair<std::uint64_t, Found>, 256> recent_{};
};

}  // namespace skewbench
