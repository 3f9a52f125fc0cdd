// Multi-probe consistent hashing (Appleton and O'Reilly, 2015). Each node has one point, each key
// has several, and the probe that lands closest before a node's point wins. With k probes the
// peak share tends to k / (k - 1) of the mean; the emptiest node can still get almost nothing.
#include <skewbench/core/random.h>
#include <skewbench/core/vectorized.h>
#include <skewbench/strategies/placements/node_names.h>
#include <skewbench/strategies/placements/placements.h>
#include <skewbench/strategies/point_ring.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace skewbench {
namespace {

constexpr IntParam kProbeCount{.name = "probes",
                               .fallback = 21,
                               .min = 1,
                               .max = 1000,
                               .help = "ring lookups per key",
                               .tries = "2|5|10|21|50|100",
                               .usual = "2|5|10|50",
                               .is_gradual = true};

double whole_power(double base, std::uint64_t exponent) {
  double power = 1;
  for (; exponent > 0; exponent /= 2, base *= base) power *= exponent % 2 == 1 ? base : 1;
  return power;
}

/// The turn of the circle that brings the highest point to the very top. After it no probe is
/// past the last point, and all distances are as they were.
KeyHash turn_to_top(const Cluster& cluster) {
  KeyHash highest = 0;
  for (const Node& node : cluster.nodes()) highest = std::max(highest, name_salt(node));
  return UINT64_MAX - highest;
}

std::vector<RingPoint> turned_points(const Cluster& cluster, KeyHash turn) {
  std::vector<RingPoint> points;
  for (const NodeId id : live_nodes_by_name(cluster)) {
    points.push_back({name_salt(cluster[id]) + turn, id});
  }
  return points;
}

class MultiProbe final : public Placement {
 public:
  explicit MultiProbe(const PlacementInputs& inputs)
      : probes_(inputs.params[kProbeCount]),
        turn_(turn_to_top(inputs.cluster)),
        ring_(turned_points(inputs.cluster, turn_), 64, inputs.cluster.size()),
        positions_(ring_.ends_of_arcs()),
        points_from_(std::bit_ceil(std::max(1024U, 4 * ring_.size()))),
        shift_(64 - std::countr_zero(points_from_.size())) {
    std::uint32_t point = 0;
    for (KeyHash arc = 0; arc < points_from_.size(); ++arc) {
      while (positions_[point] < arc << shift_) ++point;
      points_from_[arc] = {positions_[point], positions_[(point + 1) % ring_.size()]};
    }
  }

  void locate(std::span<const KeyHash> hashes, std::span<NodeId> owners) const override {
    for (std::size_t done = 0; done < hashes.size(); done += kGroup) {
      const std::size_t count = std::min(kGroup, hashes.size() - done);
      GroupWords winners;
      if (count < kGroup / 16) {
        for (std::size_t i = 0; i < count; ++i) winners[i] = closest_point(hashes[done + i]);
      } else {
        find_closest_points(hashes.subspan(done, count), winners);
      }
      ring_.find_points({winners.data(), count}, owners.subspan(done, count));
      for (NodeId& point : owners.subspan(done, count)) point = ring_.owner_at(point);
    }
  }

  std::size_t table_bytes() const override {
    return ring_.table_bytes() + std::span(positions_).size_bytes() +
           std::span(points_from_).size_bytes();
  }

  /// A probe is further than d from its point with chance S(d), the sum of max(gap - d, 0). So the
  /// winning distance lies between two successive gaps a < b with chance S(a)^k - S(b)^k, and the
  /// nodes whose gaps reach b share that equally.
  std::vector<double> ownership() const override {
    std::vector<double> shares = ring_.ownership();
    std::vector<NodeId> by_gap(shares.size());
    std::iota(by_gap.begin(), by_gap.end(), 0);
    std::ranges::stable_sort(by_gap, {}, [&](NodeId node) { return shares[node]; });
    double sharing = static_cast<double>(shares.size());
    double further = 1;
    double gap = 0;
    double share = 0;
    for (const NodeId node : by_gap) {
      const double further_still = std::max(0.0, further - sharing * (shares[node] - gap));
      share += (whole_power(further, probes_) - whole_power(further_still, probes_)) / sharing--;
      further = further_still;
      gap = std::exchange(shares[node], share);
    }
    return shares;
  }

 private:
  static constexpr std::size_t kGroup = 128;
  static constexpr std::size_t kArcsInCache = 1 << 16;
  using GroupWords = std::array<KeyHash, kGroup>;

  KeyHash probe_of(KeyHash hash, std::uint64_t number) const {
    return RandomStream(hash).at(number) + turn_;
  }

  /// Nearly always one of its arc's two points, which takes a single read and no branch.
  KeyHash point_after(KeyHash probe) const {
    const std::array<KeyHash, 2>& near = points_from_[probe >> shift_];
    const KeyHash position = near[near[0] < probe ? 1 : 0];
    return position >= probe ? position : search_after(probe);
  }

  /// Kept out of line and marked pure, so that the loops around it hold the table in registers.
  [[gnu::cold, gnu::noinline, gnu::pure]] KeyHash search_after(KeyHash probe) const {
    std::uint32_t point = 0;
    ring_.find_points({&probe, 1}, {&point, 1});
    return positions_[point];
  }

  KeyHash closest_point(KeyHash hash) const {
    KeyHash winner = UINT64_MAX;
    KeyHash least = UINT64_MAX;
    for (std::uint64_t number = 0; number < probes_; ++number) {
      const KeyHash probe = probe_of(hash, number);
      keep_closer(probe, point_after(probe), least, winner);
    }
    return winner;
  }

  /// The same for many keys, with the arithmetic in vector loops on either side of the reads.
  void find_closest_points(std::span<const KeyHash> hashes, GroupWords& winners) const {
    vectorized([this, hashes, &winners] {
      alignas(64) GroupWords probes;
      alignas(64) GroupWords points;
      alignas(64) GroupWords least;
      least.fill(UINT64_MAX);
      winners.fill(UINT64_MAX);
      for (std::uint64_t number = 0; number < probes_; ++number) {
        for (std::size_t i = 0; i < hashes.size(); ++i) probes[i] = probe_of(hashes[i], number);
        if (points_from_.size() > kArcsInCache) {
          for (std::size_t i = 0; i < hashes.size(); ++i) {
            __builtin_prefetch(&points_from_[probes[i] >> shift_]);
          }
        }
        for (std::size_t i = 0; i < hashes.size(); ++i) points[i] = point_after(probes[i]);
        for (std::size_t i = 0; i < hashes.size(); ++i) {
          keep_closer(probes[i], points[i], least[i], winners[i]);
        }
      }
    });
  }

  static void keep_closer(KeyHash probe, KeyHash point, KeyHash& least, KeyHash& winner) {
    const KeyHash closer = -static_cast<KeyHash>(point - probe < least);
    winner ^= (winner ^ point) & closer;
    least = std::min(least, point - probe);
  }

  std::uint64_t probes_;
  KeyHash turn_;
  PointRing ring_;
  std::vector<KeyHash> positions_;
  // For each of many equal arcs, the first two points at or after its start.
  std::vector<std::array<KeyHash, 2>> points_from_;
  int shift_;
};

}  // namespace

StrategyInfo multiprobe_strategy() {
  return {.name = "multiprobe",
          .summary = "one ring point a node and several probes a key: keeps the peak low",
          .params = {kProbeCount},
          .guarantees = {.minimal_on_add = true,
                         .minimal_on_remove_last = true,
                         .minimal_on_remove = true,
                         .order_independent = true},
          .system = {.hashes_names = true},
          .build = make_placement<MultiProbe>};
}

}  // namespace skewbench
