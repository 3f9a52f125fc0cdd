// Ranges of the key itself, as in HBase and TiKV. Keys that sort together stay together, which is
// good for scans and bad when the newest keys are the hottest.
//
// The "hash" of a key is its place among sorted split keys, so equal ranges of it hold equally many
// keys. After a resize a node with too much gives up its lowest keys, and nothing else moves.
#include <skewbench/strategies/key_encoding.h>
#include <skewbench/strategies/placements/placements.h>
#include <skewbench/strategies/point_ring.h>

#include <endian.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace skewbench {
namespace {

constexpr TextParam kSplitKeys{
    .name = "splits",
    .help = "the keys at which regions start, as in g|n|t; by default they follow the data"};

KeyHash leading_bytes(std::string_view key) {
  std::uint64_t word = 0;
  key.copy(reinterpret_cast<char*>(&word), sizeof word);
  return be64toh(word);
}

class KeyRegions {
 public:
  explicit KeyRegions(std::vector<std::string> splits) : splits_(std::move(splits)) {
    const std::string& first = splits_.front();
    common_ = first.substr(0, std::ranges::mismatch(first, splits_.back()).in1 - first.begin());
    for (const std::string& split : splits_) words_.push_back(word_of(split));
  }

  /// Writes the middle of each key's region, where the regions divide 2^64 evenly.
  void find(std::span<const std::string_view> keys, std::span<KeyHash> hashes) const {
    // Many searches go in step, so that none waits for its loads.
    constexpr std::size_t kAtOnce = 16;
    const std::uint64_t width = UINT64_MAX / (splits_.size() + 1);
    for (std::size_t done = 0; done < keys.size(); done += kAtOnce) {
      const std::size_t count = std::min(kAtOnce, keys.size() - done);
      std::array<std::uint64_t, kAtOnce> words{};
      std::array<std::size_t, kAtOnce> below{};
      for (std::size_t i = 0; i < count; ++i) words[i] = word_of(keys[done + i]);
      for (std::size_t left = words_.size(); left > 1; left -= left / 2) {
        for (std::size_t i = 0; i < count; ++i)
          below[i] += left / 2 * static_cast<std::size_t>(words_[below[i] + left / 2] <= words[i]);
      }
      for (std::size_t i = 0; i < count; ++i)
        hashes[done + i] = region_of(keys[done + i], words[i], below[i]) * width + width / 2;
    }
  }

 private:
  /// The eight bytes after the start that all splits share. It never falls as keys rise.
  std::uint64_t word_of(std::string_view key) const {
    if (!key.starts_with(common_)) return key < common_ ? 0 : UINT64_MAX;
    return leading_bytes(key.substr(common_.size()));
  }

  /// `last` is the last split whose word is at most `word`, or 0.
  std::size_t region_of(std::string_view key, std::uint64_t word, std::size_t last) const {
    if (words_[last] != word) return last + (words_[last] < word ? 1 : 0);
    const auto first = std::ranges::lower_bound(words_, word) - words_.begin();
    return std::upper_bound(splits_.begin() + first, splits_.begin() + last + 1, key) -
           splits_.begin();
  }

  std::vector<std::string> splits_;
  std::string common_;
  std::vector<std::uint64_t> words_;
};

std::vector<std::string> given_splits(const Params& params) {
  if (params[kSplitKeys].empty()) return {};
  const std::vector<std::string_view> keys = split(params[kSplitKeys], '|');
  if (std::ranges::count(keys, "") > 0)
    throw UsageError("splits has an empty key; write it as in g|n|t");
  return {keys.begin(), keys.end()};
}

/// Without splits, ranges divide all possible keys evenly.
Hasher hasher_of_splits(std::vector<std::string> splits) {
  if (splits.empty()) return {.name = "order", .batch = each_key<leading_bytes>()};
  std::ranges::sort(splits);
  splits.erase(std::ranges::unique(splits).begin(), splits.end());
  std::uint64_t digest = 0;
  for (const std::string& key : splits)
    digest = XXH3_64bits_withSeed(key.data(), key.size(), digest);
  return {.name = "order",
          .variant = std::to_string(digest),
          .batch = [regions = std::make_shared<const KeyRegions>(std::move(splits))](
                       auto keys, auto hashes) { regions->find(keys, hashes); }};
}

Hasher fit_key_order(const Params& params, const KeySampler& sample, const EncodingInfo& encoding) {
  const bool is_sampled = params[kSplitKeys].empty();
  std::vector<std::string> splits = is_sampled ? sample() : given_splits(params);
  for (std::string& key : splits) {
    if (encoding.append != nullptr) encoding.append(std::exchange(key, ""), key);
  }
  // The lowest key of a sample starts the first region, which needs no split.
  if (is_sampled && !splits.empty()) splits.erase(std::ranges::min_element(splits));
  return hasher_of_splits(std::move(splits));
}

class KeyRanges final : public Placement {
 public:
  explicit KeyRanges(const PlacementInputs& inputs)
      : ranges_(balanced(earlier_ranges(inputs), inputs.cluster)),
        ring_(ends_of(ranges_), 64, inputs.cluster.size()) {}

  void locate(std::span<const KeyHash> hashes, std::span<NodeId> owners) const override {
    ring_.locate(hashes, owners);
  }
  std::size_t table_bytes() const override { return ring_.table_bytes(); }
  std::vector<double> ownership() const override { return ring_.ownership(); }

 private:
  /// Lengths are in units of 2^-48 of all keys.
  static constexpr int kUnitBits = 48;

  struct OwnedRange {
    std::int64_t length = 0;
    NodeId owner = kNoNode;
  };

  static std::vector<OwnedRange> earlier_ranges(const PlacementInputs& inputs) {
    if (inputs.previous == nullptr) return {{std::int64_t{1} << kUnitBits}};
    std::vector<OwnedRange> ranges = dynamic_cast<const KeyRanges&>(*inputs.previous).ranges_;
    const std::vector<NodeId> ids = inputs.previous_cluster->ids_in(inputs.cluster);
    for (OwnedRange& range : ranges) range.owner = ids[range.owner];
    return ranges;
  }

  /// What each node lacks of its share; negative if it has too much.
  static std::vector<std::int64_t> shortfalls(std::span<const OwnedRange> ranges,
                                              const Cluster& cluster) {
    constexpr std::int64_t kRounding = 4;
    double all = 0;
    for (const Node& node : cluster.nodes()) all += node.weight;
    std::vector<std::int64_t> lacks;
    for (const Node& node : cluster.nodes())
      lacks.push_back(std::llround(std::ldexp(node.weight / all, kUnitBits)));
    for (const OwnedRange& range : ranges) {
      if (range.owner != kNoNode) lacks[range.owner] -= range.length;
    }
    for (NodeId node = 0; node < lacks.size(); ++node) {
      if (cluster[node].weight > 0 && std::abs(lacks[node]) <= kRounding) lacks[node] = 0;
    }
    return lacks;
  }

  static std::vector<OwnedRange> balanced(std::span<const OwnedRange> earlier,
                                          const Cluster& cluster) {
    std::vector<std::int64_t> lacks = shortfalls(earlier, cluster);
    std::vector<NodeId> takers;
    for (NodeId node = cluster.size(); node-- > 0;) {
      if (lacks[node] > 0) takers.push_back(node);
    }
    if (takers.empty())
      takers.push_back(std::ranges::max_element(cluster.nodes(), {}, &Node::weight) -
                       cluster.nodes().begin());
    std::vector<OwnedRange> ranges;
    const auto add = [&](std::int64_t length, NodeId owner) {
      if (length == 0) return;
      if (ranges.empty() || ranges.back().owner != owner) ranges.push_back({0, owner});
      ranges.back().length += length;
    };
    for (const auto& [length, owner] : earlier) {
      const std::int64_t freed =
          owner == kNoNode ? length : std::clamp<std::int64_t>(-lacks[owner], 0, length);
      if (owner != kNoNode) lacks[owner] += freed;
      for (std::int64_t left = freed; left > 0;) {
        // The last taker also gets what rounding leaves over.
        std::int64_t& lack = lacks[takers.back()];
        const std::int64_t taken = takers.size() == 1 ? left : std::min(left, lack);
        add(taken, takers.back());
        left -= taken;
        if (takers.size() > 1 && (lack -= taken) == 0) takers.pop_back();
      }
      add(length - freed, owner);
    }
    return ranges;
  }

  static std::vector<RingPoint> ends_of(std::span<const OwnedRange> ranges) {
    std::vector<RingPoint> points;
    KeyHash end = 0;
    for (const OwnedRange& range : ranges) {
      end += static_cast<KeyHash>(range.length) << (64 - kUnitBits);
      points.push_back({end - 1, range.owner});
    }
    return points;
  }

  std::vector<OwnedRange> ranges_;
  PointRing ring_;
};

}  // namespace

StrategyInfo ordered_strategy() {
  return {
      .name = "ordered",
      .summary = "ranges of the key itself, with equally many keys each, as in HBase and TiKV",
      .params = {kSplitKeys},
      .guarantees = {.weighted = true,
                     .balanced = true,
                     .minimal_on_add = true,
                     .minimal_on_remove_last = true,
                     .minimal_on_remove = true},
      .pinned_hash = [](const Params& params) { return hasher_of_splits(given_splits(params)); },
      .fitted_hash = fit_key_order,
      .build = make_placement<KeyRanges>};
}

}  // namespace skewbench
