#include <skewbench/workloads/generators/generators.h>

#include <algorithm>

namespace skewbench {
namespace {

class UniformLaw final : public Popularity {
 public:
  void weigh(std::uint64_t /*first*/, std::span<double> weights) const override {
    std::ranges::fill(weights, 1);
  }
  double mass(std::uint64_t first, std::uint64_t last) const override { return last - first; }
};

}  // namespace

GeneratorInfo uniform_generator() {
  return {.name = "uniform",
          .summary = "every key is equally likely",
          .build = [](const Params& /*params*/, const GeneratorOptions& /*options*/) {
            return RequestLaw{.popularity = std::make_shared<UniformLaw>()};
          }};
}

}  // namespace skewbench
