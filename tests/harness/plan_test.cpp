#include <skewbench/core/random.h>

#include <fmt/format.h>

#include <algorithm>

#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing {
namespace {

/// The report, with its lines joined again.
std::string plan_report(const Shell& shell, const std::string& arguments) {
  const Outcome outcome =
      shell.run("skewbench plan --format text " + arguments + " | tr -s ' \\n' ' '");
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

double peak_at_last_step(const std::vector<CsvRow>& load) {
  double peak = 0;
  for (const CsvRow& row : load) {
    if (row.at("step") == load.back().at("step") && !row.at("load").empty())
      peak = std::max(peak, number(row, "load"));
  }
  return peak;
}

double planned_bytes(const std::vector<CsvRow>& moves) {
  double bytes = 0;
  for (const CsvRow& move : moves)
    bytes += move.at("kind") == "replica" ? number(move, "stored_bytes") : 0;
  return bytes;
}

/// Requests for 2,000 keys, of which half go to tags 0 to 22, or in the later half from
/// `later_tag`.
std::string tagged_trace(int requests, int later_tag) {
  RandomStream random(1, "tagged trace");
  std::string trace;
  for (int i = 0; i < requests; ++i) {
    const std::uint64_t hot = random.below(23) + (i < requests / 2 ? 0 : later_tag);
    trace += random.below(2) == 0 ? fmt::format("{{{}}}\n", hot)
                                  : fmt::format("k{}\n", random.below(2'000));
  }
  return trace;
}

const std::string kTwoMasters =
    "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa 127.0.0.1:1@2 myself,master - 0 0 1 connected "
    "0-8191\n"
    "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb 127.0.0.1:3@4 master - 0 0 2 connected 8192-16383\n";

}  // namespace

TEST_CASE("a plan's CSV, read back, gives the peak that it promised", "[plan]") {
  const auto [load, before, after] = GENERATE(table<std::string, std::string, std::string>({
      {"--strategy slots --nodes 6", "", ""},
      {"--strategy slots --nodes 6 --exact", "+2,", ""},
      {"--strategy slots --nodes 6", "", ",remove=node-2"},
      {"--strategy slots --nodes 6 --copies 2 --reads any --writes 0.1", "weight=node-0=2,", ""},
      {"--strategy kafka --partitions 200 --copies 3 --zones 3 --nodes 6", "+3,", ""},
      {"--strategy modulo --partitions 200 --copies 3 --reads quorum --nodes 6 --assign range", "",
       ""},
  }));
  CAPTURE(load, before, after);
  const Shell shell;
  const std::string input = load + " --workload zipf:alpha=0.9 --keys 5e4 --requests 1e6";
  const std::string steps = before.empty() ? after.empty() ? "none" : after.substr(1)
                                           : before.substr(0, before.size() - 1);
  const Outcome plan = shell.run(
      fmt::format("skewbench plan {} --target 1.01 --resize {} >moves.csv", input, steps));
  REQUIRE(plan.status == 0);
  const double peak = peak_at_last_step(
      shell.run(fmt::format("skewbench {} --resize {}moves=moves.csv{}", input, before, after))
          .rows());
  CHECK_THAT(plan.err, ContainsSubstring(fmt::format(") to {:.3f}x", peak)));
  const double even = load.find("quorum") != std::string::npos ? 2
                      : load.find("any") != std::string::npos  ? 1.1
                                                               : 1;
  CHECK(peak <= 1.01 * even + 1e-5);
}

// The least bytes are those that the HiGHS solver proved.
TEST_CASE("plans for 200 masters and for Kafka are within 2% of the optimum", "[plan]") {
  const Shell shell;
  const auto [input, goal, best] = GENERATE(table<std::string, std::string, double>({
      {"--cluster big-200/nodes.txt --stats big-200/slots.csv.gz", "--target 1.25", 5'107'839},
      {"--cluster kafka-96/describe.txt --cluster kafka-96/brokers.csv --stats "
       "kafka-96/partitions.csv",
       "--target 1.05 --stored-target 1.05", 25'209'952'425},
  }));
  const std::string there = fmt::format("cd '{}' && ", data_path("plans"));
  const Outcome plan = shell.run(fmt::format("{}skewbench plan {} {}", there, input, goal));
  CHECK(planned_bytes(plan.rows()) == Approx(best).epsilon(0.02));
  const Outcome moved = shell.run(fmt::format("{}skewbench {} --resize moves={}", there, input,
                                              shell.write("moves.csv", plan.out)));
  CHECK(peak_at_last_step(moved.rows()) <= std::stod(goal.substr(9)));
}

TEST_CASE("the report gives the floor, the bound, a looser target and the stock tool", "[plan]") {
  const Shell shell;
  shell.write("nodes.txt", kTwoMasters);
  shell.write("stats.csv",
              "slot,requests,stored_bytes\n1,70000,900\n2,3000,5\n3,7000,20\n9000,20000,900\n");
  const std::string report = plan_report(shell, "--cluster nodes.txt --stats stats.csv");
  CHECK_THAT(
      report,
      ContainsSubstring("moves 2 slots (25 bytes, 1.4% of all)") &&
          ContainsSubstring("from 1.600x its share of the requests (127.0.0.1:1) to 1.400x") &&
          ContainsSubstring("slot 1 alone puts a master at 1.400x") &&
          ContainsSubstring("The lower bound is 25 bytes, so no plan") &&
          ContainsSubstring("--target 1.47 would move 20 bytes, which is 20.0% less") &&
          ContainsSubstring("would move nothing and leave the peak at 1.600x"));
  CHECK_THAT(
      plan_report(shell, "--cluster nodes.txt --stats stats.csv --max-moves 1"),
      ContainsSubstring("to 1.460x") && ContainsSubstring("--max-moves 1 stands in the way"));
  CHECK_THAT(plan_report(shell, "--cluster nodes.txt --stats stats.csv --by stored"),
             ContainsSubstring("No move is needed"));
}

TEST_CASE("a plan is tried on the later part of a trace, and a small sample is declined",
          "[plan]") {
  const Shell shell;
  const auto later_peaks = [&](int later_tag) {
    shell.write("trace.txt", tagged_trace(65'536, later_tag));
    const std::string report = plan_report(shell, "--nodes 5 --trace - <trace.txt");
    CHECK_THAT(report, ContainsSubstring("earlier 50.0% of the trace"));
    const std::string input = "--strategy slots --nodes 5 --trace";
    const auto load =
        shell
            .run(fmt::format("head -32768 trace.txt >early.txt && tail -32768 trace.txt >late.txt "
                             "&& skewbench {0} late.txt --resize none",
                             input))
            .rows();
    CHECK_THAT(report, ContainsSubstring(
                           fmt::format("against {:.3f}x without moves", peak_at_last_step(load))));
    const std::string_view lead = "on the later part is ";
    return std::stod(report.substr(report.find(lead) + lead.size()));
  };
  CHECK(later_peaks(0) < 1.08);
  CHECK(later_peaks(100) > 1.1);

  const Outcome small = shell.run("seq 2000 | skewbench plan --nodes 24 --trace -");
  CHECK(small.rows().empty());
  CHECK_THAT(small.err, ContainsSubstring("too small to beat doing nothing"));
  CHECK_FALSE(
      shell.run("seq 2000 | skewbench plan --nodes 24 --trace - --resize -1").rows().empty());
}

TEST_CASE("Kafka's JSON leads to the plan's replicas, and its undo leads back", "[plan]") {
  const Shell shell;
  shell.write("topic.txt",
              "Topic: a\"b\tPartitionCount: 3\tReplicationFactor: 2\n"
              "\tTopic: a\"b\tPartition: 0\tLeader: 1\tReplicas: 1,2\tIsr: 1,2\n"
              "\tTopic: a\"b\tPartition: 1\tLeader: 1\tReplicas: 1,2\tIsr: 1,2\n"
              "\tTopic: a\"b\tPartition: 2\tLeader: 2\tReplicas: 2,1\tIsr: 2,1\n");
  shell.write("stats.csv", "partition,requests\n0,50000\n1,40000\n2,10000\n");
  const std::string plan = "skewbench plan --cluster topic.txt --stats stats.csv --emit kafka";
  CHECK(shell.run(plan + " | tr -d ' \\n'").out ==
        R"({"version":1,"partitions":[{"topic":"a\"b","partition":1,"replicas":[2,1]}],)"
        R"("undo":{"version":1,"partitions":[{"topic":"a\"b","partition":1,"replicas":[1,2]}]}})");
  CHECK_THAT(shell.run(plan + " --resize +1,remove=1").err, ContainsSubstring("add=ID"));
}

TEST_CASE("Kafka's JSON keeps a leader that is not the preferred one, and undo restores the list",
          "[plan]") {
  const Shell shell;
  const std::string topic =
      "Topic: t\tPartitionCount: 2\tReplicationFactor: 2\n"
      "\tTopic: t\tPartition: 0\tLeader: 1\tReplicas: 1,2\tIsr: 1,2\n"
      "\tTopic: t\tPartition: 1\tLeader: 2\tReplicas: 1,2\tIsr: 1,2";
  shell.write("topic.txt", topic + "\n");
  shell.write("stats.csv", "partition,requests\n0,50000\n1,50000\n");
  const std::string plan = "skewbench plan --cluster topic.txt --stats stats.csv --emit kafka";
  const Outcome outcome = shell.run(plan + " | tr -d ' \\n'");
  CHECK(outcome.out ==
        R"({"version":1,"partitions":[{"topic":"t","partition":1,"replicas":[2,1]}],)"
        R"("undo":{"version":1,"partitions":[{"topic":"t","partition":1,"replicas":[1,2]}]}})");
  CHECK_THAT(outcome.err, ContainsSubstring("the preferred one of 1 partition,"));

  shell.write("topic.txt", topic + "\tAdding Replicas: 1\n");
  CHECK_THAT(shell.run(plan).err, ContainsSubstring("partition 1 is still being reassigned"));
}

TEST_CASE("the copies on a rack that is down go to the racks that are left", "[plan]") {
  const Shell shell;
  shell.write("topic.txt",
              "Topic: t\tPartitionCount: 2\tReplicationFactor: 2\n"
              "\tTopic: t\tPartition: 0\tLeader: 2\tReplicas: 1,2\tIsr: 2\n"
              "\tTopic: t\tPartition: 1\tLeader: 3\tReplicas: 3,1\tIsr: 3\n");
  shell.write("racks.csv", "name,zone\n1,a\n2,b\n3,b\n");
  shell.write("stats.csv", "partition,requests\n0,50000\n1,50000\n");
  const std::string plan =
      "skewbench plan --cluster topic.txt --cluster racks.csv --stats stats.csv";
  const Outcome outcome = shell.run(plan);
  CHECK_THAT(shell.run(plan + " --emit kafka").out,
             ContainsSubstring(R"("partition":1,"replicas":[3,2])"));
  CHECK(column(outcome.rows(), "from") == std::vector<std::string>{"1", "1"});
  CHECK_THAT(outcome.err, ContainsSubstring("only 1 zone is left for 2 copies"));
}

TEST_CASE("tuned weights, read back, give the peak that was promised", "[plan]") {
  const Shell shell;
  const std::string input = "--workload zipf:alpha=0.8 --keys 2e4 --strategy " +
                            GENERATE(as<std::string>(), "nginx", "twemproxy");
  shell.write(
      "pool.csv",
      "name\n10.0.0.1:80\n10.0.0.2:80\n10.0.0.3:80\n10.0.0.4:80\n10.0.0.5:80\n10.0.0.6:80\n");
  const Outcome plan =
      shell.run("skewbench plan --cluster pool.csv --emit weights >tuned.csv " + input);
  const auto peak = [&](const std::string& file) {
    return peak_at_last_step(
        shell.run(fmt::format("skewbench {} --cluster {} --resize none", input, file)).rows());
  };
  CHECK(peak("pool.csv") > 1.1);
  CHECK(peak("tuned.csv") <= 1.05);
  CHECK_THAT(plan.err, ContainsSubstring(fmt::format("to {:.3f}x", peak("tuned.csv"))) &&
                           ContainsSubstring("today's hot keys"));
}

TEST_CASE("weights are not tuned for a measure that is 0 throughout", "[plan]") {
  const Shell shell;
  shell.write("empty.csv", "key,size\na,0\nb,0\n");
  CHECK_THAT(shell.run("skewbench plan --trace empty.csv --strategy ring --by bytes").err,
             ContainsSubstring("no bytes of traffic to tune weights for"));
}

TEST_CASE("a master's name stays text in the script", "[plan]") {
  const Shell shell;
  const std::string host = "-'$(touch${IFS}x)`id`\"\\\x1b";
  std::string nodes = kTwoMasters;
  shell.write("nodes.txt", nodes.replace(nodes.find("127.0.0.1"), 9, host));
  shell.write("client", "#!/bin/sh\nprintf %s \"$3\" >host; exit 1\n");
  const Outcome outcome = shell.run(
      "chmod +x client && skewbench plan --cluster nodes.txt --keys 100 --emit redis --quiet "
      ">cure.sh && "
      "CLI=./client bash cure.sh");
  CHECK(outcome.status == 1);
  CHECK(file_bytes(shell.path("host")) == host);
  CHECK((file_bytes(shell.path("cure.sh")) + outcome.err).find('\x1b') == std::string::npos);
  CHECK(shell.run("test -e x").status == 1);
}

TEST_CASE("a plan that makes no sense is refused in one line", "[plan]") {
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"--emit redis", "HOST:PORT"},
      {"--strategy ring --emit valkey", "CLUSTER NODES"},
      {"--emit kafka", "--describe"},
      {"--strategy slots --emit weights", "slots to move"},
      {"--strategy jump", "no weights"},
      {"--strategy ring --max-moves 3", "only weights"},
      {"--resize fail=node-1", "only add, remove or reweigh"},
      {"--resize -1 --max-moves 5", "more than the 5 moves"},
      {"--target 0.9", "--target"},
      {"--nodes 4,5", "--nodes"},
      {"--emit redis --format csv", "drop one"},
  }));
  CAPTURE(arguments);
  const Outcome outcome = Shell().run("skewbench plan --keys 100 " + arguments);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, ContainsSubstring(message));
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
  CHECK(outcome.out.empty());
}

}  // namespace skewbench::testing
