#pragma once

#include <skewbench/core/large_vector.h>
#include <skewbench/model/cluster.h>
#include <skewbench/strategies/hash.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace skewbench {

/// A digest of a ring that answers nearly every lookup from one cache line.
///
/// The circle is cut into equal arcs of about nine points. An arc's line holds a word for each of
/// its points: the top bits of the point's place in the arc, above its owner. One more word,
/// at the arc's end, stands for the first point of a later arc.
class RingLines {
 public:
  static constexpr std::size_t kBatch = 1024;

  /// Give it each point in order of position, and then finish it.
  RingLines(std::size_t points, KeyHash highest, NodeId nodes);
  void add(KeyHash position, NodeId owner);
  void finish(NodeId lowest_owner);

  /// Writes kNoNode for a hash that is too close to a point to tell, or lies in the part of a
  /// crowded arc that did not fit. Takes up to kBatch hashes.
  void locate(std::span<const KeyHash> hashes, std::span<NodeId> owners) const;

  std::size_t bytes() const { return std::span(lines_).size_bytes(); }

 private:
  using Line = std::array<std::uint32_t, 16>;

  /// Maps hashes onto arcs, keeping their order. Loops copy it, so that it stays in registers.
  struct Scale {
    int unused_bits = 0;  // Above the highest point.
    std::uint64_t arcs = 0;
    std::uint32_t owner_mask = 0;

    /// The arc in the top 25 bits, which the limit on points leaves room for, and then the place.
    std::uint64_t scaled(KeyHash hash) const {
      return (std::min(hash, UINT64_MAX >> unused_bits) << unused_bits >> 25) * arcs;
    }
    std::uint32_t arc_of(KeyHash hash) const {
      return static_cast<std::uint32_t>(scaled(hash) >> 39);
    }
    std::uint32_t place_of(KeyHash hash) const {
      return static_cast<std::uint32_t>(scaled(hash) >> 7) & ~owner_mask;
    }
  };

  void hold(std::uint32_t place, NodeId owner);
  /// Ends the lines before `arc`. The next point after them is `owner`'s.
  void close_before(std::size_t arc, NodeId owner);

  Scale scale_;
  LargeVector<Line> lines_;
  std::size_t open_ = 0;  // The line that is being filled, and its words so far.
  std::size_t held_ = 0;
};

}  // namespace skewbench
