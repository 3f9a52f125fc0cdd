#include <skewbench/harness/live/key_names.h>
#include <skewbench/harness/live/spawned/key_moves.h>
#include <skewbench/strategies/systems/slots.h>

#include <set>

#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing {

TEST_CASE("a run's prefix keeps the slot of every key, and keys apart", "[live]") {
  std::vector<std::string> keys{""};
  for (std::size_t shorter = 0; keys[shorter].size() < 6; ++shorter) {
    for (const char letter : std::string_view("{}a1")) keys.push_back(keys[shorter] + letter);
  }
  const live::KeyNamer namer(live::FleetKind::kCluster, live::new_run_prefix());
  std::set<std::string> names;
  std::vector<std::string> wrong;
  for (const std::string& key : keys) {
    const auto other_slot = static_cast<std::uint16_t>(names.size());
    const std::string name = namer.name(key, 0);
    const std::string copy = namer.name_in_slot(key, other_slot);
    names.insert({name, copy});
    if (slot_of(name) != slot_of(key) || slot_of(copy) != other_slot ||
        !name.starts_with(namer.prefix()) || !copy.starts_with(namer.prefix())) {
      wrong.push_back(key);
    }
  }
  CHECK(wrong == std::vector<std::string>());
  CHECK(names.size() == 2 * keys.size());
  CHECK(live::new_run_prefix() != namer.prefix());
}

TEST_CASE("server addresses are HOST:PORT", "[live]") {
  CHECK(parse_address("[::1]:7000") == Address{"::1", 7000});
  CHECK(parse_address("::1:7000").text() == "[::1]:7000");
  CHECK(parse_address(":7001", "asked").text() == "asked:7001");
  for (const char* text : {"host", "7000", ":7000", "host:0", "host:65536", "host:-1", "/a.sock"}) {
    CHECK_THROWS_AS(parse_address(text), UsageError);
  }
}

TEST_CASE("keys on borrowed servers cannot be moved", "[live]") {
  const live::Fleet borrowed(live::FleetKind::kShards, true, {});
  CHECK_THROWS_AS(live::move_keys(borrowed, {}, {}, 0, 1), std::logic_error);
}

TEST_CASE("live refuses a wrong call before it starts or asks any server", "[live]") {
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"", "either --spawn N"},
      {"--spawn 1 --server nonsense", "either --spawn N"},
      {"--server nonsense", "only HOST:PORT"},
      {"--server nonsense --resize +1", "never reshards"},
      {"--server redis://me:hunter2,x@nonsense", "takes no password"},
      {"--spawn 2 --nodes 3", "3 nodes for 2 servers"},
      {"--spawn 2 --resize 1000", "limited to 256 servers"},
      {"--spawn 2 --strategy ring,jump", "one value"},
      {"--spawn 2 --mitigation bounded", "can only be simulated"},
      {"--spawn 2 --expiry 10", "for servers that exist"},
      {"--spawn 2 --warmup 10 --rho 0.9", "--rate sets the pace"},
      {"--spawn 3 --strategy slots --resize strategy=ring", "only by --cluster rebalance"},
      {"--spawn 1 --keys 1e5 --memory 1M", "--memory"},
  }));
  CAPTURE(arguments);
  const Outcome outcome = Shell().run("skewbench live " + arguments);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, ContainsSubstring(message) && !ContainsSubstring("hunter2"));
  CHECK(outcome.out.empty());
}

TEST_CASE("live says what to install when there is no server", "[live]") {
  const Outcome outcome =
      Shell().run("program=$(type -p skewbench); PATH=$PWD $program live --spawn 1");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("needs valkey-server or redis-server in PATH"));
}

}  // namespace skewbench::testing
