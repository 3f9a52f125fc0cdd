#include <skewbench/harness/live/driver.h>
#include <skewbench/harness/live/spawned/spawned_cluster.h>
#include <skewbench/strategies/systems/slots.h>

#include <csignal>

#include "servers.h"
#include "support/catch.h"

namespace skewbench::testing {
namespace {

const std::string kSmallBorrowedRun = " --keys 500 --requests 3000 --writes 0.3";
const std::string kEndlessBorrowedRun = " --keys 500 --requests 1e6 --writes 1 --rate 1000";

std::string server_option(const std::vector<Address>& servers) {
  std::string option = "--timeout 30 --server";
  for (const Address& server : servers) option += " " + server.text();
  return option;
}

Outcome run_on(const std::vector<Address>& servers, const std::string& options,
               const Shell& shell = Shell()) {
  return shell.run("skewbench live " + server_option(servers) + options);
}

/// A server whose keys have the names that the generator makes.
Address start_with_data(live::SpawnedServers& servers) {
  Address server = servers.start(false);
  ask(server, {"MSET", "user:1", "ami", "user:2", "ken", "shard1:user:1", "x", "skewbench:a", "y"});
  ask(server, {"RPUSH", "user:3", "a", "list"});
  ask(server, {"SETEX", "user:4", "5000", "expires"});
  return server;
}

std::uint64_t calls_of(const Address& server, std::string_view command) {
  return ServerInfo(ask(server, {"INFO", "commandstats"}).text).calls({command});
}

void await_endless_replay(const Address& server) {
  eventually([&] { return calls_of(server, "set") > 510; });
}

void check_failure(const Outcome& outcome, int status, const std::string& message) {
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, ContainsSubstring(message));
  CHECK(outcome.out.empty());
}

/// Two masters: `node-0` with slots 0-8191, and `node-1`.
live::Fleet start_two_masters(live::SpawnedServers& servers) {
  live::Fleet fleet(live::FleetKind::kCluster, false, {.timeout = Seconds(30)});
  fleet.add("node-0", servers.start(true));
  fleet.add("node-1", servers.start(true));
  const Layout layout({.cluster = std::make_shared<const Cluster>(Cluster::uniform(2)),
                       .strategy = builtin_strategies().choose("slots")});
  live::SpawnedCluster(fleet, servers).form(layout);
  return fleet;
}

}  // namespace

TEST_CASE("borrowed shards match the prediction and are left as they were", "[.servers]") {
  live::SpawnedServers spawner;
  const std::vector servers{start_with_data(spawner), start_with_data(spawner)};
  const auto before = contents(servers[0]);

  const auto rows = run_on(servers, kSmallBorrowedRun).rows();
  check_all_match(rows);
  CHECK(column(rows, "node") == std::vector{servers[0].text(), servers[1].text()});
  CHECK(calls_of(servers[0], "get") + calls_of(servers[0], "set") ==
        number(rows[0], "measured_requests") + number(rows[0], "measured_keys"));

  check_all_match(run_on(servers, kSmallBorrowedRun + " --mitigation replicate:window=500").rows());
  const auto lab = run_on({servers[0]}, kSmallBorrowedRun + " --nodes 3").rows();
  CHECK(column(lab, "measured_keys") == column(lab, "predicted_keys"));
  CHECK(column(lab, "measured_requests") == std::vector<std::string>(3));
  CHECK(contents(servers[0]) == before);
  CHECK(contents(servers[1]) == before);
}

TEST_CASE("nodes that are named by address are those servers, in any order", "[.servers]") {
  live::SpawnedServers spawner;
  const std::vector servers{spawner.start(false), spawner.start(false)};
  const Shell shell;
  shell.write("c.csv",
              fmt::format("name,weight\n{},9\n{},1\n", servers[1].text(), servers[0].text()));
  const auto rows = run_on(servers, " --cluster c.csv --keys 500 --requests 3000", shell).rows();
  CHECK(rows.at(0).at("node") == servers[1].text());
  CHECK(calls_of(servers[1], "get") == number(rows[0], "predicted_requests"));
}

TEST_CASE("a server that closes idle connections is connected to again", "[.servers]") {
  live::SpawnedServers spawner;
  const Address server = spawner.start(false);
  ask(server, {"CONFIG", "SET", "timeout", "1"});
  check_all_match(run_on({server}, " --keys 100 --requests 4 --rate 1").rows());
}

TEST_CASE("salting does not overwrite a key of the workload", "[.servers]") {
  check_failure(Shell().run("(yes hot | head -9000; echo 'hot#1') | skewbench live --spawn 1 "
                            "--nodes 3 --trace - --mitigation salt:window=500"),
                1, "'hot#1' is a key of the workload");
}

TEST_CASE("a user who may touch only the run's keys is never refused", "[.servers]") {
  live::SpawnedServers spawner;
  const Address server = start_with_data(spawner);
  ask(server, {"ACL", "SETUSER", "guest", "on", ">hunter2", "~skewbench:????????????????:*", "+get",
               "+set", "+del", "+exists", "+info", "+dbsize"});
  const Shell shell;
  shell.write("secret", "hunter2\r\n");
  check_all_match(
      run_on({server}, kSmallBorrowedRun + " --user guest --password-file secret", shell).rows());
  CHECK(ask(server, {"ACL", "LOG"}).items.empty());

  ask(server, {"ACL", "SETUSER", "guest", "-get"});
  check_failure(run_on({server}, kSmallBorrowedRun + " --user guest --password-file secret", shell),
                1, "refused GET: NOPERM");
  CHECK(ask(server, {"DBSIZE"}).integer == 6);
}

TEST_CASE("a run's keys expire, and go at once when it is interrupted", "[.servers]") {
  const int signal = GENERATE(SIGINT, SIGTERM);
  const bool while_loading = GENERATE(false, true);
  live::SpawnedServers spawner;
  const Address server = start_with_data(spawner);
  const auto before = contents(server);
  const Shell shell;
  BackgroundRun run(shell, server_option({server}) +
                               (while_loading ? " --keys 1e5 --rate 100" : kEndlessBorrowedRun));
  await_endless_replay(server);
  const std::string keyspace = ServerInfo(ask(server, {"INFO", "keyspace"}).text).text("db0");
  const int keys = std::stoi(keyspace.substr(keyspace.find('=') + 1));
  CHECK_THAT(keyspace, ContainsSubstring(fmt::format("expires={},", keys - 5)));

  run.signal(signal);
  check_failure(run.finish(), 128 + signal, "interrupted");
  CHECK(contents(server) == before);
}

TEST_CASE("a server that dies or hangs ends the run, and the others are cleaned", "[.servers]") {
  const int signal = GENERATE(SIGKILL, SIGSTOP);
  live::SpawnedServers spawner;
  const std::vector servers{spawner.start(false), spawner.start(false)};
  const Shell shell;
  const std::string options =
      fmt::format("--timeout 2 --server {},{} --out results{}", servers[0].text(),
                  servers[1].text(), kEndlessBorrowedRun);
  BackgroundRun run(shell, options);
  await_endless_replay(servers[0]);
  kill(process_of(servers[0]), signal);

  const Outcome outcome = run.finish();
  check_failure(outcome, 1,
                signal == SIGKILL ? "lost the connection to " + servers[0].text()
                                  : servers[0].text() + " has not answered for 2 s");
  CHECK_THAT(outcome.err, ContainsSubstring("may be left on " + servers[0].text()));
  CHECK(contents(servers[1]).empty());
  CHECK_FALSE(std::filesystem::exists(shell.path("results")));

  // The port is still that of the stopped server, or has only just been given up.
  check_failure(shell.run("skewbench live --timeout 0.2 --server " + servers[0].text()), 1,
                signal == SIGKILL ? "cannot connect to" : "has not answered for 0.2 s");
}

TEST_CASE("a password is asked for, used and never shown", "[.servers]") {
  live::SpawnedServers spawner;
  const Address server = spawner.start(false, {"--requirepass", "hunter2"});
  const Shell shell;
  const auto run_with = [&](const std::string& password) {
    Outcome outcome = shell.run(fmt::format(
        "SKEWBENCH_PASSWORD={} VALKEYCLI_AUTH= REDISCLI_AUTH= skewbench live {} --out results{}",
        password, server_option({server}), kSmallBorrowedRun));
    CHECK_THAT(outcome.out + outcome.err, !ContainsSubstring("hunter"));
    return outcome;
  };
  check_failure(run_with(""), 1, "wants a password");
  check_failure(run_with("hunter3"), 1, "did not accept the password");
  check_all_match(run_with("hunter2").rows());
  CHECK_THAT(file_bytes(shell.path("results/run.json")), !ContainsSubstring("hunter"));
}

TEST_CASE("live writes nothing to a server without room, and evicts nothing", "[.servers]") {
  live::SpawnedServers spawner;
  const Address server = start_with_data(spawner);
  const auto before = contents(server);
  const auto used = ServerInfo(ask(server, {"INFO", "memory"}).text).number("used_memory");
  ask(server, {"CONFIG", "SET", "maxmemory-policy", "allkeys-lru"});
  ask(server, {"CONFIG", "SET", "maxmemory", std::to_string(used + 2'000'000)});

  check_failure(run_on({server}, " --keys 1e9"), 1, "maxmemory");
  check_failure(run_on({server}, " --keys 3000 --key-template " + std::string(900, 'k') + "%d"), 1,
                "maxmemory");
  check_failure(run_on({server}, " --keys 10 --connections 500"), 1, "maxmemory");
  CHECK(calls_of(server, "set") == 0);

  // From too many keys down to the first number that is accepted.
  int keys = 2000;
  while (keys > 0 &&
         run_on({server},
                fmt::format(" --keys {} --requests 500 --writes 0.5 --value-size 1030", keys))
                 .status != 0) {
    keys -= 200;
  }
  CHECK(keys >= 600);
  CHECK(contents(server) == before);
  CHECK(ServerInfo(ask(server, {"INFO", "stats"}).text).text("evicted_keys") == "0");

  ask(server, {"CONFIG", "SET", "maxmemory", "0"});
  check_failure(run_on({server}, " --keys 1e8 --value-size 1M"), 1, "there is room for");
}

TEST_CASE("the replication backlog that a run would fill counts against maxmemory", "[.servers]") {
  live::SpawnedServers spawner;
  const Address master =
      spawner.start(false, {"--repl-backlog-size", "5mb", "--repl-diskless-sync-delay", "0",
                            "--maxmemory-policy", "allkeys-lru"});
  ask(master, {"SET", "mine", "kept"});
  spawner.start(false, {"--replicaof", master.host, std::to_string(master.port)});
  const auto info = [&] { return ServerInfo(ask(master, {"INFO"}).text); };
  eventually([&] { return info().text("slave0").find("state=online") != std::string::npos; });
  ask(master,
      {"CONFIG", "SET", "maxmemory", std::to_string(info().number("used_memory") + 3'000'000)});

  check_failure(run_on({master}, " --keys 1000 --writes 0.2"), 1, "for replication");
  CHECK(calls_of(master, "set") == 1);
  check_all_match(run_on({master}, kSmallBorrowedRun).rows());
  CHECK(info().text("evicted_keys") == "0");
}

TEST_CASE("a run stops when a server starts to evict", "[.servers]") {
  live::SpawnedServers spawner;
  const Address server = spawner.start(false, {"--maxmemory-policy", "volatile-ttl"});
  const Shell shell;
  BackgroundRun run(shell, server_option({server}) + kEndlessBorrowedRun);
  await_endless_replay(server);
  // One large key, which is the first to go.
  ask(server, {"SETEX", "large", "100", std::string(8'000'000, 'x')});
  ask(server, {"CONFIG", "SET", "maxmemory", "6mb"});
  check_failure(run.finish(), 1, "evicted at least");
  CHECK(contents(server).empty());
}

TEST_CASE("replicas, and two addresses of one server, are recognised", "[.servers]") {
  live::SpawnedServers spawner;
  const Address master = spawner.start(false);
  const Address replica =
      spawner.start(false, {"--replicaof", master.host, std::to_string(master.port)});
  check_failure(run_on({replica}, ""), 2, "is a replica; give its master, " + master.text());
  check_failure(run_on({master, {"localhost", master.port}}, ""), 2, "are the same server");
  eventually([&] {
    return ServerInfo(ask(master, {"INFO", "replication"}).text).number("connected_slaves") == 1;
  });
  CHECK_THAT(run_on({master}, kSmallBorrowedRun).err, ContainsSubstring("has replicas"));
}

TEST_CASE("measured counts are the server's, with what others did to it", "[.servers]") {
  live::SpawnedServers spawner;
  const Address server = spawner.start(false);
  const Shell shell;
  BackgroundRun run(shell, server_option({server}) + " --keys 20 --requests 200 --rate 100");
  eventually([&] { return calls_of(server, "get") > 0; });
  run.signal(SIGSTOP);

  SECTION("more requests, and a key fewer") {
    for (int i = 0; i < 7; ++i) ask(server, {"GET", "another client's"});
    ask(server, {"DEL", ask(server, {"RANDOMKEY"}).text});
    run.signal(SIGCONT);
    const Outcome outcome = run.finish();
    CHECK(outcome.rows().at(0).at("measured_requests") == "207");
    CHECK(outcome.rows().at(0).at("measured_keys") == "19");
    CHECK_THAT(outcome.err, ContainsSubstring("7 GETs and SETs of other clients") &&
                                ContainsSubstring("differ from the prediction in 2 of 2"));
  }
  SECTION("counters that were reset leave the cell empty") {
    ask(server, {"CONFIG", "RESETSTAT"});
    run.signal(SIGCONT);
    CHECK(run.finish().rows().at(0).at("measured_requests").empty());
  }
}

TEST_CASE("a borrowed cluster is discovered, keeps its keys and may be moving slots",
          "[.servers]") {
  live::SpawnedServers spawner;
  live::Fleet fleet = start_two_masters(spawner);
  const std::vector<Address> masters = fleet.servers();
  REQUIRE(slot_of("user:1") >= 8192);
  ask(masters[1], {"SET", "user:1", "ami"});
  const auto before = contents(masters[1]);
  const Shell shell;

  const auto rows = run_on({masters[1]}, kSmallBorrowedRun).rows();
  check_all_match(rows);
  const auto simulated =
      shell.run("skewbench --strategy slots --nodes 2 --resize none" + kSmallBorrowedRun).rows();
  CHECK(column(rows, "measured_requests") == column(simulated, "requests"));
  for (const std::string mitigation : {"salt", "replicate"}) {
    const std::string hot = " --workload hotkey --mitigation " + mitigation + ":window=500";
    check_all_match(run_on(masters, kSmallBorrowedRun + hot).rows());
  }
  shell.write("odd.csv", "key,count\n\"\",1\n{},2\na{}{b},4\n{a,8\na}b,16\nx{{b}}y,32\n{a}b,64\n");
  check_all_match(run_on({masters[0]}, " --trace odd.csv", shell).rows());
  check_failure(run_on({masters[0]}, " --strategy ring"), 2, "routes by slots");
  check_failure(run_on({masters[0], spawner.start(false)}, ""), 2, "is in a cluster and");
  const Address unjoined = spawner.start(true);
  check_failure(run_on({masters[0], unjoined}, ""), 2, "are in different clusters");
  check_failure(run_on({unjoined}, ""), 1, "is down");

  // A key that is sent to the wrong master gets MOVED once.
  live::StoredKeys keys;
  const live::KeyRef misplaced = keys.add("user:1", 0);
  const ServerCommand no_arguments;
  live::Driver driver(fleet, keys, {}, no_arguments);
  for (int i = 0; i < 2; ++i) {
    driver.send(live::Verb::kExists, misplaced);
    driver.drain();
  }
  CHECK(driver.take_tallies().at(1).found == 2);
  CHECK(driver.redirects() == 1);

  // New keys of a slot that is on its way get ASK, and land on the master that takes it.
  const std::string slot = std::to_string(slot_of("user:1"));
  ask(masters[0],
      {"CLUSTER", "SETSLOT", slot, "IMPORTING", ask(masters[1], {"CLUSTER", "MYID"}).text});
  ask(masters[1],
      {"CLUSTER", "SETSLOT", slot, "MIGRATING", ask(masters[0], {"CLUSTER", "MYID"}).text});
  // A redirect that names the master in another way still means the same master.
  for (const Address& master : masters) {
    ask(master, {"CONFIG", "SET", "cluster-announce-hostname", "localhost",
                 "cluster-preferred-endpoint-type", "hostname"});
  }
  eventually([&] {
    const std::string nodes = ask(masters[1], {"CLUSTER", "NODES"}).text;
    return nodes.find("localhost") != nodes.rfind("localhost");
  });
  const Outcome moving = run_on(masters, " --keys 5 --requests 90 --key-template '{user:1}%d'");
  CHECK(column(moving.rows(), "predicted_requests") == std::vector<std::string>{"0", "90"});
  CHECK(column(moving.rows(), "measured_requests") == std::vector<std::string>{"90", "0"});
  CHECK(column(moving.rows(), "measured_keys") == std::vector<std::string>{"5", "0"});
  CHECK_THAT(moving.err, ContainsSubstring("redirected 90 requests"));
  CHECK(contents(masters[0]).empty());
  CHECK(contents(masters[1]) == before);
}

}  // namespace skewbench::testing
