#pragma once

#include <skewbench/core/params.h>
#include <skewbench/core/random.h>
#include <skewbench/workloads/generators/request_law.h>

#include <array>
#include <functional>

namespace skewbench {

inline constexpr RealParam kZipfAlpha{
    .name = "alpha",
    .fallback = 0.99,
    .min = 0,
    .max = 1e6,
    .help = "skew: the k-th hottest key gets requests in proportion to 1/k^alpha"};

/// Rank r has weight (r + 1)^-alpha.
class ZipfLaw final : public Popularity {
 public:
  explicit ZipfLaw(double alpha);

  void weigh(std::uint64_t first, std::span<double> weights) const override;
  void weigh_each(std::span<const std::uint64_t> ranks, std::span<double> weights) const override;
  double mass(std::uint64_t first, std::uint64_t last) const override;

  /// Gets ascending ranks, which it may overwrite, with their shares.
  using VisitRanks =
      std::function<void(std::span<std::uint64_t> ranks, std::span<const double> shares)>;
  /// Visits at least the ranks whose share among the first `keys` is `least` or more.
  void visit_shares(std::uint64_t keys, double least, const VisitRanks& visit) const;

 private:
  double alpha_;
  /// Summed term by term; beyond them the Euler-Maclaurin formula is exact to rounding.
  std::array<double, 1024> head_{};
};

/// Draws single Zipf ranks by rejection-inversion (Hormann and Derflinger, TOMACS 1996): exact
/// for every alpha, with no table.
class ZipfSampler {
 public:
  ZipfSampler(double alpha, std::uint64_t keys);

  /// Writes the ranks, from 0, of the requests from `position` on.
  void draw(RandomStream random, std::uint64_t position, std::span<std::uint64_t> ranks) const;

 private:
  static constexpr std::size_t kBatch = 512;

  double integral(double x) const;
  double log_inverse_integral(double area) const;
  double area_of(std::uint64_t word) const;
  double nearest_key(double x) const;
  bool accepts(double area, double key) const;
  std::uint64_t draw_again(std::uint64_t word) const;
  void draw_batch(RandomStream random, std::span<std::uint64_t> ranks) const;

  double alpha_;
  double keys_;
  double lowest_area_;
  double highest_area_;
  double sure_distance_;  // A draw this close below a whole number is always accepted.
};

}  // namespace skewbench
