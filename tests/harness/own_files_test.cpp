// A layout and a log, as an operator has them, with no further option.

#include <fmt/core.h>

#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing {
namespace {

std::string haproxy_line(int client, std::string_view backend, std::string_view target) {
  return fmt::format(
      "192.0.2.{}:4000 [21/Sep/2026:14:13:20.123] www {}/s 0/0/1/2/3 200 20 - - ---- 1/1/0/0/0 0/0 "
      "\"GET {} HTTP/1.1\"\n",
      client, backend, target);
}

const std::string kTwoBackends =
    "frontend www\n  default_backend images\nbackend api\n  server a 192.0.2.9:80\n"
    "backend images\n  server b 192.0.2.1:80 check\n  server c 192.0.2.2:80 check\n  balance ";

TEST_CASE("a pool is not charged with the requests of other backends", "[proxies]") {
  const Shell shell;
  std::string all;
  std::string own;
  for (int i = 0; i < 9000; ++i) {
    const std::string line = haproxy_line(i % 7, "images", fmt::format("/img/{}", i % 100));
    own += line;
    all += (i % 3 == 0 ? haproxy_line(1, i % 2 == 0 ? "api" : "www", "/ping") : "") + line;
  }
  shell.write("all.log", all);
  shell.write("own.log", own);
  shell.write("h.cfg", kTwoBackends + "uri\n");
  const std::string pool = " --cluster h.cfg --cluster-format haproxy:pool=images";
  const Outcome mixed = shell.run("skewbench locate --trace all.log" + pool);
  CHECK(mixed.rows().size() == 9000);
  CHECK((mixed.out == shell.run("skewbench locate --trace own.log" + pool).out));
  CHECK_THAT(mixed.err, ContainsSubstring("never reached this pool: 3,000"));
  CHECK(shell.run("skewbench --trace all.log").rows().at(0).at("total_requests") == "12000");

  shell.write("h.cfg", "frontend f\n  http-request set-path /v2\n" + kTwoBackends + "uri\n");
  CHECK_THAT(shell.run("skewbench --trace own.log" + pool).err,
             ContainsSubstring("line 2: if that frontend's `set-path` applies"));
}

TEST_CASE("a pool that hashes the client gets the log's addresses as keys", "[proxies]") {
  const Shell shell;
  shell.write("a.log", haproxy_line(1, "images", "/a") + haproxy_line(2, "images", "/a"));
  shell.write("h.cfg", kTwoBackends + "source\n");
  shell.write("n.conf", "upstream u { hash $remote_addr; server 192.0.2.1; server 192.0.2.2; }\n");
  const std::string cluster = GENERATE("n.conf", "h.cfg --cluster-format haproxy:pool=images");
  const auto rows = shell.run("skewbench locate --trace a.log --cluster " + cluster).rows();
  CHECK(rows.at(0).at("key") == "192.0.2.1");
  CHECK(rows.at(1).at("key") == "192.0.2.2");
  const std::string asked = "skewbench locate --trace a.log --trace-format access-log:key=target";
  CHECK(shell.run(asked + " --cluster n.conf").rows().at(0).at("key") == "/a");
}

TEST_CASE("a topic stores every record that kcat read", "[kafka]") {
  const Shell shell;
  shell.write("topic.txt",
              "Topic: t\tPartitionCount: 2\tReplicationFactor: 2\n"
              "Topic: t\tPartition: 0\tLeader: 1\tReplicas: 1,2\tIsr: 1,2\n"
              "Topic: t\tPartition: 1\tLeader: 2\tReplicas: 2,1\tIsr: 2,1\n");
  std::string records;
  for (int i = 0; i < 1000; ++i) records += fmt::format("{} 2 200 k{}\n", 1790000000000 + i, i % 5);
  shell.write("r.txt", records);
  const std::string run = "skewbench --cluster topic.txt --trace r.txt --log-format '%T %K %S %k'";
  const Outcome outcome = shell.run(run + " --table load");
  CHECK(outcome.rows().at(0).at("stored_bytes") == "200000");
  CHECK_THAT(outcome.err, ContainsSubstring("taken to hash as the Java client does"));
  CHECK_THAT(shell.run(run + " --strategy kafka").err, !ContainsSubstring("Java"));
}

TEST_CASE("a short trace gives a detector time to work", "[remedies]") {
  const Shell shell;
  std::string trace;
  for (int i = 0; i < 24'000; ++i) trace += i % 2 == 0 ? "hot\n" : fmt::format("k{}\n", i % 3000);
  shell.write("t.txt", trace);
  CHECK_THAT(shell.run("skewbench --trace t.txt --nodes 3 --no-timing --table remedies").out,
             ContainsSubstring("replicate:window=2000"));
}

}  // namespace
}  // namespace skewbench::testing
