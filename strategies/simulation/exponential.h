#pragma once

#include <skewbench/core/portable_math.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace skewbench::simulation {

/// Turns a random word into an exponential time of mean 1, to a resolution of 0.001.
///
/// The uniform variate is 2^-k m: k, from the word's leading zeros, gives the whole tail, and a
/// table gives ln m. Queues need each time at once, and a logarithm would make them wait for it.
class ExponentialTimes {
 public:
  ExponentialTimes() {
    for (std::size_t i = 0; i < kSteps; ++i) {
      minus_logs_[i] = -portable_log(0.5 + (static_cast<double>(i) + 0.5) / (2 * kSteps));
    }
  }

  double operator()(std::uint64_t word) const {
    constexpr double kLn2 = 0.6931471805599453;
    return std::countl_zero(word | kSteps) * kLn2 + minus_logs_[word % kSteps];
  }

 private:
  static constexpr std::size_t kSteps = 1024;
  std::array<double, kSteps> minus_logs_;
};

}  // namespace skewbench::simulation
