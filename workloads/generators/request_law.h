#pragma once

#include <skewbench/workloads/generators/generator.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>

namespace skewbench {

/// How often the key of each rank, from 0, is requested, in any unit. Weights never rise with
/// rank. Immutable.
class Popularity {
 public:
  virtual ~Popularity() = default;

  /// Writes the weights of the ranks from `first` on.
  virtual void weigh(std::uint64_t first, std::span<double> weights) const = 0;
  /// The sum of the weights from `first` up to but not including `last`, in constant time.
  virtual double mass(std::uint64_t first, std::uint64_t last) const = 0;

  /// Writes the weight of each of `ranks`. Override it only for speed.
  virtual void weigh_each(std::span<const std::uint64_t> ranks, std::span<double> weights) const {
    for (std::size_t i = 0; i < ranks.size(); ++i) weights[i] = weight(ranks[i]);
  }

  double weight(std::uint64_t rank) const {
    double value = 0;
    weigh(rank, {&value, 1});
    return value;
  }
};

/// Requests that have to be drawn one by one. Position 0 is the first measured request, and the
/// warm-up has negative positions. Immutable.
class Sequence {
 public:
  /// Gets at most kBlockKeys ids.
  using VisitShares =
      std::function<void(std::span<const std::uint64_t> ids, std::span<const double> shares)>;

  static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

  virtual ~Sequence() = default;

  /// Writes the ids of the requests from `position` on.
  virtual void draw(std::int64_t position, std::span<std::uint64_t> ids) const = 0;

  /// Visits at least the ids whose chance at `position` is `least` or more, once each.
  virtual void true_shares(std::int64_t position, double least, const VisitShares& visit) const = 0;

  /// The first position after `position` at which the chances change.
  virtual std::int64_t phase_end(std::int64_t /*position*/) const { return kNever; }

  /// Visits ids with shares that add up, for each id, to its mean chance from `first` up to `last`.
  virtual void mean_shares(std::int64_t first, std::int64_t last, const VisitShares& visit) const;
};

/// Takes `share` of all requests for a time. Times are shares of the run.
struct Surge {
  double share = 0;
  double start = 0;
  double length = 0;
};

/// What one generator asks for. It has either a popularity or a sequence.
struct RequestLaw {
  /// For independent requests, with ranks dealt to keys by the seed. Counts are drawn directly, so
  /// their cost follows the keys, and the order is a shuffle of those same counts.
  std::shared_ptr<const Popularity> popularity;
  /// Only this many ranks get requests, where that is fewer than the keys.
  std::uint64_t ranks = std::numeric_limits<std::uint64_t>::max();
  /// Where keys have tenants: replaces each rank by the tenant of its key.
  std::function<void(std::span<std::uint64_t> ranks)> find_tenants;

  std::shared_ptr<const Sequence> sequence;
  Surge surge;
};

}  // namespace skewbench
