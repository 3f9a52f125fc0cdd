// The times and clients of a trace's replay.
#include <skewbench/core/random.h>
#include <skewbench/model/replay.h>

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/catch.h"
#include "support/files.h"
#include "workloads/traces/read_trace.h"

namespace skewbench::testing {
namespace {

using Seconds = std::vector<double>;
using Clients = std::vector<std::uint32_t>;

struct ReplayedFiles {
  explicit ReplayedFiles(const std::vector<std::string>& texts, std::string_view format = "auto") {
    std::vector<std::string> paths;
    paths.reserve(texts.size());
    for (const std::string& text : texts)
      paths.push_back(folder.write(std::to_string(paths.size()), text));
    trace = open_files(paths, format, /*keep_order=*/true);
    scan_trace(*trace, {.threads = 2});
    replay = trace->replay(0, 1, {});
  }

  Seconds times() const {
    Seconds seconds(replay->measured());
    return replay->read_times(0, seconds) ? seconds : Seconds();
  }

  Clients clients() const {
    if (replay->client_count() == 0) return {};
    Clients clients(replay->measured());
    replay->read_clients(0, clients);
    CHECK(replay->client_count() == std::ranges::max(clients) + 1);
    return clients;
  }

  TempFolder folder;
  std::unique_ptr<Workload> trace;
  std::unique_ptr<Replay> replay;
};

TEST_CASE("the requests of one tick are spread over it, and never step back", "[origins]") {
  const ReplayedFiles log({"time,key,count\n50,a,4\n51,b,1\n51,a,1\n80,a,1\n79,c,1\n"},
                          "csv:count=none");
  CHECK(log.times() == Seconds{0, 1, 1.5, 30, 30.5});
  CHECK(ReplayedFiles({"time,key,count\n0,z,0\n60,a,4\n120,b,2\n"}).times() ==
        Seconds{0, 15, 30, 45, 60, 90});
}

TEST_CASE("a replay has no times where they say nothing of arrivals", "[origins]") {
  const std::string text =
      GENERATE("a\nb\n", "time,key\n5,a\n5,b\n", "time,key,count\n6,a,2\n5,b,2\n",
               "time,key\n1700000000,a\n1700000090,b\n1700000001,a\n1700000091,b\n");
  CAPTURE(text);
  CHECK(ReplayedFiles({text}).times().empty());
}

TEST_CASE("each format numbers its clients in the order in which they come", "[origins]") {
  const auto [format, line] = GENERATE(table<std::string, std::string>({
      {"monitor", R"(1700000000.00000{1} [0 192.0.2.{0}:500{1}] "GET" "a")"},
      {"monitor", R"(1700000000.00000{1} [0 [2001:db8::{0}]:500{1}] "GET" "a")"},
      {"twitter", "{1},a,1,9,{0},get,0"},
      {"access-log", R"(192.0.2.{0} - - [05/Mar/2024:10:00:0{1} +0000] "GET /a HTTP/1.1" 200 5)"},
      {"json", R"({{"key":"a","n":{1},"remote_addr":"192.0.2.{0}"}})"},
      {"json:client=app.id", R"({{"key":"a","n":{1},"app":{{"id":{0}}}}})"},
      {"fields", "key=a n={1} client=192.0.2.{0}:500{1}"},
      {"csv:key=1:client=3:header=false", "a,{1},app{0}"},
  }));
  std::string text;
  for (int row = 0; const int client : {7, 3, 7, 5, 3})
    text += fmt::format(fmt::runtime(line), client, row++) + "\n";
  CAPTURE(text);
  CHECK(ReplayedFiles({text}, format).clients() == Clients{0, 1, 0, 2, 1});
}

TEST_CASE("clients are not used unless every file has them, and an order", "[origins]") {
  const std::string named = "key,client\na,x\nb,y\n";
  CHECK(ReplayedFiles({named, named}).clients() == Clients{0, 1, 0, 1});
  CHECK(ReplayedFiles({named, "a\nb\n"}).clients().empty());
  CHECK(ReplayedFiles({"a\nb\n", named}).clients().empty());
  CHECK(ReplayedFiles({named}, "csv:client=none").clients().empty());
  CHECK(ReplayedFiles({"key,client,count\na,x,2\nb,y,5\n"}).clients().empty());
}

TEST_CASE("merged files keep each request's time and client, at any position",
          "[origins][property]") {
  RandomStream random(1, "origins");
  std::vector<std::string> texts(3, "time,key,count,client\n");
  Seconds times;
  Clients clients;
  std::map<std::uint64_t, std::uint32_t> numbers;
  for (std::uint64_t row = 0, second = 0; row < 9000; ++row, second += 1 + random.below(300)) {
    const std::uint64_t count = 1U << random.below(3);
    const std::uint64_t client = random.below(row % 100 < 50 ? 2 : 700);
    texts[random.below(3)] +=
        fmt::format("{},k{},{},c{}\n", 1'700'000'000 + second, row % 9, count, client);
    clients.insert(clients.end(), count, numbers.emplace(client, numbers.size()).first->second);
    for (std::uint64_t i = 0; i < count; ++i)
      times.push_back(static_cast<double>(second * count + i) / static_cast<double>(count));
  }
  const ReplayedFiles files(texts);
  CHECK((files.times() == times));
  CHECK((files.clients() == clients));
  for (int trial = 0; trial < 200; ++trial) {
    const std::size_t position = random.below(times.size());
    Seconds some_times(std::min<std::size_t>(random.below(3000), times.size() - position));
    Clients some_clients(some_times.size());
    REQUIRE(files.replay->read_times(position, some_times));
    files.replay->read_clients(position, some_clients);
    REQUIRE(std::ranges::equal(some_times, std::span(times).subspan(position, some_times.size())));
    REQUIRE(
        std::ranges::equal(some_clients, std::span(clients).subspan(position, some_times.size())));
  }
}

}  // namespace
}  // namespace skewbench::testing
