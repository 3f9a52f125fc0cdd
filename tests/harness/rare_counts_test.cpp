// Counts on paths that only unusual sizes or combinations take.

#include <skewbench/strategies/systems/slot_plan.h>

#include <numeric>

#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing {
namespace {

TEST_CASE("exact shifting traffic weighs each period by its length") {
  // So steep a law gives a whole period to one key.
  const auto rows = Shell()
                        .run(
                            "skewbench --workload shifting:alpha=1000:period=2000 --requests 3000 "
                            "--keys 1e5 --exact --table hotkeys")
                        .rows();
  REQUIRE(rows.size() >= 2);
  CHECK(number(rows[0], "requests") == Approx(2000));
  CHECK(number(rows[1], "requests") == Approx(1000));
}

TEST_CASE("threads agree on copies that share the reads, through a failure") {
  const std::string run =
      "skewbench --workload uniform --keys 4e5 --requests 1e6 --writes 0.2 --nodes 5 --copies 3 "
      "--strategy rendezvous --reads any --resize fail=node-1 --no-timing --threads ";
  const Shell shell;
  const Outcome alone = shell.run(run + "1");
  REQUIRE(alone.rows().size() == 10);
  CHECK(shell.run(run + "3").out == alone.out);
}

TEST_CASE("keys writes a key that is longer than its buffer, in its place") {
  const Shell shell;
  const std::string keys = "a\n" + std::string(65'536, 'k') + "\nb\n";
  shell.write("keys.txt", keys);
  const Outcome outcome = shell.run("skewbench keys --trace keys.txt --trace-format lines");
  CHECK(outcome.err.empty());
  CHECK((outcome.out == keys));
}

TEST_CASE("a master whose fair share is one slot gets it, though that is within the threshold") {
  std::vector<SlotHolder> holders{{0, 10'000, std::vector<std::uint16_t>(16'384)}, {1, 1, {}}};
  std::iota(holders[0].slots.begin(), holders[0].slots.end(), 0);
  rebalance_slots(holders, /*overshoots=*/false);
  CHECK(holders[0].slots.size() == 16'383);
  CHECK(holders[1].slots.size() == 1);
}

}  // namespace
}  // namespace skewbench::testing
