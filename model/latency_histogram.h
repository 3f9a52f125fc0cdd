#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

namespace skewbench {

/// Latencies in any unit, to within 0.2%. One of a millionth of the unit or less counts as 0.
///
/// A bin is a double's exponent and first 8 bits of mantissa. That is a log axis without a call to
/// libm, whose last bit differs between processors.
class LatencyHistogram {
 public:
  void add(double latency) {
    const std::uint64_t rounded =
        std::bit_cast<std::uint64_t>(std::clamp(latency, kLeast, kMost)) + kHalfBin;
    const std::uint64_t bin = (rounded >> kDroppedBits) - kFirstBin;
    if (bin >= bins_.size()) [[unlikely]]
      bins_.resize(bin + 1);
    ++bins_[bin];
  }

  std::uint64_t count() const { return std::reduce(bins_.begin(), bins_.end()); }

  /// The latency that at most one in `one_in` exceeds, so 100 for p99. There must be some.
  double exceeded_by(std::uint64_t one_in) const {
    const std::uint64_t all = count();
    std::size_t bin = 0;
    for (std::uint64_t reached = bins_[0]; reached < all - all / one_in;) reached += bins_[++bin];
    return bin == 0 ? 0 : std::bit_cast<double>((bin + kFirstBin) << kDroppedBits);
  }

 private:
  static constexpr int kDroppedBits = 44;
  static constexpr std::uint64_t kHalfBin = std::uint64_t{1} << (kDroppedBits - 1);
  static constexpr double kLeast = 0x1p-20;
  static constexpr double kMost = 0x1p50;
  static constexpr std::uint64_t kFirstBin = std::bit_cast<std::uint64_t>(kLeast) >> kDroppedBits;

  std::vector<std::uint64_t> bins_;
};

}  // namespace skewbench
