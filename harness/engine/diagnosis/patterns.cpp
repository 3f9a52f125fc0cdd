#include <skewbench/core/text.h>
#include <skewbench/harness/engine/counting/key_load.h>
#include <skewbench/harness/engine/diagnosis/patterns.h>

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <utility>

namespace skewbench {
namespace {

enum KeyCharacter : std::uint8_t { kSeparator = 0, kNumeral = 1, kHexLetter = 2, kOtherLetter = 4 };

constexpr auto kKeyCharacters = [] {
  std::array<std::uint8_t, 256> kinds{};
  for (int c = 0; c < 256; ++c) {
    const int lower = c | 0x20;
    kinds[c] = is_digit(static_cast<char>(c))                           ? kNumeral
               : lower >= 'a' && lower <= 'f'                           ? kHexLetter
               : (lower > 'f' && lower <= 'z') || c >= 0x80 || c == '*' ? kOtherLetter
                                                                        : kSeparator;
  }
  return kinds;
}();

std::uint8_t kind_of_character(char c) { return kKeyCharacters[static_cast<std::uint8_t>(c)]; }

constexpr std::string_view kUuidShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

bool starts_with_uuid(std::string_view text) {
  return text.size() >= kUuidShape.size() &&
         std::equal(kUuidShape.begin(), kUuidShape.end(), text.begin(), [](char shape, char c) {
           return shape == '-' ? c == '-' : (kind_of_character(c) & (kNumeral | kHexLetter)) != 0;
         });
}

/// What stays of a run of letters and digits, before the `*` that stands for an id. `kinds` are
/// those of its characters. A short word such as `v2` or `k8s` is a name, and `user17` is one with
/// an id.
std::size_t name_length(std::string_view word, unsigned kinds) {
  constexpr std::size_t kShortestId = 6;
  constexpr std::size_t kShortestHash = 16;
  const bool is_hex = (kinds & kOtherLetter) == 0;
  if (kinds == kNumeral || (is_hex && word.size() >= kShortestHash)) return 0;
  if ((kinds & kNumeral) == 0) return word.size();
  if (is_hex && word.size() >= kShortestId) return 0;
  const std::size_t letters = word.find_first_of("0123456789");
  if (std::ranges::all_of(word.substr(letters), is_digit))
    return word.size() == 2 && word[0] == 'v' ? 2 : letters;
  return word.size() >= kShortestId ? 0 : word.size();
}

/// Its first parts, each with the separator after it, and `*` for the rest. One word alone is `*`.
std::string first_parts(std::string_view pattern, int parts) {
  int passed = 0;
  for (std::size_t i = 1; i < pattern.size() && parts > 0; ++i) {
    if (kind_of_character(pattern[i]) != kSeparator ||
        kind_of_character(pattern[i - 1]) == kSeparator)
      continue;
    if (++passed == parts && i + 1 < pattern.size())
      return std::string(pattern.substr(0, i + 1)) + '*';
  }
  return std::string(passed == 0 ? "*" : pattern);
}

}  // namespace

void write_pattern(std::string_view key, std::string& pattern) {
  constexpr std::size_t kLongestPattern = 200;
  pattern.clear();
  while (!key.empty() && pattern.size() < kLongestPattern) {
    unsigned kinds = 0;
    std::size_t length = 0;
    while (length < key.size() && kind_of_character(key[length]) != kSeparator)
      kinds |= kind_of_character(key[length++]);
    std::size_t kept = 0;
    if (length == 0) {
      kept = length = 1;
    } else if (length == 8 && starts_with_uuid(key)) {
      length = kUuidShape.size();
    } else {
      kept = std::min(name_length(key.substr(0, length), kinds), kLongestPattern);
    }
    pattern += key.substr(0, kept);
    if (kept < length) pattern += '*';
    key.remove_prefix(length);
  }
  if (!key.empty()) pattern += '*';
}

void BlockPatterns::find(std::span<const std::string_view> keys) {
  distinct.clear();
  of_key.resize(keys.size());
  absl::flat_hash_map<std::string, std::uint32_t> places;
  std::string pattern;
  std::uint32_t place = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    write_pattern(keys[i], pattern);
    if (i == 0 || pattern != distinct[place]) {
      place = places.try_emplace(pattern, distinct.size()).first->second;
      if (place == distinct.size()) distinct.push_back(pattern);
    }
    of_key[i] = place;
  }
}

PatternCounter::PatternCounter(NodeId nodes, unsigned workers)
    : nodes_(nodes),
      room_(std::clamp<std::size_t>((1 << 18) / nodes, 2, 1024)),
      workers_(workers) {}

void PatternCounter::Sums::take_in(const Sums& other) {
  for (const auto& [pattern, loads] : other.by_pattern) {
    std::vector<Load>& sums = by_pattern[parts == kUncut ? pattern : first_parts(pattern, parts)];
    sums.resize(loads.size());
    for (std::size_t node = 0; node < loads.size(); ++node) sums[node] += loads[node];
  }
}

void PatternCounter::Sums::cut_to(int fewer) {
  Sums cut{fewer};
  cut.take_in(*this);
  *this = std::move(cut);
}

void PatternCounter::add(const KeyBlock& block, const BlockPatterns& patterns,
                         std::span<const NodeId> holders, std::size_t width, unsigned worker) {
  Sums& sums = workers_[worker];
  std::vector<Load*> rows;
  while (rows.size() < patterns.distinct.size()) {
    const std::string& pattern = patterns.distinct[rows.size()];
    std::vector<Load>& row =
        sums.by_pattern[sums.parts == kUncut ? pattern : first_parts(pattern, sums.parts)];
    row.resize(nodes_ + 1);
    rows.push_back(row.data());
    if (sums.by_pattern.size() <= room_) continue;
    sums.cut_to(sums.parts - 1);
    rows.clear();
  }
  with_key_loads(block, [&](const auto& load_of) {
    for (std::size_t key = 0; key < block.keys.size(); ++key)
      rows[patterns.of_key[key]][std::min(holders[key * width], nodes_)] += load_of(key);
  });
}

std::vector<PatternLoad> PatternCounter::finish(Measure by) {
  constexpr std::size_t kShownPatterns = 20;
  Sums all{std::ranges::min_element(workers_, {}, &Sums::parts)->parts};
  for (Sums& worker : workers_) all.take_in(std::exchange(worker, {}));
  while (all.by_pattern.size() > room_) all.cut_to(all.parts - 1);

  std::multimap<std::array<std::uint64_t, 3>, PatternLoad, std::greater<>> ranked;
  for (auto& [pattern, loads] : all.by_pattern) {
    Load sum;
    for (const Load& load : loads) sum += load;
    ranked.emplace(std::array{amount_of(sum, by), sum.requests, sum.keys},
                   PatternLoad{pattern, std::move(loads)});
  }
  std::vector<PatternLoad> largest;
  for (auto& [size, pattern] : ranked) {
    if (largest.size() < kShownPatterns) largest.push_back(std::move(pattern));
  }
  return largest;
}

}  // namespace skewbench
