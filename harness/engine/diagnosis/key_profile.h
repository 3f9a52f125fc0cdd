#pragma once

#include <skewbench/model/load.h>
#include <skewbench/workloads/workload.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace skewbench {

struct TopKey {
  std::string key;
  std::uint64_t amount = 0;  ///< In the measure that it was ranked by.
  Load load;
};

/// Keys whose amounts lie within 2% of each other.
struct CountClass {
  std::uint64_t keys = 0;
  std::uint64_t amount = 0;  ///< Of all of them together.

  auto operator<=>(const CountClass&) const = default;
};

struct ZipfFit {
  double alpha = 0;
  std::size_t ranks = 0;  ///< It was fitted to ranks 1 to this.
};

/// How one measure is spread over keys, whatever the placement.
struct KeyProfile {
  static constexpr std::size_t kShownKeys = 20;

  std::vector<TopKey> top;          ///< Up to 1,000 keys, descending; ties go to the lower key.
  std::vector<CountClass> classes;  ///< Of all keys that have any, descending.

  std::span<const TopKey> shown() const {
    return std::span(top).first(std::min(top.size(), kShownKeys));
  }

  /// The least-squares line through log amount against log rank, if there are keys enough.
  std::optional<ZipfFit> fit_zipf() const;
};

/// Builds the profile of each measure that the blocks of a scan have. The result does not depend on
/// their order.
class KeyProfiler {
 public:
  explicit KeyProfiler(unsigned workers) : workers_(workers) {}

  void add(const KeyBlock& block, unsigned worker);
  ByMeasure<KeyProfile> finish();

 private:
  struct alignas(64) Partial {
    std::vector<TopKey> candidates;
    TopKey bar;  // The coldest of the candidates that were last kept.
    std::vector<CountClass> classes;

    void add(const KeyBlock& block, std::span<const std::uint64_t> amounts);
  };

  KeyProfile finish(Measure measure);

  std::vector<ByMeasure<Partial>> workers_;
};

}  // namespace skewbench
