#include <skewbench/core/limits.h>
#include <skewbench/workloads/generators/generators.h>

#include <algorithm>

namespace skewbench {
namespace {

constexpr IntParam kHotKeys{
    .name = "hot", .fallback = 1, .min = 1, .max = kMaxKeys, .help = "how many keys are hot"};
constexpr RealParam kHotShare{.name = "share",
                              .fallback = 0.5,
                              .min = 0,
                              .max = 1,
                              .help = "the share of all requests that the hot keys get together"};

/// Two groups of keys, each of even weight.
class TwoLevelLaw final : public Popularity {
 public:
  TwoLevelLaw(std::uint64_t keys, std::uint64_t hot, double share)
      : upper_keys_(hot),
        upper_(share / hot),
        lower_(hot == keys ? 0 : (1 - share) / (keys - hot)) {
    // With a tiny share the "hot" keys are the colder ones, and weights may not rise with rank.
    if (upper_ < lower_) {
      std::swap(upper_, lower_);
      upper_keys_ = keys - hot;
    }
  }

  void weigh(std::uint64_t first, std::span<double> weights) const override {
    for (double& weight : weights) weight = first++ < upper_keys_ ? upper_ : lower_;
  }

  double mass(std::uint64_t first, std::uint64_t last) const override {
    const std::uint64_t boundary = std::clamp(upper_keys_, first, last);
    return (boundary - first) * upper_ + (last - boundary) * lower_;
  }

 private:
  std::uint64_t upper_keys_;
  double upper_;
  double lower_;
};

RequestLaw build_hotkey(const Params& params, const GeneratorOptions& options) {
  const std::uint64_t hot = params[kHotKeys];
  if (hot > options.keys || (hot == options.keys && params[kHotShare] < 1)) {
    throw UsageError("hot={} leaves no other keys among --keys {}; lower it or raise --keys", hot,
                     options.keys);
  }
  return {.popularity = std::make_shared<TwoLevelLaw>(options.keys, hot, params[kHotShare])};
}

}  // namespace

GeneratorInfo hotkey_generator() {
  return {.name = "hotkey",
          .summary = "a few hot keys over a uniform background",
          .params = {kHotKeys, kHotShare},
          .build = build_hotkey};
}

}  // namespace skewbench
