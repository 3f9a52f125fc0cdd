// Servers that an installed one cannot play: other versions, other programs, broken ones.

#include <skewbench/harness/observe/slot_table.h>
#include <skewbench/harness/observe/watched_server.h>

#include <array>
#include <atomic>
#include <csignal>
#include <list>
#include <thread>

#include "listener.h"
#include "servers.h"
#include "support/catch.h"

namespace skewbench::testing {
namespace {

/// Answers a command with the reply of a word in it. Callers must wait for each reply.
class ScriptedServer {
 public:
  explicit ScriptedServer(std::map<std::string, std::string> replies)
      : replies_(std::move(replies)) {}

  const Address& address() const { return listener_.address(); }
  int unscripted_commands() const { return unscripted_; }

 private:
  void serve(const std::stop_token& stop) {
    std::list<Descriptor> callers;
    while (!stop.stop_requested()) {
      if (listener_.has_caller(1)) callers.push_back(listener_.take_caller());
      for (const Descriptor& caller : callers) {
        std::array<char, 4096> command{};
        if (recv(caller.get(), command.data(), command.size() - 1, MSG_DONTWAIT) <= 0) continue;
        const std::string reply = reply_to(command.data());
        send(caller.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
      }
    }
  }

  std::string reply_to(std::string_view command) {
    for (const auto& [word, reply] : replies_) {
      if (command.find(word) != std::string_view::npos) return reply;
    }
    if (command.find("PING") != std::string_view::npos) return "+PONG\r\n";
    ++unscripted_;
    return "-ERR unknown command\r\n";
  }

  std::map<std::string, std::string> replies_;
  Listener listener_;
  std::atomic<int> unscripted_ = 0;
  std::jthread thread_{[this](const std::stop_token& stop) { serve(stop); }};
};

std::string bulk_string(std::string_view text) {
  return fmt::format("${}\r\n{}\r\n", text.size(), text);
}

std::string slot_row(int slot, const std::map<std::string, int>& figures) {
  std::string row = fmt::format("*2\r\n:{}\r\n*{}\r\n", slot, 2 * figures.size());
  for (const auto& [name, figure] : figures)
    row += fmt::format("{}:{}\r\n", bulk_string(name), figure);
  return row;
}

}  // namespace

TEST_CASE("live only asks a server that is not safe to write to", "[live]") {
  const auto [word, reply, message] = GENERATE(table<std::string, std::string, std::string>({
      {"PING", "HTTP/1.1 400 Bad Request\r\n\r\n", "does not speak the protocol"},
      {"PING", "-LOADING the dataset\r\n", "refused PING: LOADING"},
      {"INFO", bulk_string("redis_mode:sentinel\r\n"), "is a sentinel"},
      {"INFO", bulk_string("server_mode:sentinel\r\n"), "is a sentinel"},
      {"INFO", bulk_string("role:master\r\nused_memory:900000\r\nmaxmemory:0\r\n"),
       "does not say how much memory it has"},
  }));
  CAPTURE(reply);
  const ScriptedServer server({{word, reply}, {"DBSIZE", ":0\r\n"}});
  const Outcome outcome = Shell().run(
      "skewbench live --timeout 30 --keys 9 --requests 9 --server " + server.address().text());
  CHECK(outcome.status != 0);
  CHECK_THAT(outcome.err, ContainsSubstring(server.address().text()) && ContainsSubstring(message));
  CHECK(server.unscripted_commands() == 0);
}

TEST_CASE("the slot statistics of newer servers are read by name", "[live]") {
  const auto read = [](const std::string& reply, const std::vector<std::uint16_t>& slots) {
    const ScriptedServer server(std::map<std::string, std::string>{{"SLOT-STATS", reply}});
    Connection master(server.address(), {.timeout = Seconds(30)});
    return observe::read_slot_statistics(master, slots);
  };
  const std::string reply =
      "*2\r\n" +
      slot_row(5, {{"key-count", 1},
                   {"cpu-usec", 2},
                   {"memory-bytes", 4},
                   {"network-bytes-in", 8},
                   {"network-bytes-out", 16}}) +
      slot_row(9, {{"key-count", 32}, {"network-bytes-out", 64}, {"a-later-figure", 128}});
  CHECK(read(reply, {5, 9}) ==
        observe::SlotTable{
            {"keys", {1, 32}}, {"cpu_us", {2, 0}}, {"stored_bytes", {4, 0}}, {"bytes", {24, 64}}});
  CHECK_THROWS_WITH(read(reply, {5, 8}), ContainsSubstring("has other slots"));
  CHECK_THROWS_WITH(read(reply, {5, 9, 10}), ContainsSubstring("has other slots"));
  CHECK_THROWS_WITH(read("-NOPERM no\r\n", {5}), ContainsSubstring("refused CLUSTER SLOT-STATS"));
}

TEST_CASE("a server that does not start is quoted, and leaves no folder", "[live]") {
  const Shell shell;
  shell.write("valkey-server", "#!/bin/sh\necho bad\necho directive >&2\nexit 1\n");
  const Outcome outcome = shell.run(
      "chmod +x valkey-server && PATH=$PWD:$PATH TMPDIR=$PWD skewbench live --spawn 1 --keys 9");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("did not start: bad directive"));
  CHECK(shell.run("ls -A").out == "valkey-server\n");
}

TEST_CASE("a flush ends an observation", "[.servers]") {
  live::SpawnedServers spawner;
  const Address address = spawner.start(false);
  observe::WatchedServer watched(address, {.timeout = Seconds(30)});
  watched.look();
  ask(address, {GENERATE("FLUSHALL", "FLUSHDB")});
  CHECK_THROWS_WITH(watched.look(), ContainsSubstring("had its keys flushed"));
}

TEST_CASE("--hold names the keys that it keeps, and they go afterwards", "[.servers]") {
  live::SpawnedServers spawner;
  const Address server = spawner.start(false);
  const Shell shell;
  BackgroundRun run(shell,
                    "--timeout 30 --keys 5 --requests 500 --hold 600 --server " + server.text());
  run.await_message("holding its keys");
  const auto held = contents(server);
  REQUIRE(held.size() == 5);
  run.signal(SIGTERM);
  const std::string& key = held.begin()->first;
  CHECK_THAT(run.finish().err,
             ContainsSubstring("named " + key.substr(0, key.find("user:")) + "*"));
  CHECK(contents(server).empty());
}

}  // namespace skewbench::testing
