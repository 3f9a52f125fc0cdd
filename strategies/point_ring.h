#pragma once

#include <skewbench/core/large_vector.h>
#include <skewbench/strategies/placement.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace skewbench {

class RingLines;

struct RingPoint {
  KeyHash position = 0;
  NodeId owner = 0;
};

using PointSink = std::function<void(std::span<const RingPoint>)>;
/// Gives the sink every point, in batches that are not empty. Each call gives the same.
using PointList = std::function<void(const PointSink&)>;

/// Throws UsageError if a ring of this many points is past the limit, and claims its memory, which
/// is less if they come from a PointList.
void check_ring_points(const PlacementInputs& inputs, double points, bool is_listed = false);

/// Points on a circle, under the successor rule: a hash belongs to the first point at or after
/// it, or else to the lowest. Every ring strategy is this with points of its own.
///
/// An index on the top bits of a hash leads to within a step or two of its point, unless a poor
/// hash has bunched the points. RingLines answers most lookups before that.
class PointRing : public Placement {
 public:
  /// `points` is not empty. Where several share a position, the earliest in the list comes first.
  /// The circle has 2^bits positions, and owners are below `nodes`.
  PointRing(std::vector<RingPoint> points, int bits, NodeId nodes);
  /// The same without a copy of the `count` points, which are listed twice instead.
  PointRing(std::uint32_t count, const PointList& list, int bits, NodeId nodes);

  void locate(std::span<const KeyHash> hashes, std::span<NodeId> owners) const override;
  std::size_t table_bytes() const override;
  std::vector<double> ownership() const override;
  std::size_t successors(KeyHash hash, std::span<NodeId> nodes) const override;
  PartitionId arc_count() const override { return size_; }
  void find_arcs(std::span<const KeyHash> hashes, std::span<PartitionId> arcs) const override;
  std::vector<KeyHash> ends_of_arcs() const override;

  /// Writes the number of each hash's point, in order of position. Past the highest point that
  /// is size(), which owner_at() takes as the lowest.
  void find_points(std::span<const KeyHash> hashes, std::span<std::uint32_t> points) const;

  std::uint32_t size() const { return size_; }
  NodeId owner_at(std::uint32_t point) const {
    return static_cast<NodeId>(entries_[point] & ((KeyHash{1} << owner_bits_) - 1));
  }

 private:
  /// Without an owner.
  KeyHash entry_at(KeyHash position) const {
    return (position & ((KeyHash{1} << shift_) - 1)) << owner_bits_;
  }
  /// Calls `visit(position, owner)` in order.
  template <class Visit>
  void for_each_point(const Visit& visit) const;
  void count_buckets(const PointList& list);
  void sort(const PointList& list);
  void draw_lines();
  /// Finds the owners that RingLines left open.
  void settle_unsure(std::span<const KeyHash> hashes, std::span<NodeId> owners) const;

  int bits_;
  NodeId nodes_;
  std::uint32_t size_;
  int owner_bits_ = static_cast<int>(std::bit_width(nodes_ - 1));
  int shift_ = 0;  // Leaves the bucket of a position.
  KeyHash highest_ = 0;
  LargeVector<std::uint32_t> first_in_bucket_;  // An empty bucket follows that of the highest.
  // In order: the bits of a position that its bucket does not tell, above its owner. Then the
  // lowest point again, and padding.
  LargeVector<KeyHash> entries_;
  std::shared_ptr<const RingLines> lines_;  // May be null.
};

}  // namespace skewbench
