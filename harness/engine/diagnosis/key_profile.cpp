#include <skewbench/core/portable_math.h>
#include <skewbench/harness/engine/counting/key_load.h>
#include <skewbench/harness/engine/diagnosis/key_profile.h>

#include <algorithm>
#include <bit>

namespace skewbench {
namespace {

constexpr std::size_t kProfiledRanks = 1000;
constexpr int kClassBits = 6;
constexpr std::size_t kCountClasses = std::size_t{64} << kClassBits;

/// Exact for small counts, then 64 classes to each doubling.
std::size_t class_of(std::uint64_t count) {
  const int dropped = static_cast<int>(std::bit_width(count | (1U << kClassBits))) - kClassBits - 1;
  return (static_cast<std::size_t>(dropped) << kClassBits) + (count >> dropped);
}

bool is_hotter(const TopKey& a, const TopKey& b) {
  return a.amount != b.amount ? a.amount > b.amount : a.key < b.key;
}

}  // namespace

std::optional<ZipfFit> KeyProfile::fit_zipf() const {
  constexpr std::size_t kFewestRanks = 10;
  if (top.size() < kFewestRanks) return std::nullopt;
  double x_sum = 0;
  double y_sum = 0;
  double xx_sum = 0;
  double xy_sum = 0;
  for (std::size_t rank = 1; rank <= top.size(); ++rank) {
    const double x = portable_log(rank);
    const double y = portable_log(top[rank - 1].amount);
    x_sum += x;
    y_sum += y;
    xx_sum += x * x;
    xy_sum += x * y;
  }
  const auto n = static_cast<double>(top.size());
  const double slope = (n * xy_sum - x_sum * y_sum) / (n * xx_sum - x_sum * x_sum);
  return ZipfFit{std::max(0.0, -slope), top.size()};
}

void KeyProfiler::add(const KeyBlock& block, unsigned worker) {
  workers_[worker][Measure::kRequests].add(block, block.requests);
  workers_[worker][Measure::kBytes].add(block, block.bytes);
  workers_[worker][Measure::kStored].add(block, block.stored);
}

void KeyProfiler::Partial::add(const KeyBlock& block, std::span<const std::uint64_t> amounts) {
  if (amounts.empty()) return;
  classes.resize(kCountClasses);
  for (const std::uint64_t amount : amounts) {
    CountClass& peers = classes[class_of(amount)];
    ++peers.keys;
    peers.amount += amount;
  }
  if (block.partial) return;

  for (std::size_t i = 0; i < amounts.size(); ++i) {
    if (amounts[i] < bar.amount || (amounts[i] == bar.amount && block.keys[i] >= bar.key)) continue;
    candidates.push_back({std::string(block.keys[i]), amounts[i], load_of_key(block, i)});
    if (candidates.size() == 2 * kProfiledRanks) {
      std::ranges::nth_element(candidates, candidates.begin() + kProfiledRanks - 1, is_hotter);
      candidates.resize(kProfiledRanks);
      bar = candidates.back();
    }
  }
}

ByMeasure<KeyProfile> KeyProfiler::finish() {
  ByMeasure<KeyProfile> profiles;
  for (const MeasureInfo& info : kMeasures) profiles[info.measure] = finish(info.measure);
  return profiles;
}

KeyProfile KeyProfiler::finish(Measure measure) {
  KeyProfile profile;
  std::vector<CountClass> classes;
  for (ByMeasure<Partial>& worker : workers_) {
    Partial& partial = worker[measure];
    std::ranges::move(partial.candidates, std::back_inserter(profile.top));
    classes.resize(std::max(classes.size(), partial.classes.size()));
    for (std::size_t i = 0; i < partial.classes.size(); ++i) {
      classes[i].keys += partial.classes[i].keys;
      classes[i].amount += partial.classes[i].amount;
    }
  }
  std::ranges::sort(profile.top, is_hotter);
  profile.top.resize(std::min(profile.top.size(), kProfiledRanks));
  profile.top.shrink_to_fit();
  std::copy_if(classes.rbegin(), classes.rend(), std::back_inserter(profile.classes),
               [](const CountClass& peers) { return peers.amount > 0; });
  return profile;
}

}  // namespace skewbench
