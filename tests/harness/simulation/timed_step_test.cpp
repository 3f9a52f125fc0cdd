#include <list>
#include <map>

#include "harness/simulation/simulating.h"
#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing::mitigations {
namespace {

double sum_in(const std::vector<CsvRow>& rows, const std::string& name) {
  double sum = 0;
  for (const CsvRow& row : rows) sum += row.at(name).empty() ? 0 : number(row, name);
  return sum;
}

std::vector<CsvRow> rows_at_step(std::vector<CsvRow> rows, const std::string& step) {
  std::erase_if(rows, [&](const CsvRow& row) { return row.at("step") != step; });
  return rows;
}

TEST_CASE("node caches miss what a real pool missed, in every window", "[timed]") {
  const auto [step, run, extra] =
      GENERATE(table<std::string, std::string, double>({{"cluster=grown.csv", "grow", 1270},
                                                        {"cluster=lost.csv", "lose", 795},
                                                        {"fail=cache3", "lose", 795}}));
  CAPTURE(step);
  const std::string job = "cd " + data_path("cold-caches") +
                          " && skewbench --trace trace.txt.gz --cluster before.csv --strategy "
                          "twemproxy:hash=fnv1a_64:eject=true --node-cache 1e6 --window 1000 "
                          "--resize-at 0.5 --resize " +
                          step;
  const auto real = csv_rows(file_bytes(data_path("cold-caches/misses.csv")));
  const Shell shell;
  CHECK(column(shell.run(job + " --table timeline").rows(), "misses") == column(real, run));
  const auto windows = shell.run(job + " --table misses").rows();
  CHECK(column(windows, "steady_misses") == column(real, "steady"));
  CHECK(sum_in(windows, "extra_misses") == extra);
}

TEST_CASE("node caches equal a plain LRU list for each node through a step", "[timed]") {
  const auto [before, after, entries] =
      GENERATE(table<NodeId, NodeId, std::size_t>({{5, 7, 40}, {6, 3, 1}, {4, 5, 100'000}}));
  const Generated replay("zipf:alpha=0.8", {.keys = 3000, .requests = 20'000, .seed = before}, 700);
  const std::array layouts{equal_nodes(before, "ring"), equal_nodes(after, "ring")};
  const auto run = observed(*replay, layouts[0], "none",
                            {.writes = 0.2,
                             .timeline_window = 1500,
                             .node_cache = entries,
                             .resize_at = 0.37,
                             .step = TimedStep{&layouts[1]}});

  std::map<NodeId, std::list<KeyIndex>> caches;
  std::vector<std::uint64_t> misses(14);
  KeyNames names;
  for (const auto& [request, operations] : run.log) {
    replay->name_keys({&request.key, 1}, names);
    auto& cache = caches[layouts[request.position >= 700 + 7400].owner(names.keys[0])];
    if (cache.remove(request.key) == 0 && !request.is_write && request.position >= 700)
      ++misses[(request.position - 700) / 1500];
    cache.push_front(request.key);
    if (cache.size() > entries) cache.pop_back();
  }
  REQUIRE(run.result.timeline.size() == misses.size());
  for (std::size_t i = 0; i < misses.size(); ++i) CHECK(run.result.timeline[i].misses == misses[i]);
}

TEST_CASE("a read that has no live node is a miss", "[timed]") {
  const auto windows = Shell().run(
      "skewbench --workload uniform --keys 100 --requests 40000 --nodes 2 --strategy "
      "twemproxy --node-cache 100 --resize fail=node-1 --resize-at 0.5 --window 10000 --out o "
      ">/dev/null && cat o/timeline.csv && cat o/movement.csv >&2");
  CHECK(number(windows.rows()[1], "misses") == 0);
  CHECK(number(windows.rows()[3], "misses") ==
        Approx(10'000 * number(csv_rows(windows.err).at(0), "unavailable_share")).margin(250));
}

TEST_CASE("a front cache goes on answering for a node that has failed", "[timed]") {
  const std::string stack = GENERATE("cache", "cache:scope=client", "coalesce+cache");
  const std::string job =
      "skewbench --workload uniform --keys 100 --requests 40000 --nodes 2 --strategy slots "
      "--resize fail=node-1 --table movement --mitigation none," +
      stack;
  const auto warm = Shell().run(job + " --resize-at 0.9").rows();
  CHECK(number(warm.at(0), "unavailable_share") > 0.3);
  CHECK(number(warm.at(1), "unavailable_share") == 0);
  // One that starts after the failure has nowhere to get those keys from.
  const auto cold = Shell().run(job).rows();
  CHECK(number(cold.at(1), "unavailable_share") == Approx(number(cold.at(0), "unavailable_share")));
}

TEST_CASE("keys that are never requested are copied too, by the nodes that have them", "[timed]") {
  const auto nodes = rows_at_step(
      Shell()
          .run("skewbench --workload zipf:alpha=3 --keys 2e5 --requests 1e6 --strategy jump "
               "--nodes 7 --resize +1 --resize-at 0.01 --migration-load 2 --table load")
          .rows(),
      "1");
  // Jump takes an eighth of each old node's keys.
  for (std::size_t node = 0; node < 7; ++node)
    CHECK(number(nodes.at(node), "migration_ops") == Approx(2e5 / 7 / 8).epsilon(0.1));
}

TEST_CASE("an overload that starts late leaves the earlier requests their latency", "[timed]") {
  // The node that is left gets 1.4 times what it can serve, for the last tenth of the run.
  const CsvRow row =
      Shell()
          .run(
              "skewbench --workload uniform --keys 1e4 --requests 1e5 --nodes 2 "
              "--latency --rho 0.7 --resize fail=node-1 --resize-at 0.9 --table summary")
          .rows()
          .at(0);
  CHECK(number(row, "overloaded_share") == Approx(0.1).epsilon(0.02));
  CHECK(number(row, "p50") < 5);
}

TEST_CASE("a promoted copy has what its primary had cached", "[timed]") {
  const std::string cluster = GENERATE("--strategy slots", "--strategy kafka --partitions 12");
  const CsvRow step =
      Shell()
          .run(
              "skewbench --keys 3000 --requests 20000 --nodes 4 --copies 2 --node-cache 1e5 "
              "--resize-at 0.5 --resize fail=node-1 --table movement " +
              cluster)
          .rows()
          .at(0);
  CHECK(step.at("extra_misses") == "0");
}

TEST_CASE("only requests after a timed failure are unavailable", "[timed]") {
  const std::string job =
      "skewbench --workload zipf+flash:at=0:for=0.4:share=0.9 --keys 1000 --requests 20000 --nodes "
      "2 "
      "--strategy slots --resize-at 0.5 --resize fail=any --table ";
  const Shell shell;
  const double served = sum_in(rows_at_step(shell.run(job + "load").rows(), "1"), "requests");
  CHECK(number(shell.run(job + "movement").rows().at(0), "unavailable_share") ==
        Approx(1 - served / 10'000));
}

TEST_CASE("a node that gains weight serves faster from the step on", "[timed]") {
  // At its old speed the node would be given 1.4 times what it can serve.
  const CsvRow row = Shell()
                         .run(
                             "skewbench --workload uniform --keys 2000 --requests 50000 --nodes 4 "
                             "--latency --rho 0.6 "
                             "--resize weight=node-0=4 --resize-at 0.2 --no-timing --table summary")
                         .rows()
                         .at(0);
  CHECK(row.at("overloaded_nodes") == "0");
}

TEST_CASE("a store pays an op at each end for every copy that moves", "[timed]") {
  const std::string change =
      GENERATE("--resize +2", "--resize remove=node-1", "--resize +1 --copies 3",
               "--resize -1 --strategy slots --copies 2", "--resize strategy=jump");
  CAPTURE(change);
  const auto rows =
      Shell()
          .run(
              "skewbench keys --workload uniform --keys 2000 --requests 60000 | skewbench "
              "--trace - --nodes 5 --resize-at 0.25 --migration-load 0.5 " +
              change)
          .rows();
  CHECK(sum_in(rows_at_step(rows, "0"), "requests") == 15'000);
  const auto later = rows_at_step(rows, "1");
  REQUIRE(sum_in(later, "keys_in") > 0);
  for (const CsvRow& row : later)
    CHECK(number(row, "migration_ops") == number(row, "keys_in") + number(row, "keys_out"));
  CHECK(sum_in(later, "requests") == 45'000 + 2 * sum_in(later, "keys_in"));
}

TEST_CASE("copying adds the chosen load to its busiest node, which takes keys over as they come",
          "[timed]") {
  const std::string job =
      "skewbench --workload uniform --keys 20000 --requests 400000 --nodes 4 "
      "--strategy jump --resize-at 0.25 --migration-load 0.1 --table ";
  const Shell shell;
  const CsvRow step = shell.run(job + "movement").rows().at(0);
  const double moved = number(step, "moved_keys");
  const double duration = moved / (0.1 / 5);
  CHECK(number(step, "settles_after") == Approx(duration).margin(2));
  CHECK(number(step, "copied_share") == 1);
  // On average it has half of its keys while they come.
  const double served = moved / 20'000 * (300'000 - duration / 2);
  const CsvRow newcomer = rows_at_step(shell.run(job + "load").rows(), "1").at(4);
  CHECK(number(newcomer, "requests") - moved == Approx(served).epsilon(0.04));
}

TEST_CASE("a step that changes nothing changes no mitigation's work", "[timed]") {
  const std::string spec = GENERATE(from_range(lively_stacks()));
  CAPTURE(spec);
  const Generated replay("shifting:alpha=1.3:period=2500", {.keys = 300, .requests = 6000});
  const Layout layout = under(spec, equal_nodes(7, "ring"));
  const auto plain = simulate(*replay, layout, stack_of(spec), {.writes = 0.1}, {});
  auto timed = simulate(*replay, layout, stack_of(spec),
                        {.writes = 0.1, .resize_at = 0.5, .step = TimedStep{&layout}}, {});
  for (NodeId node = 0; node < 7; ++node) timed.ops[node] += timed.after->work.ops[node];
  CHECK(timed.costs.absorbed == plain.costs.absorbed);
  // A directory first brings each owner up to date.
  if (spec.starts_with("directory")) {
    CHECK(total_ops(timed) == Approx(total_ops(plain)).epsilon(0.01));
  } else {
    CHECK(timed.ops == plain.ops);
  }
}

TEST_CASE("every mitigation goes through every kind of step", "[timed]") {
  const std::string change =
      GENERATE("--resize +3", "--resize remove=node-0 --strategy slots",
               "--resize fail=any --strategy slots", "--resize fail=node-2 --node-cache 50",
               "--resize fail=any --strategy slots --copies 2", "--resize weight=node-1=0",
               "--resize hash=crc32");
  CAPTURE(change);
  const bool loses_keys = change.ends_with("fail=any --strategy slots");
  const std::string movers = loses_keys ? "" : "rebalance:window=300 isolate:window=300 ";
  const auto rows = Shell()
                        .run(
                            "skewbench --workload zipf:alpha=1.4 --keys 300 --requests 4000 "
                            "--writes 0.1 --nodes 7 "
                            "--resize-at 0.5 --no-timing --mitigation all salt:detect=oracle "
                            "choices:kind=d:window=300 "
                            "directory:window=300 " +
                            movers + change)
                        .rows();
  for (const CsvRow& row : rows) {
    if (row.at("status") == "down") CHECK(number(row, "requests") == 0);
  }
  CHECK(sum_in(rows_at_step(rows, "1"), "requests") > 2000);
}

TEST_CASE("hot keys stay spread, and slots stay moved, as a node joins", "[timed]") {
  const auto [mitigation, alpha] = GENERATE(table<std::string, std::string>(
      {{"replicate", "1.3"}, {"choices:kind=w", "1.3"}, {"rebalance:move_cost=0", "0.9"}}));
  CAPTURE(mitigation);
  const auto windows = Shell()
                           .run(
                               "skewbench --keys 2000 --requests 200000 --nodes 12 --resize-at 0.8 "
                               "--window 10000 --table timeline --workload zipf:alpha=" +
                               alpha + " --mitigation " + mitigation)
                           .rows();
  const double cold = number(windows[0], "peak_load");
  const double warm = number(windows[15], "peak_load");
  REQUIRE(number(windows[16], "step") == 1);
  CHECK(number(windows[16], "peak_load") < (cold + warm) / 2);
}

}  // namespace
}  // namespace skewbench::testing::mitigations
