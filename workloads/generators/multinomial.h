#pragma once

#include <skewbench/core/random.h>
#include <skewbench/workloads/generators/request_law.h>

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace skewbench {

/// Draws how many of a number of independent requests go to each rank, without drawing the
/// requests: the cost follows the keys that are visited.
///
/// The requests are split down a fixed tree of rank ranges with one binomial a split. Each range
/// has its own random stream, so the counts do not depend on which thread draws which piece.
class Multinomial {
 public:
  struct RankRange {
    std::uint64_t first = 0;
    std::uint64_t last = 0;  ///< Not included.
    std::uint64_t requests = 0;

    std::uint64_t size() const { return last - first; }
  };

  /// Gets at most kBlockKeys ranks, ascending, which it may overwrite. They are all below
  /// `listed`, or none is.
  using Visit =
      std::function<void(std::span<std::uint64_t> ranks, std::span<const std::uint64_t> counts)>;

  /// Ranks below `listed` are visited even if they get no request. Keeps a reference to `law`.
  Multinomial(const Popularity& law, std::uint64_t listed, RandomStream random)
      : law_(law), listed_(listed), random_(random) {}

  /// Cuts `whole` into ascending pieces of similar work, to be drawn in any order.
  std::vector<RankRange> pieces(RankRange whole) const;
  void draw(RankRange piece, const Visit& visit) const;

 private:
  class EvenDraws;

  RandomStream stream_of(RankRange range) const;
  bool is_nearly_even(RankRange range) const;
  bool is_leaf(RankRange range) const;
  std::pair<RankRange, RankRange> split(RankRange range) const;
  void draw_leaf(RankRange piece, const Visit& visit) const;
  void count_block(RankRange range, std::span<std::uint64_t> counts) const;
  std::uint64_t count_most(RankRange range, RandomStream& random,
                           std::span<std::uint64_t> counts) const;

  const Popularity& law_;
  std::uint64_t listed_;
  RandomStream random_;
};

}  // namespace skewbench
