// YCSB's ScrambledZipfianGenerator, for comparison with published YCSB results. It is not Zipf:
// it approximates the law over 1e10 items whatever the number of keys (Gray et al., SIGMOD 1994)
// and folds a hash of the item onto the keys, which leaves a nearly uniform floor.
#include <skewbench/core/permutation.h>
#include <skewbench/core/portable_math.h>
#include <skewbench/core/vectorized.h>
#include <skewbench/workloads/generators/generators.h>

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

namespace skewbench {
namespace {

constexpr double kYcsbItems = 1e10;
constexpr double kYcsbTheta = 0.99;
constexpr double kYcsbZeta = 26.46902820178302;

inline double ycsb_power(double base, double exponent) {
  return portable_exp(exponent * portable_log(base));
}

/// FNV-1a over the item's eight bytes, of which the last three are 0, made positive as a Java long.
inline std::uint64_t ycsb_scramble(std::uint64_t item) {
  constexpr std::uint64_t kPrime = 0x100000001B3;
  std::uint64_t hash = 0xCBF29CE484222325;
  for (int byte = 0; byte < 5; ++byte) hash = (hash ^ ((item >> 8 * byte) & 0xFF)) * kPrime;
  hash *= kPrime * kPrime * kPrime;
  return std::min(hash, -hash);
}

class ScrambledZipfian final : public Sequence {
 public:
  explicit ScrambledZipfian(const GeneratorOptions& options)
      : keys_(options.keys),
        random_(options.seed, "requests"),
        deal_(options.keys, RandomStream(options.seed, "ranks")) {}

  void draw(std::int64_t position, std::span<std::uint64_t> ids) const override {
    // Short loops, one after another, let the processor work on many draws at once.
    constexpr std::size_t kBatch = 512;
    for (std::size_t done = 0; done < ids.size(); done += kBatch) {
      vectorized([own = ids.subspan(done, std::min(kBatch, ids.size() - done)),
                  first = position + done, random = random_, top_two = top_two_, eta = eta_] {
        std::array<double, kBatch> u;
        std::array<double, kBatch> curve;
        for (std::size_t i = 0; i < own.size(); ++i) u[i] = unit_interval(random.at(first + i));
        for (std::size_t i = 0; i < own.size(); ++i) curve[i] = portable_log(eta * u[i] - eta + 1);
        for (std::size_t i = 0; i < own.size(); ++i)
          curve[i] = kYcsbItems * portable_exp(1 / (1 - kYcsbTheta) * curve[i]);
        for (std::size_t i = 0; i < own.size(); ++i) {
          const double item = u[i] < 1 / kYcsbZeta ? 0 : u[i] < top_two ? 1 : curve[i] - 0.5;
          own[i] = ycsb_scramble(nearest_small(item));
        }
      });
    }
    for (std::uint64_t& id : ids) id %= keys_;
    deal_.apply(ids);
  }

  void true_shares(std::int64_t /*position*/, double least,
                   const VisitShares& visit) const override {
    std::call_once(weighed_, [this] { weigh_keys(); });
    for (const auto& [share, id] : shares_) {
      if (share < least) return;
      visit({&id, 1}, {&share, 1});
    }
  }

 private:
  void weigh_keys() const {
    // Each later item has under a millionth of the requests; together they count as a floor.
    constexpr std::uint64_t kItemsWeighed = 65'536;
    absl::flat_hash_map<std::uint64_t, double> shares;
    for (std::uint64_t item = 0; item < kItemsWeighed; ++item) {
      shares[deal_(ycsb_scramble(item) % keys_)] += share_below(item + 1) - share_below(item);
    }
    const double floor = (1 - share_below(kItemsWeighed)) / keys_;
    for (const auto& [id, share] : shares) shares_.emplace_back(share + floor, id);
    std::ranges::sort(shares_, std::greater());
  }

  double share_below(std::uint64_t item) const {
    if (item < 2) return item / kYcsbZeta;
    return (ycsb_power(item / kYcsbItems, 1 - kYcsbTheta) - 1 + eta_) / eta_;
  }

  std::uint64_t keys_;
  RandomStream random_;
  Permutation deal_;
  double top_two_ = (1 + ycsb_power(0.5, kYcsbTheta)) / kYcsbZeta;
  double eta_ = (1 - ycsb_power(2 / kYcsbItems, 1 - kYcsbTheta)) / (1 - top_two_);
  mutable std::once_flag weighed_;
  mutable std::vector<std::pair<double, std::uint64_t>> shares_;  // With their ids, falling.
};

RequestLaw build_ycsb(const Params& /*params*/, const GeneratorOptions& options) {
  if (options.exact) {
    throw UsageError("--exact would need all 1e10 of YCSB's items folded onto the keys; drop it");
  }
  return {.sequence = std::make_shared<ScrambledZipfian>(options)};
}

}  // namespace

GeneratorInfo ycsb_generator() {
  return {.name = "ycsb",
          .summary = "YCSB's scrambled generator, bias included: milder than true Zipf 0.99",
          .build = build_ycsb};
}

}  // namespace skewbench
