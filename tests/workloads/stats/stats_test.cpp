#include <skewbench/core/random.h>
#include <skewbench/workloads/stats/stats.h>

#include <fmt/core.h>

#include "support/catch.h"
#include "support/files.h"

namespace skewbench::testing {
namespace {

PartitionStats stats_in(const std::vector<std::string>& after,
                        const std::vector<std::string>& before = {}) {
  const TempFolder folder;
  const auto write = [&](std::string_view stem, const std::vector<std::string>& texts) {
    std::vector<std::string> paths;
    paths.reserve(texts.size());
    for (const std::string& text : texts)
      paths.push_back(folder.write(fmt::format("{}{}", stem, paths.size()), text));
    return paths;
  };
  return read_stats(write("after", after), write("before", before));
}

Load load_of_slots(const PartitionStats& stats, PartitionId first, PartitionId last) {
  Load sum;
  for (PartitionId slot = first; slot <= last; ++slot) sum += stats.loads.at(slot);
  return sum;
}

std::string slot_reply(std::initializer_list<int> slots, int cpu, int sent = 9) {
  std::string text;
  for (const int slot : slots)
    text += fmt::format("{}\nkey-count\n2\ncpu-usec\n{}\nnetwork-bytes-out\n{}\n", slot, cpu, sent);
  return text;
}

}  // namespace

TEST_CASE("two snapshots of slot statistics give the servers' own totals", "[stats]") {
  const PartitionStats stats = read_stats(
      {data_path("slot-stats/24002.after.csv.gz"), data_path("slot-stats/24001.after.json.gz")},
      {data_path("slot-stats/24001.before.txt.gz"), data_path("slot-stats/24002.before.json.gz")});
  CHECK(load_of_slots(stats, 0, 5460) ==
        Load{.keys = 863, .bytes = 374'532 + 861'399, .cpu_us = 30'921});
  CHECK(load_of_slots(stats, 5461, 10'922) ==
        Load{.keys = 843, .bytes = 528'570 + 1'190'349, .cpu_us = 41'924});
  CHECK(stats.listed.size() == 10'923);
  CHECK(stats.has.values == std::array{false, true, true, true, false});
  CHECK(stats.are_slots);
  CHECK(stats.notes.empty());
}

TEST_CASE("every printed form of slot statistics reads the same, pasted too", "[stats]") {
  const std::string form = GENERATE("txt", "no-raw.txt", "csv", "json");
  const std::string top =
      GENERATE("", "10.0.0.1:7000> cluster slot-stats orderby cpu-usec limit 16\r\n",
               "[me@host ~]$ redis-cli -a 5 cluster slot-stats\nWarning: Using a password\n");
  const PartitionStats stats =
      stats_in({top + file_bytes(data_path("slot-stats/redis-top." + form)) + "me@host:~$ "});
  CHECK(stats.listed.size() == 16);
  CHECK(stats.loads.at(13'361) ==
        Load{.keys = 1, .bytes = 306'268 + 52'363'764, .stored_bytes = 370'356, .cpu_us = 118'398});
  CHECK(stats.loads == read_stats({data_path("slot-stats/redis-top.txt")}, {}).loads);
}

TEST_CASE("random statistics survive each way of printing them", "[stats]") {
  const auto row = GENERATE(
      as<std::string_view>(), "{}\nkey-count\n{}\nlater-field\n7\ncpu-usec\n{}\n",
      "[[{},{{\"key-count\":{},\"cpu-usec\":{}}}]]\n", "{0},\"cpu-usec\",{2},\"key-count\",{1},",
      "1) 1) (integer) {}\n   2) 1# \"key-count\" => (integer) {}\n      2# \"cpu-usec\" => "
      "(integer) {}\n",
      "{};{};{}\r\n");
  RandomStream random(1, "stats");
  std::string text = row.ends_with("\r\n") ? "Slot;key-count;cpu_us\r\n" : "";
  std::vector<Load> loads;
  while (loads.size() < 16'000) {
    loads.resize(loads.size() + 1 + random() % 200);
    loads.back() = {.keys = random() >> 40, .cpu_us = random() >> 10};
    text +=
        fmt::format(fmt::runtime(row), loads.size() - 1, loads.back().keys, loads.back().cpu_us);
  }
  CHECK(stats_in({text}).loads == loads);
}

TEST_CASE("files are summed without counting anything twice", "[stats]") {
  const PartitionStats hours =
      stats_in({"partition,requests,owner\n1,5,x\n", "partition,requests,keys,bytes\n1,7,3,\n"});
  CHECK(hours.loads == std::vector<Load>{{}, {.requests = 12, .keys = 3}});
  CHECK_FALSE(hours.are_slots);
  CHECK_THAT(hours.notes.at(0), ContainsSubstring("'owner'"));

  const PartitionStats with_replica = stats_in({slot_reply({0}, 3, 0), slot_reply({0}, 5)});
  CHECK(with_replica.loads == std::vector<Load>{{.keys = 2, .bytes = 9, .cpu_us = 5}});
  CHECK_THAT(with_replica.notes.at(0), ContainsSubstring("after0 is left out"));

  const PartitionStats one_disabled = stats_in({slot_reply({0}, 5), "1\nkey-count\n4\n"});
  CHECK(one_disabled.loads == std::vector<Load>{{.keys = 2}, {.keys = 4}});
  CHECK_FALSE(one_disabled.has[Measure::kCpu]);

  CHECK_THROWS_WITH(stats_in({slot_reply({0}, 5), slot_reply({0}, 6)}),
                    ContainsSubstring("slot 0 is also in"));
  CHECK_THROWS_WITH(stats_in({"slot,requests\n1,5\n", "slot,requests\n1,5\n"}),
                    ContainsSubstring("the same figures"));
}

TEST_CASE("a difference across a reset is refused where that shows", "[stats]") {
  const auto check = [](const std::vector<std::string>& after,
                        const std::vector<std::string>& before, const std::string& reason) {
    CHECK_THROWS_WITH(stats_in(after, before), ContainsSubstring(reason));
  };
  check({slot_reply({0}, 4, 20)}, {slot_reply({0}, 5)}, "cpu-usec fell from 5 to 4; a restart");
  check({slot_reply({0}, 4)}, {slot_reply({0}, 5)}, "the later snapshot");
  check({slot_reply({0}, 5)}, {slot_reply({0}, 5)}, "no counter has risen");
  check({slot_reply({0, 1}, 6)}, {slot_reply({0}, 5)}, "slot 1 has no");
  check({slot_reply({0}, 6), slot_reply({1, 2}, 6)}, {slot_reply({0, 1}, 5), slot_reply({2}, 5)},
        "slots have moved");
  // To a new master, and from one that is drained.
  check({slot_reply({0}, 6), slot_reply({1}, 6)}, {slot_reply({0, 1}, 5)}, "slots have moved");
  check({slot_reply({0, 1}, 6)}, {slot_reply({0}, 5), slot_reply({1}, 5)}, "slots have moved");
  check({"slot,keys\n1,5\n"}, {"slot,keys\n1,4\n"}, "leave out --stats-before");
}

TEST_CASE("what is not whole statistics is refused with the cause", "[stats]") {
  const auto [text, reason] = GENERATE(table<std::string, std::string>(
      {{"ERR unknown subcommand 'slot-stats'. Try CLUSTER HELP.\n", "unknown subcommand"},
       {"(error) NOAUTH Authentication required.\n", "NOAUTH"},
       {"[[1,{\"key-count\":1}],[2,{\"key-count\":1", "cut short"},
       {"1\nkey-count\n1\ncpu-usec\n3\n2\nkey-count\n1\n", "stops within slot 2"},
       {"1\nkey-count\n1\n1\nkey-count\n1\n", "slot 1 comes twice"},
       {"slot,requests\n16384,1\n", "line 2: the slot is '16384'"},
       {"slot,requests\n1,1\nTotal,1\n", "line 3: the slot is 'Total'"},
       {"slot,requests\n1,1\n2,\n", "line 3: requests is empty"},
       {"slot;requests\n1;90.000\n", "may mean thousands"},
       {"slot,hits\n1,1\n", "no column holds load"},
       {"slot,keys,key-count\n1,1,1\n", "keep one"},
       {"slot,bytes\n1,9e18\n2,9e18\n", "past 2^63"},
       {"key,count\na,1\n", "neither"},
       {"", "empty"}}));
  CHECK_THROWS_WITH(stats_in({text}), ContainsSubstring("/after0: ") && ContainsSubstring(reason));
}

}  // namespace skewbench::testing
