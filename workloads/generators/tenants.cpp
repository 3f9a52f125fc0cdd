#include <skewbench/core/limits.h>
#include <skewbench/core/numbers.h>
#include <skewbench/core/permutation.h>
#include <skewbench/workloads/generators/generators.h>
#include <skewbench/workloads/generators/zipf_law.h>

#include <algorithm>
#include <vector>

namespace skewbench {
namespace {

constexpr IntParam kTenantCount{.name = "count",
                                .fallback = 1000,
                                .min = 1,
                                .max = kMaxKeys,
                                .help = "how many tenants split the keys evenly"};
constexpr RealParam kTenantAlpha{
    .name = "alpha",
    .fallback = 1.2,
    .min = 0,
    .max = 1e6,
    .help = "skew: the k-th busiest tenant gets requests in proportion to 1/k^alpha"};

/// Each tenant has a run of ranks. The coldest have one key more, so that no weight rises.
class TenantLaw final : public Popularity {
 public:
  TenantLaw(std::uint64_t keys, std::uint64_t tenants, double alpha)
      : keys_each_(keys / tenants), smaller_(tenants - keys % tenants), of_tenants_(alpha) {}

  /// The busiest is 0.
  std::uint64_t tenant_at(std::uint64_t rank) const {
    return rank < smaller_ * keys_each_ ? rank / keys_each_ : (rank + smaller_) / (keys_each_ + 1);
  }

  void weigh(std::uint64_t first, std::span<double> weights) const override {
    if (weights.empty()) return;
    const std::uint64_t last = first + weights.size();
    std::uint64_t tenant = tenant_at(first);
    std::vector<double> of_each(tenant_at(last - 1) - tenant + 1);
    of_tenants_.weigh(tenant, of_each);
    for (const double weight : of_each) {
      const std::uint64_t start = std::max(first, start_of(tenant));
      const std::uint64_t end = std::min(last, start_of(tenant + 1));
      std::ranges::fill(weights.subspan(start - first, end - start), weight / keys_of(tenant++));
    }
  }

  double mass(std::uint64_t first, std::uint64_t last) const override {
    if (first == last) return 0;
    const std::uint64_t hottest = tenant_at(first);
    const std::uint64_t coldest = tenant_at(last - 1);
    if (hottest == coldest) return (last - first) * weight(first);
    return (start_of(hottest + 1) - first) * weight(first) +
           of_tenants_.mass(hottest + 1, coldest) + (last - start_of(coldest)) * weight(last - 1);
  }

 private:
  std::uint64_t keys_of(std::uint64_t tenant) const { return keys_each_ + (tenant >= smaller_); }
  std::uint64_t start_of(std::uint64_t tenant) const {
    return tenant * keys_each_ + (tenant - std::min(tenant, smaller_));
  }

  std::uint64_t keys_each_;
  std::uint64_t smaller_;  // The tenants without one key more.
  ZipfLaw of_tenants_;
};

RequestLaw build_tenants(const Params& params, const GeneratorOptions& options) {
  const std::uint64_t count = params[kTenantCount];
  if (count > options.keys) {
    throw UsageError("count={} is more tenants than the {} keys; lower it or raise --keys", count,
                     with_commas(options.keys));
  }
  const auto law = std::make_shared<const TenantLaw>(options.keys, count, params[kTenantAlpha]);
  const Permutation deal(count, RandomStream(options.seed, "tenants"));
  return {.popularity = law, .find_tenants = [law, deal](std::span<std::uint64_t> ranks) {
            for (std::uint64_t& rank : ranks) rank = law->tenant_at(rank);
            deal.apply(ranks);
          }};
}

}  // namespace

GeneratorInfo tenants_generator() {
  return {.name = "tenants",
          .summary = "Zipf over tenants and uniform within one; %t in --key-template names it",
          .params = {kTenantCount, kTenantAlpha},
          .build = build_tenants};
}

}  // namespace skewbench
