// Calls and files that would give a wrong answer or a harmful plan if they were accepted.

#include <fmt/core.h>

#include <algorithm>

#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing {
namespace {

void check_refused(const Outcome& outcome, int status, const std::string& message) {
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, ContainsSubstring(message));
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
  CHECK(outcome.out.empty());
}

/// Two masters, and a replica of the first.
std::string cluster_nodes_with(std::string_view second_flags) {
  return fmt::format(
      "{0:a<40} m1:1@2 myself,master - 0 0 1 connected 0-8191\n"
      "{0:b<40} m2:1@2 {1} - 0 0 2 connected 8192-16383\n"
      "{0:c<40} r1:1@2 slave {0:a<40} 0 0 1 connected\n",
      "", second_flags);
}

TEST_CASE("a call that does not fit its input is refused with the reason") {
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"--strategy", "--strategy"},
      {"--resize fail=node-0,fail=node-0", "is down already"},
      {"--strategy slots --mitigation isolate --resize fail=node-3", "is not modelled"},
      {"--strategy slots --mitigation rebalance --resize fail=any", "is not modelled"},
      {"--copies 3 --reads quorum --mitigation replicas", "not --reads quorum"},
      {"--resize fail=zone:a", "the nodes have none"},
      {"--resize add=x:weight=1:weight=2", "each setting at most once"},
      {"--resize none --resize-at 0.5", "there is none"},
      {"--resize-at 1.5", "between 0 and 1"},
      {"--resize-at 0.001 --requests 100", "none of the 100 requests before the step"},
      {"--resize-at 0.999 --requests 100", "none of the 100 requests after the step"},
      {"--fanout 60 --requests 100 --latency", "--fanout 60 needs at least"},
      {"--seed 18446744073709551615 --seeds 2", "2^64"},
      {"--requests 1e8 --window 1 --table timeline", "raise --window"},
      {"--table remedies --latency", "the cluster as it stands"},
      {"--workload ycsb --exact", "--exact"},
      {"--strategy 'ordered:splits=a||b' --nodes 4", "an empty key"},
      {"--cluster nodes.txt --copies 3", "need 2 replicas"},
      {"--cluster nodes.txt --resize weight=r1:1=2", "the weight of its master 'm1:1'"},
      {"--trace ops.csv --arrivals recorded --latency", "has no times"},
      {"--trace ops.csv --writes 0.5", "its own reads and writes"},
      {"--trace counts.csv --table timeline", "no order"},
      {"advise --mitigation all cache", "all stands alone"},
      {"advise --cluster nodes.txt --stats stats.csv --mitigation cache", "no requests to replay"},
      {"plan --cluster down.txt --stats stats.csv --emit redis", "bring 'm2:1' back first"},
      {"size --cluster down.txt --keys 99 --rate 9 --node-rate 9", "when it was whole"},
      {"live --spawn 1 --value-size 65M", "the limit is 64"},
      {"live --spawn 1 --value-size 1M --memory 10M", "64.0 MiB in flight"},
      {"live --spawn 2 --resize fail=node-0", "only the main job"},
      {"live --spawn 2 --cluster down.txt", "a node that is down"},
      {"live --spawn 1 --trace ops.csv --writes 0.5", "its own reads and writes"},
      {"locate", "either keys"},
      {"identify", "key,node pairs"},
      {"merge", "the parts' folders"},
      {"report", "one folder"},
      {"observe", "--server HOST:PORT --out DIR"},
      {"list everything", "unknown kind"},
  }));
  CAPTURE(arguments);
  const Shell shell;
  shell.write("nodes.txt", cluster_nodes_with("master"));
  shell.write("down.txt", cluster_nodes_with("master,fail"));
  shell.write("stats.csv", "slot,requests\n0,5\n9000,3\n");
  shell.write("ops.csv", "key,op\na,get\nb,set\n");
  shell.write("counts.csv", "key,count\na,5\nb,3\n");
  check_refused(shell.run("skewbench " + arguments), 2, message);
}

TEST_CASE("results that are damaged, or of another version, are not reported or merged") {
  const Shell shell;
  const std::string sweep = "skewbench --keys 99 --nodes 2,3 --no-timing ";
  REQUIRE(shell.run(sweep + "--part 1/2 --out one && " + sweep + "--part 2/2 --out two").status ==
          0);
  const auto attempt = [&](const std::string& damage, const std::string& command) {
    return shell.run("rm -rf odd && cp -r two odd && " + damage + " && skewbench " + command);
  };
  const auto set = [](std::string_view field, std::string_view value) {
    return fmt::format(R"(sed -i -E 's/("{}": *)[^,]*/\1{}/' odd/run.json)", field, value);
  };
  check_refused(attempt(set("program_version", "\"9.0.0\""), "merge one odd --out all"), 2,
                "different versions");
  check_refused(attempt(set("format_version", "99"), "report odd"), 1, "needs a newer skewbench");
  check_refused(attempt("rm odd/load.csv", "report odd"), 1, "load.csv is missing");
  check_refused(attempt("rm odd/load.csv", "merge one odd --out all"), 1, "load.csv");
  check_refused(attempt(R"(sed -i -E 's/,1\.[0-9]+/,x/g' odd/summary.csv)", "report odd"), 1,
                "summary.csv is damaged");
  CHECK(shell.run("ls -A | xargs").out == "odd one two\n");
}

TEST_CASE("a long packed trace that is cut short is refused on any number of threads") {
  const Shell shell;
  REQUIRE(
      shell.run("seq -f user:%.0f 200000 | gzip -1 >cut.gz && truncate -s -999 cut.gz").status ==
      0);
  const Outcome alone = shell.run("skewbench --trace cut.gz --threads 1");
  check_refused(alone, 1, "stops early");
  CHECK(shell.run("skewbench --trace cut.gz --threads 3").err == alone.err);
}

}  // namespace
}  // namespace skewbench::testing
