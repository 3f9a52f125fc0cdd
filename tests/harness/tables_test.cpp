#include <skewbench/core/random.h>

#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <set>

#include "support/catch.h"
#include "support/program.h"
#include "support/statistics.h"

namespace skewbench::testing {
namespace {

constexpr std::string_view kSmallRun = "skewbench --keys 2e4 --requests 1e5 --no-timing ";

std::vector<CsvRow> small_run(const Shell& shell, std::string_view options) {
  return shell.run(fmt::format("{}{}", kSmallRun, options)).rows();
}

TEST_CASE("the load table has its documented columns and serves everything at every step") {
  const Outcome outcome = Shell().run("skewbench --workload zipf --strategy ring --keys 1e4");
  CHECK(outcome.out.starts_with(
      "scenario,workload,total_keys,total_requests,writes,strategy,hash,nodes,mitigation,seed,"
      "step,node,weight,requests,share,load,keys,bytes,keys_in,keys_out,lookups_per_s,"
      "zone,replicated,stored_bytes,cpu_us,requests_per_s,utilization,status,misses,migration_ops,"
      "key_encoding,partitions,assign,copies,reads,clients,rho,layout,fanout,node_cache,resize_at,"
      "sizes\n"
      "1,zipf:alpha=0.99,10000,10000000,0,ring:vnodes=160:label=%n-%i:layout=0,xxh3,16,none,1,"));
  const auto rows = outcome.rows();
  REQUIRE(rows.size() == 16 + 17);
  std::map<std::string, double> requests;
  std::map<std::string, double> keys;
  for (const CsvRow& row : rows) {
    requests[row.at("step")] += number(row, "requests");
    keys[row.at("step")] += number(row, "keys");
    CHECK(number(row, "lookups_per_s") > 0);
    CHECK(row.at("bytes").empty());
  }
  CHECK(requests == std::map<std::string, double>{{"0", 1e7}, {"1", 1e7}});
  CHECK(keys == std::map<std::string, double>{{"0", 1e4}, {"1", 1e4}});
}

TEST_CASE("a value that is given twice is run once", "[axes]") {
  const Shell shell;
  const auto once = small_run(shell, "--table summary --nodes 4 --strategy ring,jump");
  CHECK(small_run(shell,
                  "--table summary --nodes 4,4e0 --workload zipf,zipf:alpha=0.99 "
                  "--strategy ring,jump,ring:vnodes=160") == once);
  const std::string check = "skewbench check --hash all";
  CHECK(shell.run(check + ",xxh3").rows() == shell.run(check).rows());
}

TEST_CASE("the tables say which sizes the keys were given", "[axes]") {
  CHECK(small_run(Shell(), "--sizes fixed:bytes=10").at(0).at("sizes") == "fixed:bytes=10");
  CHECK(small_run(Shell(), "").at(0).at("sizes").empty());
}

TEST_CASE("loads, flows and movement equal a count made from each key's place") {
  const std::string strategy = GENERATE("ring", "modulo", "slots", "memento");
  const std::string step = GENERATE("+2", "remove=node-1", "strategy=jump");
  CAPTURE(strategy, step);
  const Shell shell;
  RandomStream random(1, strategy + step);
  std::string trace = "key,size\n";
  for (int i = 0; i < 3000; ++i)
    trace += fmt::format("k{},7\n", random.below(1 + random.below(900)));
  shell.write("trace.csv", trace);
  const std::string options =
      fmt::format("--trace trace.csv --nodes 5 --strategy {} --resize {}", strategy, step);
  REQUIRE(shell.run("skewbench --no-timing --out out " + options).status == 0);
  const auto table = [&](const char* name) { return csv_rows(file_bytes(shell.path(name))); };

  std::map<std::string, double> requests_after;
  std::map<std::string, std::set<std::string>> flows;
  std::map<std::string, std::set<std::string>> keys_out;
  std::set<std::string> all;
  std::set<std::string> moved;
  std::set<std::string> needless;
  double moved_requests = 0;
  const auto is_changed = [&](const std::string& node) {
    return node > "node-4" || "remove=" + node == step;
  };
  for (const CsvRow& row : shell.run("skewbench locate " + options).rows()) {
    const std::string& key = row.at("key");
    all.insert(key);
    ++requests_after[row.at("node_after")];
    if (row.at("moved") == "false") continue;
    ++moved_requests;
    moved.insert(key);
    keys_out[row.at("node")].insert(key);
    flows[row.at("node") + ">" + row.at("node_after")].insert(key);
    if (!is_changed(row.at("node")) && !is_changed(row.at("node_after"))) needless.insert(key);
  }

  for (const CsvRow& row : table("out/load.csv")) {
    if (row.at("step") == "0") continue;
    CHECK(number(row, "requests") == requests_after[row.at("node")]);
    CHECK(number(row, "bytes") == 7 * requests_after[row.at("node")]);
    CHECK(number(row, "keys_out") == keys_out[row.at("node")].size());
    CHECK((row.at("weight") == "0") == ("remove=" + row.at("node") == step));
  }
  REQUIRE(table("out/flows.csv").size() == flows.size());
  for (const CsvRow& row : table("out/flows.csv")) {
    CHECK(number(row, "keys") == flows[row.at("from") + ">" + row.at("to")].size());
  }
  const CsvRow movement = table("out/movement.csv").at(0);
  CHECK(number(movement, "moved_keys") == moved.size());
  CHECK(number(movement, "moved_request_share") == Approx(moved_requests / 3000));
  CHECK(number(movement, "moved_byte_share") == Approx(moved_requests / 3000));
  CHECK(number(movement, "needless_share") == Approx(1. * needless.size() / all.size()));
}

TEST_CASE("modulo moves 1 - gcd / max of the keys, against an optimum of difference / max") {
  const auto [from, to] = GENERATE(table<int, int>({{32, 33}, {32, 48}, {32, 64}, {12, 10}}));
  const CsvRow row = small_run(
      Shell(),
      fmt::format("--table movement --strategy modulo --nodes {} --resize {}", from, to))[0];
  const double expected = 1 - 1. * std::gcd(from, to) / std::max(from, to);
  CHECK(std::abs(number(row, "moved_key_share") - expected) < five_errors(expected, 2e4));
  CHECK(number(row, "optimal_share") == Approx(1. * std::abs(from - to) / std::max(from, to)));
}

TEST_CASE("steps follow one another, and a name is never used twice") {
  const auto rows = small_run(
      Shell(), "--nodes 3 --resize -1 +1 add=spare weight=spare=2 weight=node-0=0 --table load");
  std::map<std::string, std::string> nodes;
  for (const CsvRow& row : rows)
    nodes[row.at("step")] += row.at("node") + "=" + row.at("weight") + " ";
  CHECK(nodes["1"] == "node-0=1 node-1=1 node-2=0 ");
  CHECK(nodes["2"] == "node-0=1 node-1=1 node-3=1 ");
  CHECK(nodes["5"] == "node-0=0 node-1=1 node-3=1 spare=2 ");
  const CsvRow& drained = rows[rows.size() - 4];
  CHECK(drained.at("requests") == "0");
  CHECK(drained.at("load").empty());
  CHECK(number(rows.back(), "load") == Approx(number(rows.back(), "share") * 2));
}

TEST_CASE("with replicas, a resize counts every copy") {
  const Shell shell;
  const std::string options = "--nodes 3 --resize +1 --strategy rendezvous --mitigation replicas ";
  const auto load = small_run(shell, options);
  CHECK(number(load[0], "keys") == 2e4);
  const CsvRow moved = small_run(shell, options + "--table movement")[0];
  CHECK(moved.at("moved_keys") == load.back().at("keys"));
  CHECK(std::abs(number(moved, "moved_keys") / 2e4 - 0.75) < five_errors(0.75, 2e4));
  CHECK(number(moved, "moved_key_share") == Approx(number(moved, "moved_keys") / 6e4));
}

TEST_CASE("no node can hold more than one copy, and the optimum knows it") {
  const auto [copies, optimum] = GENERATE(table<int, double>({{3, 0}, {2, 1. / 6}}));
  const auto rows =
      small_run(Shell(), fmt::format("--nodes 3 --strategy rendezvous --table movement "
                                     "--resize weight=node-0=10 --mitigation replicas:copies={}",
                                     copies));
  CHECK(number(rows[0], "optimal_share") == Approx(optimum).margin(1e-12));
}

TEST_CASE("a trace's warm-up counts in no table") {
  const Shell shell;
  shell.write("trace.csv", "key,size,op\nhot,9,set\nhot,9,set\na,1,get\nhot,2,get\na,1,get\n");
  REQUIRE(shell.run("skewbench --trace trace.csv --warmup 2 --nodes 1 --out out").status == 0);
  const auto hot = csv_rows(file_bytes(shell.path("out/hotkeys.csv")));
  CHECK(column(hot, "key") == std::vector<std::string>{"a", "hot"});
  CHECK(number(hot[1], "share") == Approx(1. / 3));
  const CsvRow load = csv_rows(file_bytes(shell.path("out/load.csv")))[0];
  CHECK(load.at("requests") == "3");
  CHECK(load.at("bytes") == "4");
  CHECK(load.at("writes") == "0");
}

TEST_CASE("printed keys, and their counts, read back to the same loads") {
  const std::string workload = GENERATE("zipf", "uniform", "hotkey", "shifting:period=3e4", "ycsb");
  const std::string counts = GENERATE("", "--counts");
  const Shell shell;
  const std::string options = "--seed 7 --workload " + workload;
  const auto piped = shell.run(fmt::format(
      "skewbench keys --keys 2e4 --requests 1e5 {} {} | skewbench --trace - --no-timing", options,
      counts));
  CHECK(column(piped.rows(), "requests") == column(small_run(shell, options), "requests"));
}

TEST_CASE("a key that a line cannot hold is refused, and counts come hottest first, then by key") {
  const Shell shell;
  shell.write("trace.csv", "key\na-long-common-start-2\n\"x\ny\"\nz\nz\na-long-common-start-1\n");
  const Outcome plain = shell.run("skewbench keys --trace trace.csv");
  CHECK(plain.status == 1);
  CHECK(plain.out.empty());
  CHECK_THAT(plain.err, ContainsSubstring("'x\\x0ay'"));
  CHECK(shell.run("skewbench keys --trace trace.csv --counts").out ==
        "key_escaped,count\nz,2\na-long-common-start-1,1\na-long-common-start-2,1\nx\\x0ay,1\n");
}

TEST_CASE("threads and vector instructions change no byte of any table") {
  const std::string every_table = " --out out --force && cat out/*.csv";
  const std::string options = GENERATE_COPY(
      "--workload zipf hotkey ycsb shifting --strategy all --requests 3e4" + every_table,
      "--requests 2e4 --mitigation all --writes 0.1 --resize none" + every_table,
      "--exact --seeds 3" + every_table,
      std::string("--requests 1e9 --strategy ketama --key-template %u --table summary"));
  CAPTURE(options);
  const Shell shell;
  const auto run = [&](const char* level, int threads) {
    const Outcome outcome = shell.run(
        fmt::format("SKEWBENCH_VECTOR={} skewbench --keys 2e4 --no-timing --threads {} {}", level,
                    threads, options));
    REQUIRE(outcome.status == 0);
    return outcome.out;
  };
  const std::string plain = run("plain", 1);
  CHECK((plain == run("avx2", 2)));
  CHECK((plain == run("avx512", 3)));
}

TEST_CASE("a sweep runs every combination, and a pinned hash only once") {
  const auto rows = small_run(Shell(),
                              "--table summary --strategy 'ring:vnodes={1,2}' slots --hash xxh3 "
                              "--hash crc32 --nodes 4,8 --seed 5 --seeds 2");
  REQUIRE(rows.size() == (2 * 2 + 1) * 2 * 2);
  CHECK(rows[1].at("seed") == "6");
  CHECK(rows[2].at("nodes") == "8");
  CHECK(rows[4].at("hash") == "crc32");
  CHECK(rows.back().at("hash") == "crc16");
  CHECK(rows.back().at("scenario") == "20");
}

TEST_CASE("one node is even, and idle nodes count in the mean") {
  const Shell shell;
  const CsvRow alone = small_run(shell, "--nodes 1 --table summary")[0];
  CHECK(alone.at("peak_load") == "1");
  CHECK(alone.at("cv") == "0");
  const std::string few =
      "skewbench --workload uniform --exact --keys 10 --nodes 1000 --resize none";
  CHECK(shell.run(few).rows().size() == 1000);
  CHECK(number(shell.run(few + " --table summary").rows()[0], "peak_load") >= Approx(100));
}

TEST_CASE("the timeline shows a burst that the total hides") {
  const Shell shell;
  std::string trace;
  for (int i = 0; i < 300'000; ++i) trace += fmt::format("k{}\n", i / 4000 == 50 ? 0 : i % 9973);
  shell.write("trace", trace);
  const auto rows = shell.run("skewbench --trace trace --strategy jump --table timeline").rows();
  REQUIRE(rows.size() == 75);
  for (const CsvRow& row : rows) {
    CHECK((number(row, "peak_load") == 16) == (row.at("first_request") == "200001"));
  }
  CHECK(shell.run("skewbench --trace trace --table timeline --window 7e4").rows().size() == 5);
}

TEST_CASE("keys and names stay text in CSV, JSON and on a terminal") {
  const Shell shell;
  shell.write("trace", "=cmd()\n=cmd()\n=cmd()\nsay \"a\" \x1b[2J\\\nsay \"a\" \x1b[2J\\\n-5\n");
  shell.write("nodes.csv", "name\n@東京\n");
  const std::string run = "skewbench --trace trace --cluster nodes.csv --trace-format lines ";
  const auto rows = shell.run(run + "--table hotkeys").rows();
  CHECK(column(rows, "key") ==
        std::vector<std::string>{"\\x3dcmd()", "say \"a\" \\x1b[2J\\x5c", "-5"});
  CHECK(rows[0].at("node") == "\\x40東京");
  CHECK_THAT(shell.run(run + "--table hotkeys --format json").out,
             ContainsSubstring(R"("key":"say \"a\" \\x1b[2J\\x5c","requests":2,)"));
  const std::string report = shell.run(run + "--format text").out;
  CHECK_THAT(report, ContainsSubstring("\\x1b[2J") && !ContainsSubstring("\x1b"));
}

}  // namespace
}  // namespace skewbench::testing
