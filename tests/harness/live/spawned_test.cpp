#include <csignal>
#include <fstream>

#include "servers.h"
#include "support/catch.h"

namespace skewbench::testing {
namespace {

/// The timeout is for a machine that is busy with other work.
const std::string kSpawnedRun = "skewbench live --timeout 30 ";
const std::string kFewLiveKeys = " --keys 2000 --requests 6000 ";

double live_sum(const std::vector<CsvRow>& rows, const std::string& name) {
  double sum = 0;
  for (const CsvRow& row : rows) sum += number(row, name);
  return sum;
}

/// Checks the notes on moved keys: one for each step, as predicted, and not 0.
void check_moves_match(const Outcome& outcome, std::size_t steps) {
  for (std::size_t step = 1; step <= steps; ++step) {
    const std::string lead = fmt::format("step {}: keys moved: ", step);
    REQUIRE_THAT(outcome.err, ContainsSubstring(lead));
    const std::string rest = outcome.err.substr(outcome.err.find(lead) + lead.size());
    const std::string predicted = rest.substr(0, rest.find(' '));
    CHECK(predicted != "0");
    CHECK(rest.substr(0, rest.find('\n')) == fmt::format("{0} predicted, {0} measured", predicted));
  }
}

/// A process that has ended and waits to be reaped does not count.
bool is_running(pid_t process) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), status);
  return !status.empty() && status.find(") Z") == std::string::npos;
}

}  // namespace

TEST_CASE("spawned shards hold and serve what the main job predicts, through resizes",
          "[.servers]") {
  const Shell shell;
  const std::string options =
      kFewLiveKeys + "--writes 0.2 --resize +1 remove=node-0 strategy=modulo";
  const Outcome outcome = shell.run(kSpawnedRun + "--spawn 3 --out results" + options);
  const auto rows = outcome.rows();
  check_all_match(rows);
  check_moves_match(outcome, 3);

  const auto simulated = shell.run("skewbench --nodes 3 --no-timing" + options).rows();
  CHECK(column(rows, "node") == column(simulated, "node"));
  CHECK(column(rows, "measured_requests") == column(simulated, "requests"));
  CHECK(column(rows, "measured_keys") == column(simulated, "keys"));

  CHECK(outcome.out.starts_with(
      "step,node,predicted_requests,measured_requests,predicted_keys,measured_keys,"
      "requests_per_s,p50_ms,p99_ms\n"));
  CHECK(file_bytes(shell.path("results/live.csv")) == outcome.out);
  CHECK_THAT(file_bytes(shell.path("results/run.json")), ContainsSubstring("keys moved"));
}

TEST_CASE("a real cluster is created and rebalanced as predicted", "[.servers]") {
  const Shell shell;
  // Light newcomers keep the slots that move few. With two of them, node order decides who gets
  // which.
  shell.write("five.csv", "name,weight\nnode-0,1\nnode-1,1\nnode-2,1\na,0.01\nb,0.01\n");
  const Outcome outcome = shell.run(
      kSpawnedRun + "--spawn 3 --strategy slots --keys 10000 --requests 6000 --writes 0.1 " +
      "--workload zipf:alpha=1.3 --mitigation replicate:window=1000 " +
      "--resize cluster=five.csv remove=a weight=b=0.02");
  check_all_match(outcome.rows());
  CHECK(outcome.rows().size() == 3 + 5 + 5 + 4);
  CHECK_THAT(outcome.err, !ContainsSubstring("slots were not"));
  check_moves_match(outcome, 3);
}

TEST_CASE("mitigations run on real shards as they are simulated", "[.servers]") {
  const std::string mitigation = GENERATE("replicate:window=500:write_cost=2", "salt:window=500",
                                          "cache:entries=50", "cache:entries=1+salt:window=500");
  CAPTURE(mitigation);
  // Keys turn hot and cold again, so that copies are both made and dropped.
  const std::string options = kFewLiveKeys +
                              "--workload shifting:alpha=1.5:period=2000 --warmup 1500 "
                              "--writes 0.3 --mitigation " +
                              mitigation;
  const Shell shell;
  const auto rows = shell.run(kSpawnedRun + "--spawn 3" + options).rows();
  check_all_match(rows);
  const auto simulated = shell.run("skewbench --nodes 3 --no-timing" + options).rows();
  CHECK(column(rows, "measured_requests") == column(simulated, "requests"));
  if (mitigation == "cache:entries=50") {
    CHECK(live_sum(rows, "measured_requests") < 2 * 6000);
  } else {
    CHECK(live_sum(rows, "measured_keys") > 2 * 2000);
  }
}

TEST_CASE("the lab's one server stands for three shards", "[.servers]") {
  const Shell shell;
  shell.write("members.txt", "user:ami\nuser:ken\nuser:rei\nuser:sho\n");
  const std::string lab = "--spawn 1 --nodes 3 --hash sum --strategy modulo --trace members.txt";

  SECTION("where ken is on shard 1") {
    const BackgroundRun run(shell, lab + " --timeout 30 --hold 600");
    run.await_message("step 0 is done");
    const Address server = run.spawned().at(0);
    CHECK(ask(server, {"EXISTS", "shard1:user:ken"}).integer == 1);
    CHECK(ask(server, {"EXISTS", "shard3:user:ken"}).integer == 0);
    CHECK(ask(server, {"CONFIG", "GET", "bind"}).items.at(1).text == "127.0.0.1");
  }
  SECTION("and a fourth shard moves three of the four members") {
    const Outcome outcome = shell.run(kSpawnedRun + lab + " --resize 4");
    CHECK(column(outcome.rows(), "measured_keys") ==
          std::vector<std::string>{"2", "2", "0", "1", "1", "0", "2"});
    CHECK(column(outcome.rows(), "measured_requests") == std::vector<std::string>(7));
    CHECK_THAT(outcome.err, ContainsSubstring("keys moved: 3 predicted, 3 measured") &&
                                ContainsSubstring("counters: 4 predicted, 4 measured"));
    CHECK_THAT(shell.run(kSpawnedRun + lab + " --format text").out,
               ContainsSubstring("Verdict: the servers match the prediction in all 4 counts."));
  }
}

TEST_CASE("spawned servers and their files go, however the run ends", "[.servers]") {
  const int signal = GENERATE(SIGINT, SIGTERM, SIGKILL, 0);
  CAPTURE(signal);
  const Shell shell;
  BackgroundRun run(shell,
                    "--spawn 2 --resize none --keys 10 --rate 100 --timeout 30 --out results");
  run.await_message("for node-1\n");
  const std::vector<Address> servers = run.spawned();
  const std::vector processes{process_of(servers.at(0)), process_of(servers.at(1))};
  const std::string folder = ask(servers[0], {"CONFIG", "GET", "dir"}).items.at(1).text;
  REQUIRE_THAT(folder, ContainsSubstring("skewbench-live-"));

  if (signal == 0) {
    kill(processes[0], SIGKILL);
  } else {
    run.signal(signal);
  }
  const Outcome outcome = run.finish();
  const auto all_gone = [&] {
    return std::ranges::none_of(processes, is_running) && !std::filesystem::exists(folder);
  };
  if (signal == SIGKILL) eventually(all_gone);
  CHECK(all_gone());
  CHECK(outcome.status == (signal == 0 ? 1 : 128 + signal));
  CHECK(outcome.out.empty());
  CHECK_FALSE(std::filesystem::exists(shell.path("results")));
}

TEST_CASE("an open loop keeps its rate, and counts latency from when a request was due",
          "[.servers]") {
  const std::string one = kSpawnedRun + "--spawn 1 --resize none --keys 10 --requests 1000 ";
  CHECK(number(Shell().run(one + "--rate 5k").rows().at(0), "requests_per_s") <= 1000 / 0.1998);

  // All are due at once and go one at a time, so their latencies add up to far more than the run
  // took. Counted from the sending, they would add up to less.
  const CsvRow row = Shell().run(one + "--rate 1e9 --pipeline 1 --connections 1").rows().at(0);
  const double run_ms = 1000 * 1000 / number(row, "requests_per_s");
  CHECK(500 * number(row, "p50_ms") > 2 * run_ms);
}

TEST_CASE("live spawns servers without standard input and under a low file limit", "[.servers]") {
  const std::string run = kSpawnedRun + "--spawn 1 --keys 5 --requests 5 --connections 100 <&-";
  check_all_match(Shell().run("ulimit -Sn 64; " + run).rows());
}

TEST_CASE("values larger than a socket's buffer arrive whole", "[.servers]") {
  check_all_match(Shell()
                      .run(kSpawnedRun +
                           "--spawn 1 --keys 3 --requests 12 --writes 0.5 --value-size 2M " +
                           "--connections 1")
                      .rows());
}

}  // namespace skewbench::testing
