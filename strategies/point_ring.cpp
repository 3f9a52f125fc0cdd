#include <skewbench/core/limits.h>
#include <skewbench/core/numbers.h>
#include <skewbench/core/vectorized.h>
#include <skewbench/strategies/point_ring.h>
#include <skewbench/strategies/ring_lines.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

namespace skewbench {
namespace {

/// Points that a lookup compares without branching.
constexpr std::uint32_t kRingSteps = 3;

/// A larger ring outgrows a core's cache.
constexpr std::uint32_t kMostPointsInCache = 1U << 13;
/// A larger one is seldom read often enough to repay its memory, so it takes half as much: it has
/// no RingLines, and two points in a bucket.
constexpr std::uint32_t kMostPointsInLines = 1U << 23;

}  // namespace

void check_ring_points(const PlacementInputs& inputs, double points, bool is_listed) {
  if (points > static_cast<double>(kMaxRingPoints)) {
    throw UsageError(
        "the ring would have {:.10g} points, past the limit of {} (2^28); use fewer "
        "nodes, points per node or smaller weights",
        points, with_commas(kMaxRingPoints));
  }
  const double bytes_each = points > kMostPointsInLines ? 12 : 24;
  inputs.claim(points * (is_listed ? bytes_each : 16 + sizeof(RingPoint)));
}

template <class Visit>
void PointRing::for_each_point(const Visit& visit) const {
  for (std::uint32_t bucket = 0, point = 0; point < size_; ++point) {
    while (first_in_bucket_[bucket + 1] <= point) ++bucket;
    visit(KeyHash{bucket} << shift_ | entries_[point] >> owner_bits_, owner_at(point));
  }
}

PointRing::PointRing(std::vector<RingPoint> points, int bits, NodeId nodes)
    : bits_(bits), nodes_(nodes), size_(static_cast<std::uint32_t>(points.size())) {
  sort([&](const PointSink& take) { take(points); });
  points = std::vector<RingPoint>();  // Its memory goes before more is taken.
  draw_lines();
}

PointRing::PointRing(std::uint32_t count, const PointList& list, int bits, NodeId nodes)
    : bits_(bits), nodes_(nodes), size_(count) {
  sort(list);
  draw_lines();
}

void PointRing::count_buckets(const PointList& list) {
  const int size_bits = static_cast<int>(std::bit_width(size_)) - (size_ > kMostPointsInLines);
  const int bucket_bits = std::max(owner_bits_, size_bits);
  first_in_bucket_.resize((std::size_t{1} << bucket_bits) + 2);
  std::uint32_t* const counts = &first_in_bucket_[1];
  list([&](std::span<const RingPoint> points) {
    // Buckets widen until they reach the highest point so far.
    const KeyHash highest = std::ranges::max(points, {}, &RingPoint::position).position;
    const int wider = static_cast<int>(std::bit_width(highest >> shift_)) - bucket_bits;
    if (wider > 0) {
      for (KeyHash bucket = 1; bucket <= highest_ >> shift_; ++bucket) {
        counts[bucket >> wider] += std::exchange(counts[bucket], 0);
      }
      shift_ += wider;
    }
    highest_ = std::max(highest_, highest);
    for (const RingPoint& point : points) ++counts[point.position >> shift_];
  });
  first_in_bucket_.resize((highest_ >> shift_) + 3);
}

/// A stable sort, by counting and then within each bucket.
void PointRing::sort(const PointList& list) {
  constexpr std::size_t kGroup = 256;
  constexpr std::uint32_t kFewEnoughToInsert = 32;
  count_buckets(list);
  // Entry b + 1 of the index counted bucket b, and now runs from that bucket's start to its end.
  const std::span next = std::span(first_in_bucket_).subspan(1);
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  entries_.resize(size_ + kRingSteps + 1);
  list([&](std::span<const RingPoint> points) {
    // Separate short loops keep many cache misses in flight on a large ring.
    for (std::size_t done = 0; done < points.size(); done += kGroup) {
      const auto group = points.subspan(done, std::min(kGroup, points.size() - done));
      std::array<std::uint32_t, kGroup> places;
      for (const RingPoint& point : group) __builtin_prefetch(&next[point.position >> shift_]);
      for (std::size_t i = 0; i < group.size(); ++i) {
        places[i] = next[group[i].position >> shift_]++;
        __builtin_prefetch(&entries_[places[i]]);
      }
      for (std::size_t i = 0; i < group.size(); ++i) {
        entries_[places[i]] = entry_at(group[i].position) | group[i].owner;
      }
    }
  });

  const auto place = [bits = owner_bits_](KeyHash entry) { return entry >> bits; };
  for (std::size_t bucket = 0; bucket < next.size(); ++bucket) {
    const std::span own(&entries_[first_in_bucket_[bucket]], &entries_[next[bucket]]);
    if (own.size() > kFewEnoughToInsert) std::ranges::stable_sort(own, {}, place);
    for (std::size_t i = 1; i < own.size(); ++i) {
      for (std::size_t j = i; j > 0 && place(own[j]) < place(own[j - 1]); --j) {
        std::swap(own[j], own[j - 1]);
      }
    }
  }
  entries_[size_] = entries_[0];
}

void PointRing::draw_lines() {
  if (size_ > kMostPointsInLines) return;
  RingLines lines(size_, highest_, nodes_);
  for_each_point([&](KeyHash position, NodeId owner) { lines.add(position, owner); });
  lines.finish(owner_at(0));
  lines_ = std::make_shared<RingLines>(std::move(lines));
}

void PointRing::find_points(std::span<const KeyHash> hashes,
                            std::span<std::uint32_t> points) const {
  constexpr std::size_t kGroup = 128;
  const KeyHash* const entries = entries_.data();
  const std::uint32_t* const firsts = first_in_bucket_.data();
  const std::size_t empty_bucket = first_in_bucket_.size() - 2;
  for (std::size_t done = 0; done < hashes.size(); done += kGroup) {
    const auto group = hashes.subspan(done, std::min(kGroup, hashes.size() - done));
    std::array<std::uint32_t, kGroup> buckets;
    std::array<KeyHash, kGroup> sought;
    vectorized([&, group] {
      for (std::size_t i = 0; i < group.size(); ++i) {
        const KeyHash hash = group[i];
        buckets[i] = static_cast<std::uint32_t>(std::min<KeyHash>(hash >> shift_, empty_bucket));
        sought[i] = entry_at(hash);
      }
    });
    if (size_ > kMostPointsInCache) {
      for (std::size_t i = 0; i < group.size(); ++i) __builtin_prefetch(firsts + buckets[i]);
      for (std::size_t i = 0; i < group.size(); ++i)
        __builtin_prefetch(entries + firsts[buckets[i]]);
    }
    for (std::size_t i = 0; i < group.size(); ++i) {
      const std::uint32_t first = firsts[buckets[i]];
      const std::uint32_t end = firsts[buckets[i] + 1];
      const KeyHash* const own = entries + first;
      std::uint32_t passed =
          0;  // Up to the first that is not before it; a later bucket's may seem to be.
      for (std::uint32_t step = kRingSteps; step-- > 0;)
        passed = (passed + 1) & -std::uint32_t{own[step] < sought[i]};
      std::uint32_t point = std::min(first + passed, end);
      if (point == first + kRingSteps) [[unlikely]] {
        point =
            static_cast<std::uint32_t>(std::lower_bound(own, entries + end, sought[i]) - entries);
      }
      points[done + i] = point;
    }
  }
}

std::vector<KeyHash> PointRing::ends_of_arcs() const {
  std::vector<KeyHash> positions;
  positions.reserve(size_);
  for_each_point([&](KeyHash position, NodeId /*owner*/) { positions.push_back(position); });
  return positions;
}

void PointRing::find_arcs(std::span<const KeyHash> hashes, std::span<PartitionId> arcs) const {
  find_points(hashes, arcs);
  std::ranges::replace(arcs, size_, PartitionId{0});
}

void PointRing::locate(std::span<const KeyHash> hashes, std::span<NodeId> owners) const {
  // Without wide vectors, RingLines repays its compares only by sparing cache misses.
  const bool is_direct =
      !lines_ || (size_ <= kMostPointsInCache && vector_level() == VectorLevel::kPlain);
  for (std::size_t done = 0; done < hashes.size(); done += RingLines::kBatch) {
    const std::size_t count = std::min(RingLines::kBatch, hashes.size() - done);
    const std::span found = owners.subspan(done, count);
    if (is_direct) {
      find_points(hashes.subspan(done, count), found);
      for (NodeId& point : found) point = owner_at(point);
    } else {
      lines_->locate(hashes.subspan(done, count), found);
      settle_unsure(hashes.subspan(done, count), found);
    }
  }
}

void PointRing::settle_unsure(std::span<const KeyHash> hashes, std::span<NodeId> owners) const {
  std::array<std::uint32_t, RingLines::kBatch> places;
  std::array<KeyHash, RingLines::kBatch> unsure;
  std::array<std::uint32_t, RingLines::kBatch> points;
  std::size_t count = 0;
  for (auto owner = std::find(owners.begin(), owners.end(), kNoNode); owner != owners.end();
       owner = std::find(owner + 1, owners.end(), kNoNode)) {
    places[count] = static_cast<std::uint32_t>(owner - owners.begin());
    unsure[count] = hashes[places[count]];
    ++count;
  }
  if (count == 0) return;
  find_points({unsure.data(), count}, {points.data(), count});
  for (std::size_t i = 0; i < count; ++i) owners[places[i]] = owner_at(points[i]);
}

std::size_t PointRing::table_bytes() const {
  return std::span(first_in_bucket_).size_bytes() + std::span(entries_).size_bytes() +
         (lines_ ? lines_->bytes() : 0);
}

std::vector<double> PointRing::ownership() const {
  const double unit = std::ldexp(1.0, -bits_);
  std::vector<double> shares(nodes_);
  std::optional<KeyHash> last;
  for_each_point([&](KeyHash position, NodeId owner) {
    shares[owner] += last ? static_cast<double>(position - *last) * unit
                          : 1 - static_cast<double>(highest_ - position) * unit;
    last = position;
  });
  return shares;
}

std::size_t PointRing::successors(KeyHash hash, std::span<NodeId> nodes) const {
  std::uint32_t point = 0;
  find_points({&hash, 1}, {&point, 1});
  thread_local std::vector<std::uint8_t> chosen;  // All 0 between calls.
  if (chosen.size() < nodes_) chosen.resize(nodes_);
  std::size_t found = 0;
  for (std::uint32_t seen = 0; seen < size_ && found < nodes.size(); ++seen, ++point) {
    if (point == size_) point = 0;
    if (std::exchange(chosen[owner_at(point)], 1) == 0) nodes[found++] = owner_at(point);
  }
  for (const NodeId node : nodes.first(found)) chosen[node] = 0;
  return found;
}

}  // namespace skewbench
