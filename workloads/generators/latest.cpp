// Keys are made in the order of their ids, at an even pace, and a request picks one by its age. It
// picks among as many as there were at the start, so each key's share only falls as it ages.
#include <skewbench/workloads/generators/generators.h>
#include <skewbench/workloads/generators/zipf_law.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace skewbench {
namespace {

constexpr RealParam kLatestAlpha{
    .name = "alpha",
    .fallback = 0.99,
    .min = 0,
    .max = 1e6,
    .help = "skew: the k-th newest key gets requests in proportion to 1/k^alpha"};
constexpr RealParam kNewKeys{.name = "new",
                             .fallback = 0.05,
                             .min = 0,
                             .max = 1,
                             .help = "the share of the keys that are made during the run"};

class LatestKeys final : public Sequence {
 public:
  LatestKeys(const Params& params, const GeneratorOptions& options)
      : requests_(options.requests),
        new_keys_(std::min<std::uint64_t>(std::llround(params[kNewKeys] * options.keys),
                                          options.keys - 1)),
        ages_(options.keys - new_keys_),
        law_(params[kLatestAlpha]),
        mass_(law_.mass(0, ages_)),
        sampler_(params[kLatestAlpha], ages_),
        random_(options.seed, "requests") {}

  void draw(std::int64_t position, std::span<std::uint64_t> ids) const override {
    sampler_.draw(random_, position, ids);
    const std::uint64_t whole = (new_keys_ + 1) / requests_;
    const std::uint64_t fraction = (new_keys_ + 1) % requests_;
    std::uint64_t newest = ages_ - 1 + made_before(position);
    std::uint64_t carry = progress(position) % requests_;
    for (std::uint64_t& id : ids) {
      id = newest - id;
      if (position++ < 0) continue;
      carry += fraction;
      newest += whole + (carry >= requests_ ? 1 : 0);
      carry = std::min(carry, carry - requests_);
    }
  }

  void true_shares(std::int64_t position, double least, const VisitShares& visit) const override {
    const std::uint64_t newest = ages_ - 1 + made_before(position);
    law_.visit_shares(ages_, least, [&](auto ids, auto shares) {
      for (std::uint64_t& id : ids) id = newest - id;
      visit(ids, shares);
    });
  }

  std::int64_t phase_end(std::int64_t position) const override {
    if (new_keys_ == 0) return kNever;
    const __uint128_t due = __uint128_t{made_before(position) + 1} * requests_;
    return static_cast<std::int64_t>((due + new_keys_) / (new_keys_ + 1));
  }

  /// A key has each of a run of ages for the same time, but for the first and the last.
  void mean_shares(std::int64_t first, std::int64_t last, const VisitShares& visit) const override {
    const double from = static_cast<double>(progress(first)) / requests_;
    const double to = static_cast<double>(progress(last)) / requests_;
    const std::uint64_t at_first = made_before(first);
    const std::uint64_t at_last = (progress(last) - 1) / requests_;
    const std::uint64_t made = at_last - at_first;
    std::vector<std::uint64_t> ids;
    std::vector<double> shares;
    for (std::uint64_t age = 0; age < ages_ + made; age += kBlockKeys) {
      ids.resize(std::min<std::uint64_t>(kBlockKeys, ages_ + made - age));
      shares.resize(ids.size());
      const auto earlier_age = static_cast<std::int64_t>(age - made);
      const std::vector<double> earlier = weights_from(earlier_age, ids.size());
      const std::vector<double> later = weights_from(static_cast<std::int64_t>(age), ids.size());
      double between = law_.mass(std::max<std::int64_t>(earlier_age, 0), std::min(age, ages_));
      for (std::size_t i = 0; i < ids.size(); ++i) {
        const double sum = between + (to - at_last) * later[i] - (from - at_first) * earlier[i];
        between += later[i] - earlier[i];
        ids[i] = ages_ - 1 + at_last - age - i;
        shares[i] = std::max(sum, 0.0) / mass_ / (to - from);
      }
      visit(ids, shares);
    }
  }

 private:
  /// 0 for a key that is not yet made, or is too old.
  std::vector<double> weights_from(std::int64_t age, std::size_t count) const {
    std::vector<double> weights(count);
    const std::int64_t youngest = std::max<std::int64_t>(age, 0);
    const std::int64_t end = std::min<std::int64_t>(age + std::ssize(weights), ages_);
    if (youngest < end)
      law_.weigh(youngest, std::span(weights).subspan(youngest - age, end - youngest));
    return weights;
  }

  /// The keys made so far, in units of one over the requests. The warm-up makes none.
  __uint128_t progress(std::int64_t position) const {
    return static_cast<__uint128_t>(std::max<std::int64_t>(position, 0)) * (new_keys_ + 1);
  }
  std::uint64_t made_before(std::int64_t position) const { return progress(position) / requests_; }

  std::uint64_t requests_;
  std::uint64_t new_keys_;
  std::uint64_t ages_;
  ZipfLaw law_;
  double mass_;
  ZipfSampler sampler_;
  RandomStream random_;
};

}  // namespace

GeneratorInfo latest_generator() {
  return {.name = "latest",
          .summary = "keys are made in order and the newest are hottest; try --strategy ordered",
          .params = {kLatestAlpha, kNewKeys},
          .build = [](const Params& params, const GeneratorOptions& options) {
            return RequestLaw{.sequence = std::make_shared<LatestKeys>(params, options)};
          }};
}

}  // namespace skewbench
