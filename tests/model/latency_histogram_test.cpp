#include <skewbench/core/random.h>
#include <skewbench/model/latency_histogram.h>

#include <algorithm>
#include <vector>

#include "support/catch.h"

namespace skewbench::testing {

TEST_CASE("percentiles are within 0.2% of the sorted latencies", "[latency]") {
  RandomStream random(1, "latencies");
  LatencyHistogram histogram;
  std::vector<double> latencies(1000);
  for (double& latency : latencies) {
    const std::uint64_t dropped_bits = 24 + random() % 36;
    latency = static_cast<double>(1 + (random() >> dropped_bits)) / 1000;
    histogram.add(latency);
  }
  std::ranges::sort(latencies, std::greater());
  CHECK(histogram.count() == 1000);
  for (const std::uint64_t one_in : {2, 3, 10, 100, 1000, 5000}) {
    CHECK(histogram.exceeded_by(one_in) == Approx(latencies[1000 / one_in]).epsilon(0.002));
  }
}

}  // namespace skewbench::testing
