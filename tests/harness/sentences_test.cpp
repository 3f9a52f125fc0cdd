// What the reports say, on inputs whose answer is known.

#include <skewbench/core/numbers.h>
#include <skewbench/harness/catalogs.h>

#include <fmt/core.h>

#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing {
namespace {

/// The report, with one space between its words.
std::string said_by(const Shell& shell, const std::string& arguments) {
  const Outcome outcome = shell.run("skewbench " + arguments + " --format text | tr -s ' \\n' ' '");
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

TEST_CASE("size says how the cluster at hand must change") {
  // With one node's worth of even load, each of n nodes is 1/n full.
  const auto [utilization, change] = GENERATE(table<std::string, std::string>({
      {"0.18", "The cluster has 4: add 2."},
      {"0.3", "The cluster has 4."},
      {"0.4", "The cluster has 4: d can go."},
      {"0.6", "The cluster has 4: the last 2, from c to d, can go."},
  }));
  const Shell shell;
  shell.write("four.csv", "name\na\nb\nc\nd\n");
  CHECK_THAT(said_by(shell,
                     "size --cluster four.csv --strategy jump --workload uniform --keys 2e4 "
                     "--exact --rate 1000 --node-rate 1000 --utilization " +
                         utilization),
             ContainsSubstring(change));
}

TEST_CASE("a timed step is said to read and write each key that moves once") {
  const Shell shell;
  const std::string run =
      "--workload uniform --keys 1000 --requests 3e4 --strategy jump --nodes 3 --resize +1 ";
  // Jump moves keys only to the new node.
  const int moved = std::stoi(
      shell
          .run("skewbench --workload uniform --keys 1000 --exact --strategy jump --nodes 4 "
               "--resize none")
          .rows()
          .at(3)
          .at("keys"));
  CHECK_THAT(said_by(shell, run + "--no-timing --resize-at 0.5"),
             ContainsSubstring("The step +1 comes after 15,000 requests.") &&
                 ContainsSubstring(fmt::format(
                     "and {} operations on senders and receivers; node-3 does {} of them.",
                     2 * moved, moved)) &&
                 ContainsSubstring("; before the step the worst had"));
  CHECK_THAT(said_by(shell, run + "--no-timing --resize-at 0.98"),
             ContainsSubstring("When the run ends,") && !ContainsSubstring("100.0% of the keys"));
}

TEST_CASE("a failure is said to lose the load that has no other copy") {
  const Shell shell;
  shell.write("stats.csv", "slot,requests\n0,5000\n9000,3000\n");
  const Outcome outcome = shell.run(
      "skewbench --strategy slots --nodes 2 --stats stats.csv --resize fail=node-1 --out failed && "
      "skewbench report failed --format json");
  CHECK_THAT(outcome.out, ContainsSubstring("37.5% of the load has no live copy"));
}

TEST_CASE("plan says why weights do not reach the target, or need not change") {
  const Shell shell;
  const std::string plan = "plan --strategy ring --nodes 4 --keys 2000 --exact --workload ";
  // A key with half of the requests has twice the share of one node in four.
  CHECK_THAT(said_by(shell, plan + "hotkey:share=0.5"),
             ContainsSubstring("the busiest key alone puts a node at 2.000x"));
  CHECK_THAT(said_by(shell, plan + "uniform --target 4"),
             ContainsSubstring("No weight needs to change"));
}

TEST_CASE("weights that were only scaled are not said to fit today's hot keys") {
  const Shell shell;
  // Ten times the points even this ring out enough.
  const std::string plan = "plan --strategy ring --nodes 4 --keys 2000 --exact --workload ";
  const std::string scaled = plan + "uniform --target 1.1";
  REQUIRE(column(shell.run("skewbench " + scaled).rows(), "weight") ==
          std::vector<std::string>(4, "10"));
  CHECK_THAT(said_by(shell, scaled),
             ContainsSubstring("keep the nodes' proportions") && !ContainsSubstring("worse"));
  CHECK_THAT(said_by(shell, plan + "hotkey:share=0.2"), ContainsSubstring("They fit today's"));
}

TEST_CASE("a time is given in the unit that suits it") {
  CHECK(readable_seconds(0.00025) == "250 µs");
  CHECK(readable_seconds(0.0015) == "1.5 ms");
  CHECK(readable_seconds(90) == "90 s");
  CHECK(readable_seconds(5400) == "90 min");
  CHECK(readable_seconds(86'400) == "24 h");
}

TEST_CASE("the readable list has every strategy, and each parameter's default and range") {
  const std::string list = said_by(Shell(), "list");
  for (const std::string& name : Catalogs().strategies.names())
    CHECK_THAT(list, ContainsSubstring(" " + name + " "));
  CHECK_THAT(list, ContainsSubstring(":vnodes=160 ") && ContainsSubstring("(0 to 1)"));
}

}  // namespace
}  // namespace skewbench::testing
