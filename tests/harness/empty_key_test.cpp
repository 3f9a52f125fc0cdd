// Kafka clients that spread an empty key. Here 9,000 requests have one, and two other keys have 500
// each, so on 6 partitions the busiest has 1,500 + 500: 1.2 times its share.
#include <skewbench/core/random.h>
#include <skewbench/harness/engine/counting/spreading.h>

#include <map>
#include <numeric>

#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing {
namespace {

std::vector<CsvRow> with_empty_keys(std::string_view command, std::string_view options) {
  const Shell shell;
  return shell
      .run(fmt::format(
          R"({{ echo key,op; for i in $(seq 500); do yes '"",set' | head -18; echo a,set; echo b,set; done; }} > t.csv; )"
          "skewbench {} --trace t.csv --nodes 6 {}",
          command, options))
      .rows();
}

}  // namespace

TEST_CASE("an empty key is spread by the clients that do so, in one sweep with others",
          "[empty key]") {
  const auto rows = with_empty_keys("",
                                    "--table summary --strategy kafka:partitioner=crc32 kafka "
                                    "kafka:empty=spread kafka:partitioner=crc32:empty=hash");
  REQUIRE(rows.size() == 4);
  for (const std::size_t spread : {0, 2}) {
    CHECK(std::stod(rows[spread].at("peak_load")) == Approx(1.2));
    CHECK(std::stod(rows[spread].at("floor_load")) == Approx(1));
    CHECK(std::stod(rows[spread + 1].at("peak_load")) >= 5.4);
    CHECK(std::stod(rows[spread + 1].at("floor_load")) == Approx(5.4));
  }
}

TEST_CASE("the timeline, mitigations and locate spread it too", "[empty key]") {
  const std::string client = "--strategy kafka:partitioner=crc32";
  const auto windows = with_empty_keys("", client + " --table timeline");
  REQUIRE(windows.size() == 10);
  for (const CsvRow& window : windows) CHECK(std::stod(window.at("peak_load")) == Approx(1.2));

  // A replay draws partitions at random, so five standard errors are 0.11.
  const auto simulated = with_empty_keys("", client + " --table summary --mitigation cache");
  CHECK(std::stod(simulated.at(0).at("peak_load")) == Approx(1.2).margin(0.11));

  std::map<std::string, int> by_node;
  for (const CsvRow& row : with_empty_keys("locate", client))
    by_node[row.at("node")] += row.at("key").empty();
  CHECK(by_node.size() == 6);
  for (const auto& [node, count] : by_node) CHECK(count == 1500);
}

TEST_CASE("spreading keeps every request, write and byte", "[empty key]") {
  RandomStream random(1, "spread blocks");
  const std::vector<std::string_view> keys{"a", "", "b"};
  const auto sum = [](std::span<const std::uint64_t> column) {
    return std::reduce(column.begin(), column.end());
  };
  for (int trial = 0; trial < 20; ++trial) {
    const std::vector<std::uint64_t> requests{3, random() >> (30 + trial), 4};
    const std::vector<std::uint64_t> writes{1, random.below(requests[1] + 1), 0};
    const std::vector<std::uint64_t> bytes{7, random() >> 20, 9};
    const KeyBlock block{.keys = keys, .requests = requests, .bytes = bytes, .writes = writes};
    std::array<std::uint64_t, 3> totals{};
    const BlockSink add = [&](const KeyBlock& part) {
      totals[0] += sum(part.requests);
      totals[1] += sum(part.writes);
      totals[2] += sum(part.bytes);
    };
    std::uint64_t turn = random();
    CHECK(spread_counted(block, add) == requests[1]);
    spread_ordered(block, turn, add);
    CHECK(totals == std::array{2 * sum(requests), 2 * sum(writes), 2 * sum(bytes)});
  }
}

}  // namespace skewbench::testing
