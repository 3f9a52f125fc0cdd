#include <skewbench/core/limits.h>
#include <skewbench/core/permutation.h>
#include <skewbench/workloads/generators/generators.h>
#include <skewbench/workloads/generators/zipf_law.h>

#include <algorithm>

namespace skewbench {
namespace {

constexpr IntParam kShiftPeriod{.name = "period",
                                .fallback = 200'000,
                                .min = 1,
                                .max = kMaxGeneratedRequests,
                                .help = "requests between one deal of ranks to keys and the next"};

class ShiftingZipf final : public Sequence {
 public:
  ShiftingZipf(const Params& params, const GeneratorOptions& options)
      : keys_(options.keys),
        seed_(options.seed),
        period_(static_cast<std::int64_t>(params[kShiftPeriod])),
        law_(params[kZipfAlpha]),
        sampler_(params[kZipfAlpha], keys_) {}

  void draw(std::int64_t position, std::span<std::uint64_t> ids) const override {
    sampler_.draw(RandomStream(seed_, "requests"), position, ids);
    while (!ids.empty()) {
      const std::int64_t count = std::min(std::ssize(ids), phase_end(position) - position);
      deal_at(position).apply(ids.first(count));
      ids = ids.subspan(count);
      position += count;
    }
  }

  void true_shares(std::int64_t position, double least, const VisitShares& visit) const override {
    const Permutation deal = deal_at(position);
    law_.visit_shares(keys_, least, [&](auto ids, auto shares) {
      deal.apply(ids);
      visit(ids, shares);
    });
  }

  std::int64_t phase_end(std::int64_t position) const override {
    return (phase_of(position) + 1) * period_;
  }

 private:
  std::int64_t phase_of(std::int64_t position) const {
    return position / period_ - (position % period_ < 0);
  }

  Permutation deal_at(std::int64_t position) const {
    return {keys_, RandomStream(seed_, "ranks").branch(phase_of(position))};
  }

  std::uint64_t keys_;
  std::uint64_t seed_;
  std::int64_t period_;
  ZipfLaw law_;
  ZipfSampler sampler_;
};

RequestLaw build_shifting(const Params& params, const GeneratorOptions& options) {
  constexpr double kMostExactShares = 1e10;
  const std::uint64_t periods = (options.requests - 1) / params[kShiftPeriod] + 1;
  if (options.exact && static_cast<double>(periods) * options.keys > kMostExactShares) {
    throw UsageError(
        "--exact would need {} keys weighed in each of {} periods, past the limit of "
        "{:g} in all; drop --exact or lengthen the period",
        options.keys, periods, kMostExactShares);
  }
  return {.sequence = std::make_shared<ShiftingZipf>(params, options)};
}

}  // namespace

GeneratorInfo shifting_generator() {
  return {.name = "shifting",
          .summary = "Zipf traffic whose hot keys change every period",
          .params = {kZipfAlpha, kShiftPeriod},
          .build = build_shifting};
}

}  // namespace skewbench
