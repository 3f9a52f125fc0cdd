#include <skewbench/core/random.h>

#include <fmt/core.h>

#include <map>

#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing {

TEST_CASE("what is said of one side of a timed step is true of that side alone", "[timed]") {
  const std::string placement =
      GENERATE("--nodes 5", "--strategy slots --nodes 4", "--nodes 6 --copies 2",
               "--strategy kafka --partitions 12 --nodes 3");
  CAPTURE(placement);
  const Shell shell;
  // Each half asks for every key, and has a hot one of its own.
  RandomStream random(1, placement);
  const auto half = [&](int start, int hot_in_ten) {
    const std::uint64_t hot = random.below(500);
    std::string rows;
    for (int i = 0; i < 4000; ++i) {
      const std::uint64_t key = i < 500 ? i : i % 10 < hot_in_ten ? hot : random.below(500);
      rows +=
          fmt::format("{},k{},{}\n", 1'700'000'000 + start + i, key, i % 7 == 0 ? "set" : "get");
    }
    return rows;
  };
  const std::string first = half(0, 3);
  const std::string second = half(4000, 6);
  shell.write("first.csv", "time,key,op\n" + first);
  shell.write("second.csv", "time,key,op\n" + second);
  shell.write("both.csv", "time,key,op\n" + first + second);
  const auto cells = [&](const std::string& options, std::initializer_list<std::string> names) {
    std::vector<std::string> all;
    for (const CsvRow& row :
         shell.run(fmt::format("skewbench --no-timing {} {}", placement, options)).rows()) {
      for (const std::string& name : names) all.push_back(row.at(name));
    }
    REQUIRE_FALSE(all.empty());
    return all;
  };
  const auto agree = [&](const std::string& side, const std::string& options,
                         std::initializer_list<std::string> names) {
    CHECK(cells("--trace both.csv --resize-at 0.5 " + options, names) ==
          cells(fmt::format("--trace {}.csv {}", side, options), names));
  };
  agree("first", "--table summary",
        {"cause", "floor_load", "ideal_high", "key_peak", "plain_peak"});
  agree("first", "--table hotspots", {"node", "kind", "name", "share", "load"});
  agree("second", "--table movement --resize fail=any",
        {"change", "moved_key_share", "moved_request_share"});
  agree("second", "--table flows --resize +1", {"requests", "keys"});

  // A step that changes nothing, on the edge of a window, leaves heat as it was.
  const std::initializer_list<std::string> heat{"window", "first_request", "time", "node",
                                                "requests"};
  CHECK(cells("--trace both.csv --table heat --resize weight=node-0=1 --resize-at 0.5", heat) ==
        cells("--trace both.csv --table heat", heat));
}

TEST_CASE("heat follows the nodes through a timed step", "[timed][heat]") {
  const Shell shell;
  const std::string run =
      "skewbench --keys 1e4 --requests 1e5 --nodes 4 --resize remove=node-0 --resize-at 0.3 "
      "--node-cache 100 ";
  std::map<std::pair<bool, std::string>, double> heat;
  for (const CsvRow& row : shell.run(run + "--table heat --window 7000").rows())
    heat[{number(row, "first_request") > 30'000, row.at("node")}] += number(row, "requests");
  REQUIRE(heat.size() == 7);
  for (const CsvRow& row : shell.run(run + "--no-timing").rows())
    CHECK(heat[{row.at("step") == "1", row.at("node")}] == number(row, "requests"));
}

}  // namespace skewbench::testing
