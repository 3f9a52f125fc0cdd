#include <skewbench/workloads/generators/generator.h>
#include <skewbench/workloads/generators/request_law.h>

#include <map>

#include "support/catch.h"
#include "support/statistics.h"

namespace skewbench {
namespace {

TEST_CASE("the shares that ycsb declares are those that it draws") {
  constexpr double kLeast = 0.004;
  const auto ycsb = builtin_generators().choose("ycsb");
  const auto sequence = ycsb->build(ycsb.params, {.keys = 1000}).sequence;
  std::map<std::uint64_t, double> declared;
  sequence->true_shares(0, kLeast, [&](auto ids, auto shares) {
    for (std::size_t i = 0; i < ids.size(); ++i) declared[ids[i]] = shares[i];
  });

  std::vector<std::uint64_t> ids(1000);
  std::map<std::uint64_t, double> drawn;
  constexpr std::int64_t kDraws = 400'000;
  for (std::int64_t position = 0; position < kDraws; position += std::ssize(ids)) {
    sequence->draw(position, ids);
    for (const std::uint64_t id : ids) drawn[id] += 1.0 / kDraws;
  }
  REQUIRE(declared.size() >= 5);
  for (const auto& [id, share] : drawn) {
    CAPTURE(id);
    if (declared.contains(id)) {
      CHECK(share == Approx(declared[id]).margin(testing::five_errors(declared[id], kDraws)));
    } else {
      CHECK(share < kLeast + testing::five_errors(kLeast, kDraws));
    }
  }
}

}  // namespace
}  // namespace skewbench
