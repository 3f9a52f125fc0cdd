#include <skewbench/core/random.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/client/waiting.h>
#include <skewbench/harness/observe/slot_table.h>
#include <skewbench/strategies/systems/slots.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <set>

#include "servers.h"
#include "support/catch.h"

namespace skewbench::testing {
namespace {

const ServerCommand kObserverRule{"ACL",
                                  "SETUSER",
                                  "observer",
                                  "on",
                                  ">hunter2",
                                  "-@all",
                                  "+info",
                                  "+cluster|nodes",
                                  "+cluster|slots",
                                  "+cluster|countkeysinslot"};

std::string field_of(const Address& server, const ServerCommand& command, std::string_view name) {
  return ServerInfo(ask(server, command).text).text(name);
}

/// Two masters with half of the slots each, and a replica of the first.
struct ObservedCluster {
  live::SpawnedServers spawner;
  std::vector<Address> nodes;

  ObservedCluster() {
    for (int i = 0; i < 3; ++i) {
      nodes.push_back(spawner.start(true, {"--repl-diskless-sync-delay", "0", "--hz", "100"}));
      ask(nodes[i], {"CLUSTER", "SET-CONFIG-EPOCH", std::to_string(i + 1)});
      ask(nodes[i], kObserverRule);
      // Redis 7 does not know this one.
      Connection(nodes[i], {}).try_call({"ACL", "SETUSER", "observer", "+cluster|slot-stats"});
    }
    ask(nodes[0], {"CLUSTER", "ADDSLOTSRANGE", "0", "8191"});
    ask(nodes[1], {"CLUSTER", "ADDSLOTSRANGE", "8192", "16383"});
    for (const auto& [from, to] : {std::pair(0, 1), {0, 2}, {1, 2}}) {
      ask(nodes[from], {"CLUSTER", "MEET", nodes[to].host, std::to_string(nodes[to].port)});
    }
    for (const Address& node : nodes) {
      eventually([&] { return field_of(node, {"CLUSTER", "INFO"}, "cluster_state") == "ok"; });
    }
    ask(nodes[2], {"CLUSTER", "REPLICATE", id(0)});
    eventually([&] {
      ask(nodes[0], {"SET", "{b}warm", "a replica is listed once it has applied a write"});
      return ask(nodes[2], {"CLUSTER", "SLOTS"}).items.at(0).items.size() +
                 ask(nodes[2], {"CLUSTER", "SLOTS"}).items.at(1).items.size() ==
             7;
    });
    ask(nodes[0], {"DEL", "{b}warm"});
  }

  std::string id(int node) const { return ask(nodes[node], {"CLUSTER", "MYID"}).text; }
  const Address& owner(std::string_view key) const { return nodes[slot_of(key) / 8192]; }

  /// Starts `observe` at the replica, and returns when it has begun to measure.
  std::future<Outcome> observe(const Shell& shell, const std::string& options) const {
    const auto snapshots = [&](int node) {
      const ServerInfo info(ask(nodes[node], {"INFO", "commandstats"}).text);
      const bool monitors = options.find("--monitor") != std::string::npos;
      return monitors ? info.calls({"monitor"})
                      : info.calls({"cluster|countkeysinslot", "cluster|slot-stats"});
    };
    const std::array before{snapshots(0) + snapshots(2), snapshots(1)};
    auto outcome = std::async(std::launch::async, [&shell, options, entry = nodes[2].text()] {
      return shell.run(fmt::format(
          "SKEWBENCH_PASSWORD=hunter2 skewbench observe --server {} --user observer --timeout 30 "
          "--out seen {}",
          entry, options));
    });
    eventually([&] { return snapshots(0) + snapshots(2) > before[0] && snapshots(1) > before[1]; });
    return outcome;
  }
};

void check_one_line(const Shell& shell, const Outcome& outcome, const std::string& message) {
  CHECK(outcome.status != 0);
  CHECK_THAT(outcome.err, ContainsSubstring(message) && !ContainsSubstring("hunter"));
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
  CHECK(outcome.out.empty());
  CHECK(shell.run("ls -A").out.empty());
}

/// The rows that are not 0.
std::map<std::uint16_t, std::uint64_t> by_slot_in(const Shell& shell, const std::string& name) {
  std::map<std::uint16_t, std::uint64_t> figures;
  for (const CsvRow& row : csv_rows(file_bytes(shell.path("seen/stats.csv")))) {
    if (row.at(name) != "0") figures[std::stoi(row.at("slot"))] = std::stoull(row.at(name));
  }
  return figures;
}

void check_capture(const ObservedCluster& cluster) {
  const Shell shell;
  for (const Address& node : cluster.nodes) {
    ask(node, {"ACL", "SETUSER", "observer", "+monitor"});
  }
  std::vector<std::string> keys{"",      " a,\"b\" ", "=1+1", "\xff\n\\",
                                "] \"x", "total",     "会員", "{t}1"};
  RandomStream random(1, "observed keys");
  while (keys.size() < 300) keys.push_back(fmt::format("user:{}", random.below(40)));
  std::array clients{Connection(cluster.nodes[0], {}), Connection(cluster.nodes[1], {})};

  auto running = cluster.observe(shell, "--for 4 --monitor");
  nap(Seconds(0.1));
  std::map<std::uint16_t, std::uint64_t> requests;
  std::map<std::uint16_t, std::set<std::string>> stored;
  std::vector<std::string> sent;
  for (const std::string& key : keys) {
    const bool writes = random.below(3) == 0;
    clients[slot_of(key) / 8192].call(writes ? ServerCommand{"SET", key, "private"}
                                             : ServerCommand{"MGET", key});
    ++requests[slot_of(key)];
    if (writes) stored[slot_of(key)].insert(key);
    sent.push_back(escaped(key) + (writes ? " write" : " read"));
  }
  Connection reader(cluster.nodes[2], {});
  reader.call_all(std::vector<ServerCommand>{{"READONLY"}, {"GET", "{b}1"}, {"GET", "{b}2"}});
  const Outcome outcome = running.get();
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.err, ContainsSubstring("replicas served 2 reads beside the masters' 300"));

  CHECK_THAT(outcome.out, ContainsSubstring("300 requests") && ContainsSubstring("Hottest keys"));
  const std::string plan = "skewbench plan --cluster seen/nodes.txt --stats seen/stats.csv";
  CHECK(outcome.out.ends_with(plan + "\n"));
  CHECK(shell.run(plan).status == 0);

  const Outcome trace = shell.run("zstd -dc seen/trace.csv.zst");
  std::vector<std::string> captured;
  for (const CsvRow& row : trace.rows())
    captured.push_back(row.at("key_escaped") + " " + row.at("op"));
  CHECK(captured == sent);
  CHECK_THAT(trace.out + outcome.out + outcome.err, !ContainsSubstring("private"));
  CHECK(by_slot_in(shell, "requests") == requests);
  std::map<std::uint16_t, std::uint64_t> key_counts;
  for (const auto& [slot, names] : stored) key_counts[slot] = names.size();
  CHECK(by_slot_in(shell, "keys") == key_counts);

  const auto on_first =
      std::ranges::count_if(keys, [](const auto& key) { return slot_of(key) < 8192; });
  const auto rows =
      shell.run("skewbench --trace seen/trace.csv.zst --cluster seen/nodes.txt --resize none")
          .rows();
  REQUIRE(rows.size() == 2);
  for (const CsvRow& row : rows) {
    CHECK(number(row, "requests") ==
          (row.at("node") == cluster.nodes[0].text() ? on_first : 300 - on_first));
  }
}

}  // namespace

// One cluster serves all of this, because it takes seconds to form.
TEST_CASE("observe measures a cluster, and stops at whatever would make that wrong", "[.servers]") {
  ObservedCluster cluster;
  const std::vector<Address>& nodes = cluster.nodes;
  const Shell shell;
  const auto attempt = [&](const std::string& password, const std::string& options) {
    return shell.run(
        fmt::format("SKEWBENCH_PASSWORD={} skewbench observe --server {} --user observer --for 100 "
                    "--out seen {}",
                    password, nodes[0].text(), options));
  };
  // The masters may not have heard yet that the third node is a replica.
  const Outcome early =
      Shell().run("skewbench observe --for 0.1 --timeout 30 --out seen --server " +
                  nodes[1].text() + " >/dev/null && grep -c master seen/nodes.txt");
  CHECK(early.out == "2\n");
  check_one_line(shell, attempt("hunter3", ""), "did not accept the password");
  check_one_line(shell, attempt("hunter2", "--monitor"), "refused MONITOR: NOPERM");
  ask(nodes[1], {"ACL", "SETUSER", "observer", "-cluster"});
  check_one_line(shell, attempt("hunter2", ""), nodes[1].text() + " refused CLUSTER");
  ask(nodes[1], {"ACL", "SETUSER", "observer", "+cluster"});

  for (const Address& node : nodes) ask(node, {"ACL", "LOG", "RESET"});
  check_capture(cluster);
  for (const Address& node : nodes) CHECK(ask(node, {"ACL", "LOG"}).items.empty());

  {
    const Shell other;
    auto running = cluster.observe(other, "--for 0.7");
    for (int i = 0; i < 4; ++i) ask(nodes[i / 3], {"GET", i < 3 ? "{b}" : "{a}"});
    const Outcome outcome = running.get();
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out, ContainsSubstring(nodes[0].text() + " ran 75% of 4 commands"));
    CHECK_THAT(outcome.out, ContainsSubstring("To plan moves that even out the keys"));
    CHECK(other.run("ls seen | xargs").out == "nodes.txt run.json stats.csv\n");
  }

  const auto check_noticed = [&](const std::function<void()>& disturb, const std::string& message) {
    auto running = cluster.observe(shell, "--for 1.01");
    disturb();
    check_one_line(shell, running.get(), message);
  };
  check_noticed([&] { ask(nodes[1], {"CONFIG", "RESETSTAT"}); }, "had its statistics reset");
  check_noticed(
      [&] {
        ask(nodes[1], {"CLUSTER", "SETSLOT", "1", "IMPORTING", cluster.id(0)});
        ask(nodes[1], {"CLUSTER", "SETSLOT", "1", "NODE", cluster.id(1)});
      },
      "slots");
  check_noticed([&] { ask(nodes[2], {"CLUSTER", "FAILOVER", "TAKEOVER"}); }, "failover");
  check_noticed([&] { kill(process_of(nodes[1]), SIGKILL); },
                "lost the connection to " + nodes[1].text());
  check_one_line(shell, attempt("hunter2", ""), "cannot connect to " + nodes[1].text());
}

TEST_CASE("observe refuses a server that is no whole cluster", "[.servers]") {
  live::SpawnedServers spawner;
  const Shell shell;
  const auto attempt = [&](const Address& server) {
    return shell.run("skewbench observe --timeout 30 --out seen --server " + server.text());
  };
  check_one_line(shell, attempt(spawner.start(false)), "is not in a cluster");
  check_one_line(shell, attempt(spawner.start(true)), "knows no master for 16,384 slots");
}

TEST_CASE("counters by slot are subtracted, and levels are not", "[live]") {
  const observe::SlotTable before{{"keys", {9, 9}}, {"bytes", {5, 0}}};
  const Address master{"192.0.2.1", 6379};
  CHECK(observe::since(before, {{"keys", {2, 3}}, {"bytes", {8, 4}}, {"cpu_us", {7, 7}}}, master) ==
        observe::SlotTable{{"keys", {2, 3}}, {"bytes", {3, 4}}});
  CHECK_THROWS_AS(observe::since(before, {{"keys", {9, 9}}, {"bytes", {4, 99}}}, master), RunError);
}

}  // namespace skewbench::testing
