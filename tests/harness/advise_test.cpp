#include <skewbench/core/random.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/advise/advice.h>
#include <skewbench/harness/study/study.h>

#include <algorithm>

#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing {
namespace {

const std::string kSmallAdvice =
    "skewbench advise --no-timing --keys 5000 --requests 3e4 --seeds 3 ";

bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

double limited_load(const CsvRow& row) {
  return std::max(number(row, "peak_load"),
                  row.at("tier_load").empty() ? 0 : number(row, "tier_load"));
}

/// Runs a choice's command, which must hold the target on each seed and print the choice's row.
void check_reproduced(const Shell& shell, const CsvRow& choice, double target, std::size_t seeds,
                      const std::string& input = "") {
  CAPTURE(choice.at("command"));
  const auto rows = shell.run(input + choice.at("command") + " --no-timing").rows();
  REQUIRE(rows.size() == seeds);
  const auto worst = std::ranges::max(rows, {}, limited_load);
  CHECK(limited_load(worst) <= target);
  const auto own =
      std::ranges::find(rows, choice.at("seed"), [](auto& row) { return row.at("seed"); });
  REQUIRE(own != rows.end());
  for (const char* name : {"workload", "strategy", "hash", "mitigation", "peak_load", "tier_load",
                           "amplification", "extra_copies", "copies", "hottest_node"}) {
    CHECK(own->at(name) == choice.at(name));
  }
  if (input.empty()) CHECK(own->at("floor_load") == choice.at("floor_load"));
}

std::vector<double> listed_costs(const CsvRow& row) {
  std::vector<double> costs;
  for (const char* name : {"amplification", "extra_copies", "stale_reads", "moved_keys",
                           "invalidations", "state_bytes", "table_bytes"}) {
    costs.push_back(number(row, name));
  }
  return costs;
}

/// A third of the requests go to one key.
std::string trace_with_hot_key() {
  const RandomStream random(1, "advised trace");
  std::string text;
  for (std::uint64_t i = 0; i < 30'000; ++i) {
    text += i % 3 == 0 ? "hot\n" : fmt::format("key{}\n", reduce(random.at(i), 4000));
  }
  return text;
}

TEST_CASE("advise sizes a cache whose entries last so many of a trace's seconds", "[advise]") {
  std::string trace = "time,key\n";
  for (int i = 0; i < 200'000; ++i)
    trace += fmt::format("{},k{}\n", i / 1000.0, i % 4 == 0 ? 0 : i % 9973);
  const Shell shell;
  shell.write("t.csv", trace);
  const auto rows = shell
                        .run(
                            "skewbench advise --trace t.csv --nodes 8 --strategy slots --no-timing "
                            "--mitigation cache:scope=client:on_write=ttl:ttl=1s")
                        .rows();
  REQUIRE_FALSE(rows.empty());
  CHECK(number(rows[0], "peak_load") <= 1.25);
}

TEST_CASE("every advised choice can be reproduced, and none beats another", "[advise]") {
  const Shell shell;
  // These trade copies against invalidations and stale reads, so no one of them can win.
  const auto choices = shell
                           .run(kSmallAdvice + "--target 1.5 --nodes 8 --writes 0.05 " +
                                "--mitigation cache:scope=client:policy=lru,replicas:read=random")
                           .rows();
  REQUIRE(choices.size() >= 2);
  CHECK(choices.size() <= 8);
  for (const CsvRow& choice : choices) {
    check_reproduced(shell, choice, 1.5, 3);
    CHECK(choice.at("state") != "free");
    CHECK(choice.at("detector") != "oracle");
    for (const CsvRow& other : choices) {
      if (&other == &choice) continue;
      CHECK_FALSE(std::ranges::equal(listed_costs(other), listed_costs(choice), std::less_equal()));
    }
  }
}

TEST_CASE("a search of the whole catalog does not depend on the threads", "[advise]") {
  const Shell shell;
  const std::string call =
      "skewbench advise --no-timing --keys 2000 --requests 2e4 --warmup 5e3 --seeds 2 --writes "
      "0.05 --threads ";
  const Outcome alone = shell.run(call + "1");
  const Outcome together = shell.run(call + "3");
  REQUIRE_FALSE(alone.rows().empty());
  CHECK(alone.out == together.out);
  CHECK(alone.err == together.err);
  for (const CsvRow& row : alone.rows()) CHECK(limited_load(row) <= 1.25);
}

TEST_CASE("advise never takes copying as free, though only that would hold", "[advise]") {
  const Shell shell;
  const std::string traffic =
      "--keys 5000 --requests 6e4 --seeds 1 --workload hotkey --writes 0.5 ";
  const std::string bounded = "--mitigation bounded:count=window:factor=1.1";
  const auto best_case =
      shell.run("skewbench --no-timing --table summary " + traffic + bounded + ":state=free")
          .rows();
  REQUIRE(number(best_case.at(0), "peak_load") <= 1.25);
  CHECK(shell.run("skewbench advise " + traffic + bounded).rows().empty());
}

TEST_CASE("a choice holds on fresh seeds, and a much smaller one does not", "[advise]") {
  const Shell shell;
  const std::string traffic =
      "--keys 5000 --requests 4e4 --warmup 1e4 --strategy jump --no-timing ";
  const std::string cache = "--mitigation cache:speed=100:policy=lru:on_write=invalidate";
  const auto choices =
      shell.run("skewbench advise --target 0.9 " + traffic + cache + ":scope=shared").rows();
  REQUIRE(choices.size() == 1);
  CHECK(choices[0].at("held") == "20");
  CHECK(choices[0].at("trials") == "20");
  const int entries =
      std::stoi(choices[0].at("mitigation").substr(std::string("cache:entries=").size()));
  const auto held_with = [&](int size) {
    return std::ranges::count_if(
        shell
            .run(fmt::format("skewbench --table summary --seed 1001 --seeds 40 {}{}:entries={}",
                             traffic, cache, size))
            .rows(),
        [](const CsvRow& row) { return number(row, "peak_load") <= 0.9; });
  };
  CHECK(held_with(entries) >= 36);
  CHECK(held_with(entries / 4) < 36);
}

TEST_CASE("uniform traffic needs only more virtual nodes", "[advise]") {
  const Shell shell;
  const std::string traffic = "--workload uniform --keys 1e5 --requests 1e6 --seeds 2 --no-timing ";
  const Outcome advised = shell.run("skewbench advise --mitigation none --target 1.06 " + traffic);
  const auto choices = advised.rows();
  REQUIRE(choices.size() == 1);
  CHECK(choices[0].at("mitigation") == "none");
  CHECK(mentions(advised.err, "No mitigation is needed"));
  check_reproduced(shell, choices[0], 1.06, 2);

  // The busiest of 16 nodes is about 1.8 / sqrt(vnodes) over its share: 14% at the default.
  const int vnodes =
      std::stoi(choices[0].at("strategy").substr(std::string("ring:vnodes=").size()));
  CHECK(vnodes > 160);
  CHECK(vnodes <= 5120);
  // A ring with other points keeps few keys where they were.
  const auto change =
      shell
          .run(fmt::format("skewbench {} --resize strategy=ring:vnodes={} --table movement",
                           traffic, vnodes))
          .rows();
  CHECK(number(choices[0], "moved_keys") ==
        Approx(1e5 * number(change[0], "moved_key_share")).margin(1));
  CHECK(number(choices[0], "moved_keys") > 5e4);
}

TEST_CASE("advise says when nothing reaches the target, and why", "[advise]") {
  const Shell shell;
  // Half of all requests on one of 16 nodes are 8 times its share, wherever the key is moved.
  const Outcome moved =
      shell.run(kSmallAdvice + "--workload hotkey:share=0.5 --mitigation rebalance,isolate");
  CHECK(moved.rows().empty());
  CHECK(mentions(moved.err, "Nothing reaches the target of 1.25"));
  CHECK((mentions(moved.err, "floor of 8.0") || mentions(moved.err, "floor of 7.9")));

  // No cache absorbs a write, so some node has at least its share of them.
  const Outcome written = shell.run(
      kSmallAdvice + "--target 0.9 --writes 1 --mitigation cache:entries=64 --format text");
  CHECK(written.status == 0);
  CHECK(mentions(written.out, "Nothing reaches the target of 0.9"));
  CHECK(mentions(written.out, "are writes"));
}

TEST_CASE("advise keeps what a spec fixes, and marks stale reads", "[advise]") {
  const Outcome advised = Shell().run(kSmallAdvice +
                                      "--target 1.5 --writes 0.1 --strategy ring:vnodes=333 "
                                      "--mitigation cache:scope=client:on_write=ttl:ttl=500");
  REQUIRE_FALSE(advised.rows().empty());
  for (const CsvRow& choice : advised.rows()) {
    CHECK(choice.at("strategy").starts_with("ring:vnodes=333:"));
    CHECK(mentions(choice.at("mitigation"), ":on_write=ttl:ttl=500:"));
    CHECK(number(choice, "stale_reads") > 0);
  }
  CHECK(mentions(advised.err, "Choice 1: stale reads"));
}

TEST_CASE("advise reads a trace from standard input", "[advise]") {
  const Shell shell;
  shell.write("keys.txt", trace_with_hot_key());
  const std::string warmup = GENERATE("", " --warmup 5000");
  const std::string call =
      "skewbench advise --no-timing --nodes 8 --trace - --mitigation "
      "cache:policy=lru:on_write=update" +
      warmup;
  const auto choices = shell.run("cat keys.txt | " + call).rows();
  REQUIRE_FALSE(choices.empty());
  for (const CsvRow& choice : choices) check_reproduced(shell, choice, 1.25, 3, "cat keys.txt | ");

  const auto as_it_is = shell.run("cat keys.txt | " + call + " --target 6").rows();
  REQUIRE(column(as_it_is, "mitigation") == std::vector<std::string>{"none"});
  check_reproduced(shell, as_it_is[0], 6, 3, "cat keys.txt | ");
}

TEST_CASE("a choice's command stands without the config file, whatever it holds", "[advise]") {
  const Shell shell;
  shell.write("my nodes.csv", "name,weight\na,1\nb,2\nc,1\nd,3\n");
  shell.write("my.conf",
              "cluster = my nodes.csv\nkey-template = --it's \\n $(touch oops)\t\"é\" {a,b}:%d\n"
              "hash = murmur3\nseed = 7\nwrites = 0.2\nclients = 3\nrho = 0.8\nwarmup = 999\n"
              "mitigation = coalesce:scope=client+rebalance:window=1000\ntarget = 1.3\n");
  const auto choices =
      shell.run(kSmallAdvice + "--strategy ring:vnodes=3 --config my.conf && rm my.conf").rows();
  REQUIRE(choices.size() == 1);
  check_reproduced(shell, choices[0], 1.3, 3);
  CHECK(shell.run("test -e oops").status == 1);
}

TEST_CASE("advise sizes a mitigation whose default does not fit the cluster", "[advise]") {
  // Two copies on two nodes halve every key's reads.
  const Outcome advised = Shell().run(
      kSmallAdvice + "--workload hotkey:share=0.9 --nodes 2 --mitigation replicas --clients 3");
  REQUIRE(advised.rows().size() == 1);
  CHECK(advised.rows()[0].at("mitigation").starts_with("replicas:copies=2:"));
  CHECK(mentions(advised.err, "--clients changes nothing"));
}

TEST_CASE("advise saves the rows that it prints", "[advise]") {
  const Shell shell;
  const Outcome advised = shell.run(
      kSmallAdvice + "--mitigation cache:scope=shared:policy=lru:on_write=update --out saved");
  REQUIRE_FALSE(advised.rows().empty());
  CHECK(file_bytes(shell.path("saved/summary.csv")) == advised.out);
}

TEST_CASE("advise refuses what it cannot advise on", "[advise]") {
  const auto [options, complaint] = GENERATE(table<std::string, std::string>({
      {"--mitigation bounded:state=free", "state=free"},
      {"--nodes 8,16", "--nodes takes one value"},
      {"--target 0", "--target"},
      {"--workload hotkey --keys 99 --nodes 4 --mitigation replicas:copies=5", "copies=5"},
      {"--mitigation cahce", "did you mean 'cache'"},
  }));
  const Outcome refused = Shell().run("skewbench advise " + options);
  CHECK(refused.status == 2);
  CHECK(mentions(refused.err, complaint));
}

constexpr IntParam kSprayWidth{.name = "width", .fallback = 1, .min = 1, .tries = "1|2|4|8|16"};

/// Deals all requests in turn to the first few nodes, for a peak load of nodes / width.
class Spray final : public routing::Layer {
 public:
  explicit Spray(const routing::LayerInputs& inputs)
      : nodes_(inputs.pass.nodes), width_(inputs.params[kSprayWidth]) {}

  routing::Reply serve(const routing::Request& request) override {
    return routing::serve_on(nodes_, request.position % width_, request);
  }

 private:
  routing::Nodes& nodes_;
  std::uint64_t width_;
};

TEST_CASE("a user's own mitigation is searched by what it declares", "[advise]") {
  Catalogs catalogs;
  catalogs.mitigations = {
      "mitigation",
      {*catalogs.mitigations.entries()[0],
       {.name = "spray", .params = {kSprayWidth}, .build = routing::make_layer<Spray>}}};
  const Study study{.sources = {generated_source(choose_mixture(catalogs.workloads, "hotkey"),
                                                 {.keys = 99, .requests = 1600})},
                    .strategies = {{catalogs.strategies.choose("jump")}}};
  const advise::Advice advice = advise::find_advice({.study = study, .target = 2.5}, catalogs, {});
  REQUIRE(advice.choices.size() == 1);
  CHECK(advice.choices[0].setting.stack.spec() == "spray:width=8");
  CHECK(advice.choices[0].load() == 2);
}

}  // namespace
}  // namespace skewbench::testing
