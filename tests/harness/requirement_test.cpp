#include <skewbench/core/numbers.h>
#include <skewbench/harness/report/requirement.h>

#include <algorithm>

#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing {
namespace {

/// One of two nodes has three quarters of the load, so the peak load is 1.5.
Outcome run_lopsided(const Shell& shell, const std::string& options) {
  shell.write("stats.csv", "partition,requests\n0,75\n1,25\n");
  return shell.run("skewbench --stats stats.csv --partitions 2 --nodes 2 " + options);
}

}  // namespace

TEST_CASE("--require compares as it says, and changes no output", "[require]") {
  const Shell shell;
  const std::string table = GENERATE("", "--table flows", "--format text");
  const std::string plain = run_lopsided(shell, table).out;
  for (const auto& [bound, status] : std::vector<std::pair<std::string, int>>{{"<=1.5", 0},
                                                                              {"<1.5", 3},
                                                                              {">=1.5", 0},
                                                                              {">1.5", 3},
                                                                              {" == 1.5", 0},
                                                                              {"==1.4", 3},
                                                                              {"<2", 0},
                                                                              {">=2", 3}}) {
    const Outcome outcome = run_lopsided(shell, table + " --require 'peak_load" + bound + "'");
    CAPTURE(table, bound, outcome.err);
    CHECK(outcome.status == status);
    CHECK(outcome.out == plain);
  }
}

TEST_CASE("a failed requirement is one line, and the results are written", "[require]") {
  const Shell shell;
  const Outcome outcome = run_lopsided(
      shell,
      "--resize +1,fail=node-1 --out results --quiet --require 'peak_load<=1.1' --require 'cv>=0' "
      "--require 'unavailable_share==0' --require 'p99<100'");
  CHECK(outcome.status == 3);
  CHECK(outcome.err ==
        "skewbench: --require 'peak_load<=1.1' is not met: peak_load is 1.5; "
        "--require 'unavailable_share==0' is not met by 1 of 2 rows: unavailable_share is 0.25 "
        "after fail=node-1; --require 'p99<100' is not met: p99 is empty\n");
  CHECK(shell.run("cat results/summary.csv").rows().at(0).at("peak_load") == "1.5");
}

TEST_CASE("--require bounds the utilization of each node that is up", "[require]") {
  const Shell shell;
  const std::string units = "--rate 100 --node-rate 100 --table flows --resize fail=node-1 ";
  const Outcome met = run_lopsided(shell, units + "--require 'utilization<=0.75'");
  CHECK(met.status == 0);
  CHECK_THAT(met.err, !ContainsSubstring("was not chosen"));
  const Outcome failed = run_lopsided(shell, units + "--require 'utilization<=0.7'");
  CHECK(failed.status == 3);
  CHECK_THAT(failed.err, ContainsSubstring("2 of 3 rows: utilization is 0.75 on node-0 at step 0"));
  CHECK(run_lopsided(shell, "--require 'cpu_us<1'").status == 3);
}

TEST_CASE("a requirement fails even if nobody reads the output", "[require]") {
  CHECK(Shell()
            .run("skewbench --keys 100 --requests 100 --nodes 5000 --strategy modulo --require "
                 "'peak_load<1' | head -1")
            .status == 3);
}

TEST_CASE("a wrong requirement is refused before the trace is opened", "[require]") {
  const auto [options, said] = GENERATE(table<std::string, std::string>({
      {"peak_load", "in quotes"},
      {"'peak_load=1'", "one of < <="},
      {"'peak_load<1,1'", "a number"},
      {"'peak_laod<1'", "did you mean 'peak_load'"},
      {"'utilization<1'", "--node-rate"},
      {"'zone==1'", "holds text"},
      {"'cause==1'", "holds text"},
      {"'peak_change<1' --resize none", "--resize"},
  }));
  const Outcome outcome = Shell().run("skewbench --trace missing --require " + options);
  CAPTURE(outcome.err);
  CHECK(outcome.status == 2);
  CHECK(outcome.err.find(said) != std::string::npos);
}

TEST_CASE("--require takes every column of numbers, and none of text", "[require]") {
  const std::string table = GENERATE("summary", "movement");
  const auto rows = Shell()
                        .run(
                            "skewbench --keys 100 --requests 1e4 --key-template %d --key-encoding "
                            "int64 --partitions 32 --copies 2 --mitigation none,cache --table " +
                            table)
                        .rows();
  for (const CsvRow& row : rows) {
    for (const auto& [name, cell] : row) {
      CAPTURE(name, cell);
      if (cell.empty()) continue;
      if (try_real(cell)) {
        CHECK_NOTHROW(Requirement(name + "<1", {}));
      } else {
        CHECK_THROWS_AS(Requirement(name + "<1", {}), UsageError);
      }
    }
  }
}

}  // namespace skewbench::testing
