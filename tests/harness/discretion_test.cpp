// What the program must neither repeat nor heed.

#include "live/listener.h"
#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing {
namespace {

TEST_CASE("a password in the wrong place is refused and not repeated") {
  const std::string arguments = GENERATE(
      "live --server {},password=hunter2", "live --server {},hunter2", "live --server {} hunter2",
      "live --server {} -ahunter2", "live --server {} -a hunter2", "live -ahunter2",
      "live --server -ahunter2", "live --server hunter2:{}", "live --server :hunter2@{}",
      "live --user me hunter2", "live --password=hunter2", "live --password:hunter2",
      "live --pass hunter2", "live --spawn 1 --nodes 3 -ahunter2", "REDISCLI_AUTH=hunter2",
      "redis://:hunter2@{}", "--trace redis://me:hunter2@{}", "--cluster rediss://hunter2@{}",
      "--cluster '{};Password=hunter2'");
  CAPTURE(arguments);
  const Listener server;
  const Outcome outcome =
      Shell().run("skewbench " + fmt::format(fmt::runtime(arguments), server.address().text()));
  CHECK(outcome.status == 2);
  CHECK_FALSE(server.has_caller());
  CHECK_THAT(outcome.out + outcome.err, !ContainsSubstring("unter2"));
}

TEST_CASE("a password in a config file is refused and not repeated") {
  const std::string line =
      GENERATE("password: hunter2", "password = hunter2", "password: hunter2=x", "hunter2",
               "hunter2==", "password = hunter2#x", "requirepass hunter2", "[hunter2]",
               "server = {},password=hunter2");
  CAPTURE(line);
  const Shell shell;
  const Listener server;
  shell.write("live.conf",
              fmt::format(fmt::runtime("keys = 5\r\n" + line + "\r\n"), server.address().text()));
  const Outcome outcome = shell.run("skewbench live --config live.conf");
  CHECK(outcome.status == 2);
  CHECK_FALSE(server.has_caller());
  CHECK_THAT(outcome.err, ContainsSubstring("line 2") || ContainsSubstring("password"));
  CHECK_THAT(outcome.out + outcome.err, !ContainsSubstring("unter2"));
}

TEST_CASE("only bench heeds the variables of Google Benchmark") {
  const Shell shell;
  shell.write("mine", "kept");
  const std::string variables =
      "BENCHMARK_OUT=mine BENCHMARK_LIST_TESTS=1 BENCHMARK_REPETITIONS=1000000 "
      "BENCHMARK_FORMAT=odd BENCHMARK_FILTER=none BENCHMARK_MIN_WARMUP_TIME=1000 V=3 ";
  const Outcome outcome = shell.run(variables + "skewbench --keys 99 --table throughput");
  CHECK(number(outcome.rows().at(0), "lookups_per_s") > 0);
  CHECK(outcome.err.empty());
  CHECK(file_bytes(shell.path("mine")) == "kept");
  CHECK_THAT(shell.run("BENCHMARK_LIST_TESTS=1 skewbench bench").out,
             ContainsSubstring("hash/xxh3\n"));
}

}  // namespace
}  // namespace skewbench::testing
