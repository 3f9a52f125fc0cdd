#include <skewbench/core/random.h>

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing {
namespace {

/// 1,500 keys of unequal size, whose popularity has nothing to do with it.
std::string trace_to_size() {
  RandomStream random(1, "trace to size");
  std::string trace = "key,size,count\n";
  for (int key = 0; key < 1500; ++key) {
    trace += fmt::format("k{},{},{}\n", key, 100'000 / (20 + random.below(1500)),
                         100'000 / (20 + random.below(1500)));
  }
  return trace;
}

std::string stats_to_size() {
  RandomStream random(1, "stats to size");
  std::string stats = "partition,requests,stored_bytes\n";
  for (int partition = 0; partition < 40; ++partition)
    stats += fmt::format("{},{},{}\n", partition, random.below(1000), random.below(1000));
  return stats;
}

std::string dump_line(char id, int port, const std::string& role, const std::string& slots) {
  return fmt::format("{} 127.0.0.1:{}@1{} {} 0 0 1 connected {}\n", std::string(40, id), port, port,
                     role, slots);
}

/// The main job's highest utilization with all nodes up and with each node or zone down in turn.
/// Nothing if it refuses the cluster, or a key becomes unavailable.
std::optional<double> utilization_by_brute_force(const Shell& shell, const std::string& run,
                                                 const std::string& steps,
                                                 const std::string& survive, double goal) {
  const auto last_step = [&](const std::string& all_steps) {
    const Outcome outcome = shell.run(fmt::format("skewbench {} --no-timing --resize {}", run,
                                                  all_steps.empty() ? "none" : all_steps));
    std::vector<CsvRow> rows = outcome.status == 2 ? std::vector<CsvRow>() : outcome.rows();
    const std::string last = rows.empty() ? "" : rows.back().at("step");
    std::erase_if(rows, [&](const CsvRow& row) {
      return row.at("step") != last || row.at("utilization").empty();
    });
    return rows;
  };
  const std::vector<CsvRow> whole = last_step(steps);
  if (whole.empty()) return std::nullopt;
  double most = 0;
  for (const CsvRow& row : whole) most = std::max(most, number(row, "utilization"));
  std::vector<std::string> failures;
  for (const CsvRow& row : whole) {
    const std::string name = survive == "zone" ? "zone:" + row.at("zone") : row.at("node");
    if (survive != "none" && std::ranges::count(failures, name) == 0) failures.push_back(name);
  }
  for (const std::string& failure : failures) {
    if (most > goal) break;
    const auto after = last_step(steps + (steps.empty() ? "" : ",") + "fail=" + failure);
    double served = 0;
    for (const CsvRow& row : after) {
      most = std::max(most, number(row, "utilization"));
      served += number(row, "share");
    }
    if (served < 1 - 1e-9) return std::nullopt;
  }
  return most;
}

CsvRow size_row(const Shell& shell, const std::string& arguments) {
  const auto rows = shell.run("skewbench size " + arguments).rows();
  REQUIRE(rows.size() == 1);
  return rows[0];
}

}  // namespace

TEST_CASE("size equals a brute-force sweep", "[size]") {
  const std::string zipf = "--workload zipf:alpha=0.7 --keys 2000 --requests 1e5 --rate 40k ";
  const std::string trace = "--trace trace.csv --trace-format csv:key=key:size=size:count=count ";
  const std::string both = trace + "--rate 30k --node-rate 10k --node-memory 140K ";
  const std::string rate = zipf + "--node-rate 10k ";
  const auto [run, survive, members] = GENERATE_COPY(table<std::string, std::string, int>({
      {rate + "--strategy ring:vnodes=4", "none", 0},
      {rate + "--strategy modulo", "node", 0},
      {rate + "--strategy rendezvous --copies 3 --zones 3 --reads quorum --writes 0.1", "zone", 0},
      {rate + "--strategy slots --copies 2 --reads any --zones 2", "zone", 0},
      {rate + "--strategy kafka --partitions 30 --copies 2", "node", 0},
      {both + "--strategy ring:vnodes=8", "node", 0},
      {both + "--strategy slots --copies 2", "node", 0},
      {trace + "--node-memory 300K --copies 2 --zones 3", "zone", 0},
      {"--stats stats.csv --partitions 40 --copies 2 --rate 30k --node-rate 10k --node-memory 8K",
       "node", 0},
      {rate + "--cluster nodes.csv", "zone", 4},
      {zipf + "--node-rate 40k --cluster nodes.csv", "none", 4},
      {rate + "--cluster nodes.conf", "node", 2},
  }));
  CAPTURE(run, survive);
  const Shell shell;
  shell.write("trace.csv", trace_to_size());
  shell.write("stats.csv", stats_to_size());
  shell.write("nodes.csv", "name,weight,zone\na,2,x\nb,1,y\nc,1,z\nd,3,x\n");
  shell.write("nodes.conf", dump_line('a', 1, "master -", "0-999") +
                                dump_line('b', 2, "master -", "1000-16383") +
                                dump_line('c', 3, "slave " + std::string(40, 'a'), "") +
                                dump_line('d', 4, "slave " + std::string(40, 'b'), ""));
  const CsvRow found = size_row(shell, run + " --survive " + survive);
  REQUIRE_FALSE(found.at("nodes").empty());

  for (int nodes = 1; nodes <= number(found, "nodes"); ++nodes) {
    CAPTURE(nodes);
    const auto used = utilization_by_brute_force(
        shell, members > 0 ? run : fmt::format("{} --nodes {}", run, nodes),
        members == 0 || nodes == members ? "" : std::to_string(nodes), survive, 0.7);
    CHECK((used.value_or(1) <= 0.7) == (nodes == number(found, "nodes")));
    if (nodes == number(found, "nodes"))
      CHECK(used.value_or(1) == Approx(number(found, "utilization")));
  }
}

TEST_CASE("size finds a number that works though the next does not", "[size]") {
  // Round robin puts partitions 0 and 3 together on three nodes, but not on two.
  const Shell shell;
  shell.write("stats.csv", "partition,requests\n0,45\n1,5\n2,5\n3,45\n");
  const std::string run = "--stats stats.csv --partitions 4 --rate 100 --node-rate 100";
  CHECK(size_row(shell, run + " --utilization 0.5") ==
        CsvRow{{"nodes", "2"}, {"utilization", "0.5"}, {"limit", "node-rate"}});
  CHECK(size_row(shell, run + " --utilization 0.49").at("nodes") == "4");
}

TEST_CASE("size names the key, tag or partition that no node can take", "[size]") {
  const Shell shell;
  const auto answer = [&](const std::string& rows, const std::string& options) {
    std::string trace = "key,count,size\n" + rows;
    for (int key = 0; key < 60; ++key) trace += fmt::format("k{},1,1\n", key);
    shell.write("t.csv", trace);
    return size_row(
        shell, "--trace - --trace-format csv:key=key:count=count:size=size --rate 100 " + options +
                   " <t.csv");
  };
  CHECK(answer("hot,40,1\n", "--node-rate 50") ==
        CsvRow{{"nodes", ""}, {"utilization", "0.8"}, {"limit", "hot"}});
  CHECK(answer("big,1,2048\n", "--node-rate 50 --node-memory 1K") ==
        CsvRow{{"nodes", ""}, {"utilization", "2"}, {"limit", "big"}});
  const std::string tagged = "{t}a,20,1\n{t}b,20,1\n";
  CHECK(answer(tagged, "--node-rate 50 --strategy slots") ==
        CsvRow{{"nodes", ""}, {"utilization", "0.8"}, {"limit", "{t}"}});
  CHECK_FALSE(answer(tagged, "--node-rate 50").at("nodes").empty());
  CHECK(answer(tagged, "--node-rate 50 --partitions 1").at("limit") == "partition 0");

  // Two copies share the key's reads until one of them is down.
  CHECK_FALSE(answer("hot,40,1\n", "--node-rate 50 --copies 2").at("nodes").empty());
  CHECK(answer("hot,40,1\n", "--node-rate 50 --copies 2 --survive node").at("limit") == "hot");

  const Outcome text = shell.run(
      "printf 'a\\033b\\n' | skewbench size --trace - --trace-format lines --rate 2 --node-rate 1 "
      "--format text");
  CHECK(text.status == 0);
  CHECK(text.out.starts_with("No number of nodes will do: the key 'a\\x1bb' alone takes 200"));
}

TEST_CASE("size answers for the busiest second", "[size]") {
  // Slots deal these keys evenly, 3,000 times a second but for one second of 9,000.
  RandomStream random(1, "busiest second");
  std::string trace = "time,key\n";
  for (int tick = 0; tick < 30; ++tick) {
    for (int i = 0; i < (tick == 20 ? 9000 : 3000); ++i)
      trace += fmt::format("{},u{}\n", 1'700'000'000 + tick, random.below(20'000));
  }
  const Shell shell;
  shell.write("t.csv", trace);
  const std::string run = "--strategy slots --node-rate 3000";
  const Outcome sized = shell.run("cat t.csv | skewbench size --trace - " + run);
  CHECK(sized.rows().at(0).at("nodes") == "5");  // 9,000 / (0.7 * 3,000) is 4.3.
  CHECK_THAT(sized.err, ContainsSubstring("from request 60,001 to 69,000"));
  CHECK_THAT(sized.err, ContainsSubstring("without its bursts, would take 2 masters"));

  const auto windows =
      shell.run("skewbench --trace t.csv --strategy slots --nodes 5 --table timeline --window 1s")
          .rows();
  CHECK(number(sized.rows()[0], "utilization") ==
        Approx(number(windows.at(20), "peak_load") * 9000 / 5 / 3000));
}

TEST_CASE("size finds no burst in the order of a minute's counts", "[size]") {
  std::string trace = "time,key,count\n";
  for (int row = 0; row < 10 * 500; ++row)
    trace += fmt::format("{},k{},60\n", 1'700'000'000 + row / 500 * 60, row % 500);
  const Shell shell;
  shell.write("t.csv", trace);
  const Outcome sized = shell.run("skewbench size --trace t.csv --strategy slots --node-rate 500");
  CHECK(sized.rows().at(0).at("nodes") == "2");  // 500 / (0.7 * 500) is 1.4.
  CHECK_THAT(sized.err, !ContainsSubstring("burst"));
}

TEST_CASE("neither quiet times nor a stray row hide a burst from size", "[size]") {
  const int busy_seconds = GENERATE(1, 10);
  const std::string stray = GENERATE("", "1800000000,u0\n", "1700000000,u0\n");
  CAPTURE(busy_seconds, stray);
  RandomStream random(1, "quiet");
  std::string trace = "time,key\n";
  for (int second = 0; second < 3600; ++second) {
    for (int i = 0; i < (second >= 1000 && second < 1000 + busy_seconds ? 50'000 : 1); ++i)
      trace += fmt::format("{},u{}\n", 1'700'000'000 + second, random.below(20'000));
  }
  const Shell shell;
  shell.write("t.csv", trace + stray);
  // 50,000 / (0.7 * 20,000) is 3.6.
  CHECK(size_row(shell, "--trace t.csv --strategy slots --node-rate 20k").at("nodes") == "4");
  CHECK_THAT(shell
                 .run("(head -1 t.csv; tail -n +2 t.csv | tac) | skewbench size --trace - "
                      "--node-rate 20k")
                 .err,
             ContainsSubstring("the answer is for the mean rate"));
}

TEST_CASE("size finds a burst that is the worst only after a failure", "[size]") {
  // One second has a key at 1,500 requests, which two copies share. Another is busier but even.
  const int in_hot_second = GENERATE(9000, 3000);  // The second is under 500 for each node.
  RandomStream random(1, "after a failure");
  std::string trace = "time,key\n";
  for (int second = 0; second < 30; ++second) {
    const int even = second == 10 ? 16'000 : second == 20 ? in_hot_second : 2000;
    for (int i = 0; i < even; ++i) {
      const bool is_hot = second == 20 && i % (in_hot_second / 1500) == 0;
      trace += fmt::format("{},u{}\n", second + 1'700'000'000, is_hot ? 0 : random.below(20'000));
    }
  }
  const Shell shell;
  shell.write("t.csv", trace);
  const CsvRow row =
      size_row(shell, "--trace t.csv --node-rate 2000 --copies 2 --reads any --survive node");
  CHECK(row.at("nodes").empty());
  CHECK(number(row, "utilization") == Approx(0.75).epsilon(0.01));
}

TEST_CASE("size names a key that is too much only in its burst", "[size]") {
  const Shell shell;
  const std::string run =
      "--keys 1e4 --requests 4e5 --rate 300k --node-rate 100k --workload uniform";
  const CsvRow flash = size_row(shell, run + "+flash:share=0.4:at=0.5:for=0.05");
  CHECK(flash.at("nodes").empty());
  CHECK(number(flash, "utilization") == Approx(0.4 * 3).epsilon(0.03));
  // Chance alone is no burst.
  std::string trace;
  for (RandomStream random(1, "calm"); trace.size() < 1'000'000;)
    trace += fmt::format("u{}\n", random.below(9999));
  shell.write("calm.txt", trace);
  CHECK_THAT(shell.run("skewbench size --trace calm.txt --rate 900k --node-rate 100k").err,
             !ContainsSubstring("burst"));
}

TEST_CASE("size sees that a key will never have large enough nodes", "[size]") {
  const Shell shell;
  shell.write("nodes.csv", "name,weight\na,1\nb,1\nc,4\n");
  const auto size_for = [&](const std::string& key, const std::string& options) {
    return size_row(shell,
                    fmt::format("--trace <(printf '%s\\n' {}) --trace-format lines --cluster "
                                "nodes.csv --rate 150 --node-rate 100 {}",
                                key, options));
  };
  // Only one of its two copies can be on the large node.
  CHECK(size_for("k k", "--copies 2") ==
        CsvRow{{"nodes", ""}, {"utilization", "0.75"}, {"limit", "k"}});
  CHECK(size_row(shell, "--keys 1 --requests 1 --copies 2 --rate 120 --node-rate 100")
            .at("utilization") == "1.2");
  for (const CsvRow& place : shell.run("skewbench locate k{1..8} --cluster nodes.csv").rows())
    CHECK(size_for(place.at("key"), "").at("nodes") == (place.at("node") == "c" ? "3" : ""));
}

TEST_CASE("size tries only the numbers that the strategy can have", "[size]") {
  const std::string run =
      "--workload uniform --keys 1e4 --requests 1e5 --node-rate 100 --strategy "
      "elasticsearch:routing_shards=";
  const Shell shell;
  CHECK(size_row(shell, run + "15 --rate 250").at("nodes") == "5");
  CHECK(size_row(shell, run + "101 --rate 50").at("nodes") == "1");
}

TEST_CASE("size says what is lacking where no number survives", "[size]") {
  const Shell shell;
  shell.write("nodes.conf", dump_line('a', 1, "master -", "0-8191") +
                                dump_line('b', 2, "master -", "8192-16383") +
                                dump_line('c', 3, "slave " + std::string(40, 'a'), ""));
  const auto [options, limit, said] = GENERATE(table<std::string, std::string, std::string>({
      {"--strategy slots --survive node", "copies", "--copies 2"},
      {"--copies 3 --survive zone", "zones", "--zones N"},
      {"--cluster nodes.conf --survive node", "copies", "'127.0.0.1:2' has no replica"},
  }));
  const Outcome outcome = shell.run(
      "skewbench size --workload uniform --keys 1000 --requests 1e4 --rate 3k --node-rate 1k " +
      options);
  CHECK(outcome.rows().at(0) == CsvRow{{"nodes", ""}, {"utilization", ""}, {"limit", limit}});
  CHECK(outcome.err.find(said) != std::string::npos);
}

TEST_CASE("size refuses what it cannot answer, in one line", "[size]") {
  const auto [options, said] = GENERATE(table<std::string, std::string>({
      {"", "--node-rate, --node-memory or both"},
      {"--node-rate 1k", "add --rate"},
      {"--node-rate 1k --rate 1k --utilization 70", "--utilization"},
      {"--node-rate 1k --rate 1k --survive nodes", "did you mean 'node'"},
      {"--node-rate 1k --rate 1k --copies 1,2", "--copies"},
      {"--node-rate 1k --rate 2M", "limit of 2,000 nodes"},
      {"--node-rate 1k --rate 20k --strategy maglev:size=13", "cannot have"},
  }));
  const Outcome outcome =
      Shell().run("skewbench size --workload uniform --keys 1e4 --requests 1e6 " + options);
  CAPTURE(outcome.err);
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
  CHECK(outcome.err.find(said) != std::string::npos);
}

}  // namespace skewbench::testing
