#include <skewbench/core/csv_file.h>
#include <skewbench/core/random.h>
#include <skewbench/workloads/traces/redis/redis_commands.h>

#include "support/catch.h"
#include "support/files.h"
#include "workloads/traces/read_trace.h"

namespace skewbench::testing {
namespace {

std::vector<std::vector<std::string>> monitor_table(const std::string& name) {
  const std::string text = file_bytes(data_path("monitor/" + name));
  std::vector<std::vector<std::string>> rows;
  for (const std::string_view line : split(text, '\n')) {
    const auto cells = split(line, '\t');
    if (cells.size() > 1) rows.emplace_back(cells.begin(), cells.end());
  }
  rows.erase(rows.begin());
  return rows;
}

bool runs_script(const std::string& command) {
  return command.starts_with("EVAL") || command.starts_with("FCALL");
}

std::vector<std::string_view> keys_of_command(const RedisCommand& command,
                                              const std::vector<std::string_view>& words) {
  std::vector<std::string_view> storage;
  const auto keys = command.find_keys(words, storage);
  return {keys.begin(), keys.end()};
}

/// The places of a command's keys among `words`, by the server's own notation for them.
std::vector<std::string_view> keys_by_spec(std::string_view specs,
                                           const std::vector<std::string_view>& words) {
  const int argc = std::ssize(words);
  std::vector<std::string_view> keys;
  for (const std::string_view spec : split(specs, ' ')) {
    if (spec.starts_with("unknown")) continue;
    const auto terms = split(spec, '+');
    const auto term = [&](int which, int item) {
      return std::string(split(terms[which].substr(terms[which].find('(') + 1), ',')[item]);
    };
    int first = 0;
    if (spec.starts_with("index")) {
      first = std::stoi(term(0, 0));
    } else {
      first = std::ranges::find(words, term(0, 0)) - words.begin() + 1;
      if (first > argc) continue;
    }
    int last = std::stoi(term(1, 0));
    int step = std::stoi(term(1, 1));
    const int third = std::stoi(term(1, 2));
    if (terms[1].starts_with("keynum")) {
      const int count = std::stoi(std::string(words[first + last]));
      first += std::exchange(step, third);
      last = first + (count - 1) * step;
    } else {
      last += last >= 0 ? first : third <= 1 ? argc : first + (argc - first) / third;
    }
    for (int i = first; i <= last; i += step) keys.push_back(words[i]);
  }
  return keys;
}

TEST_CASE("a MONITOR log gives the keys that the server named", "[trace][monitor]") {
  const std::string server = GENERATE("redis", "valkey");
  std::vector<std::string> expected;
  for (const auto& row : monitor_table(server + "-monitor.keys.tsv")) {
    if (row[2] == "0" || runs_script(row[1])) continue;
    for (const std::string_view hex : split(row[3], ',')) {
      std::string& key = expected.emplace_back();
      for (std::size_t i = 0; i < hex.size(); i += 2) {
        key += static_cast<char>(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16));
      }
    }
  }
  REQUIRE(expected.size() > 100);
  CHECK(ordered_keys(data_path("monitor/" + server + "-monitor.txt")) == expected);
}

TEST_CASE("every command has the keys and the access that the servers report", "[trace][monitor]") {
  const std::string server = GENERATE("redis", "valkey");
  for (const auto& row : monitor_table(server + "-command-keys.tsv")) {
    CAPTURE(row[0]);
    const RedisCommand* const command = find_redis_command(split(row[0], ' ')[0]);
    REQUIRE(command != nullptr);
    CHECK(command->writes == (row[2] == "write"));
    for (const std::string_view keyword : {"x", "STREAMS", "STORE", "STOREDIST", "KEYS"}) {
      if (row[0] == "SORT" && keyword == "STORE") continue;  // Not in the table, but recorded.
      const std::vector<std::string_view> words{"",      "2", "3", "a", "b", "c",
                                                keyword, "d", "e", "f", "g"};
      const auto keys = keys_of_command(*command, words);
      CHECK(keys ==
            (runs_script(row[0]) ? std::vector<std::string_view>() : keys_by_spec(row[3], words)));
    }
  }
}

TEST_CASE("the captures of a cluster give the servers' own counts", "[trace][monitor][time]") {
  std::vector<std::string> paths;
  std::string all;
  for (const auto& [port, commands] :
       {std::pair(24001, 9098U), std::pair(24002, 14'177U), std::pair(24003, 6725U)}) {
    paths.push_back(data_path(fmt::format("monitor/cluster-{}.log.gz", port)));
    CHECK(ordered_keys(paths.back()).size() == commands);
    all += read_text_file(paths.back());
  }
  const ReadTrace read = scan_trace(*open_files(paths, "auto"));
  CHECK(read.totals.requests == 30'000);
  CHECK(read.totals.writes == 3065);
  CHECK(read.totals.keys == 2505);
  CHECK(read.requests.at("product:6439") == 3505);

  auto lines = split(all, '\n');
  std::ranges::sort(lines);
  std::string sorted;
  for (const std::string_view line : lines) (sorted += line) += '\n';
  std::vector<std::string> merged;
  const auto ordered = [&](const KeyBlock& block) {
    merged.insert(merged.end(), block.keys.begin(), block.keys.end());
  };
  open_files(paths, "auto")->scan({.ordered = ordered}, {});
  const TempFolder folder;
  CHECK((merged == ordered_keys(folder.write("sorted", sorted))));
}

TEST_CASE("keys and times come back from MONITOR's notation", "[trace][monitor][property]") {
  RandomStream random(1, "notation");
  const auto argument = [&](std::string& text) {
    std::string bytes;
    text += " \"";
    const std::uint64_t plain = 1 + 40 * random.below(3);
    for (std::uint64_t left = random.below(1 + random.below(200)); left > 0; --left) {
      const char c = random.below(plain) == 0 ? "\"\\ ]\xFF"[random.below(5)] : 'k';
      bytes += c;
      text += c == '\xFF' ? "\\xff" : c == '"' ? "\\\"" : c == '\\' ? "\\\\" : std::string(1, c);
    }
    text += '"';
    return bytes;
  };
  std::string text;
  std::vector<std::pair<std::int64_t, std::string>> expected;
  std::int64_t micros = 999'999'900'000'000;
  for (int line = 0; line < 5000; ++line) {
    micros += static_cast<std::int64_t>(random.below(100'000));
    text +=
        fmt::format("{}.{:06} [0 [::1]:{}] \"SET\"", micros / 1'000'000, micros % 1'000'000, line);
    expected.emplace_back(micros * 1000, argument(text));
    argument(text);
    text += '\n';
  }
  decltype(expected) read;
  const auto ordered = [&](const KeyBlock& block) {
    for (std::size_t i = 0; i < block.keys.size(); ++i)
      read.emplace_back(block.times[i], block.keys[i]);
  };
  const TempFolder folder;
  open_files({folder.write("t", text)}, "auto")->scan({.ordered = ordered}, {});
  CHECK((read == expected));
}

TEST_CASE("a MONITOR log tells writes from reads, and names what it skips", "[trace][monitor]") {
  const ReadTrace read = read_trace(R"(1.1 [0 [::1]:5] "mset" "a" "1" "b" "2"
1.2 [1 lua] "GET" "a"
1.3 [0 lua] "JSON.GET" "doc"
1.4 [0 lua] "MIGRATE" "host" "1" "" "0" "9" "KEYS" "c"
1.5 [0 lua] "ZUNION" "99" "z"
)");
  CHECK(read.requests == KeyCounts{{"a", 2}, {"b", 1}, {"c", 1}});
  CHECK(read.totals.writes == 3);
  CHECK_THAT(read.notes, ContainsSubstring("'json.get' are unknown: 1") &&
                             ContainsSubstring("different databases"));
}

// The expected keys are the replies of both servers to COMMAND GETKEYS.
TEST_CASE("an option's value is not taken for a keyword", "[trace][monitor]") {
  const auto [line, expected] = GENERATE(table<std::string, std::string>({
      {"sort k by store get x", "k"},
      {"sort k store a store b", "k b"},
      {"sort k limit store 1 alpha", "k"},
      {"sort k get store store d", "k d"},
      {"migrate h 1  0 1 auth keys keys a b", "a b"},
      {"migrate h 1 k 0 1 auth keys copy", "k"},
      {"migrate h 1  0 1 keys keys a", "keys a"},
      {"xreadgroup group streams streams streams a 0", "a"},
      {"xread count 1 streams streams 0", "streams"},
  }));
  const auto words = split(line, ' ');
  CHECK(keys_of_command(*find_redis_command(words[0]), words) == split(expected, ' '));
}

TEST_CASE("what a client or a shell prints around a capture is skipped", "[trace][monitor]") {
  const std::string before = GENERATE("", "$ redis-cli -a \"secret\" monitor\nOK\n",
                                      "127.0.0.1:6379> monitor\nOK\n", "+OK\n+",
                                      "Warning: Using a password with '-a' or '-u' option on the "
                                      "command line interface may not be safe.\nOK\n");
  const std::string after = GENERATE("", "^C", "\n^C\nuser@host:~$ ", "\n(5.20s)\n127.0.0.1:6379> ",
                                     "\nError: Server closed the connection\n");
  const std::string capture = before + R"(1.1 [0 192.0.2.1:5] "SET" "a" "secret\\"
1.2 [0 192.0.2.1:5] "GET" "b")" +
                              after;
  CAPTURE(capture);
  const ReadTrace read = read_trace(capture);
  CHECK(read.requests == KeyCounts{{"a", 1}, {"b", 1}});
  CHECK(read.totals.seconds == Approx(0.1));
  CHECK_THAT(read.notes, !ContainsSubstring("secret"));
  if (before.find("OK") != std::string::npos)
    CHECK(read_trace(capture + "\n" + capture).totals.requests == 4);
}

TEST_CASE("a capture made with --csv or --json is read", "[trace][monitor]") {
  const ReadTrace read = read_trace(R"("OK"
"1798888201.499629 [0 unix:/run/redis.sock] \"set\" \"a\\\"b\\\\\" \"v\\n\\xff\""
"1798888201.503897 [0 [::1]:49848] \"get\" \"x,y\""
)");
  CHECK(read.requests == KeyCounts{{R"(a"b\)", 1}, {"x,y", 1}});
}

TEST_CASE("a capture that failed is refused with the cause", "[trace][monitor]") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"NOAUTH Authentication required.\n\n", "password"},
      {"$ redis-cli -a secret monitor\nAUTH failed: WRONGPASS invalid username-password pair\n",
       "password"},
      {"ERROR,\"NOAUTH Authentication required.\"\n", "password"},
      {"(error) NOPERM User secret has no permissions to run the 'monitor' command\n", "+monitor"},
      {"Could not connect to Redis at secret:6379: Connection refused\n", "connect"},
      {"$ redis-cli -a secret monitor\nOK\n^C\n", "no requests"},
  }));
  CHECK_THROWS_WITH(read_trace(text), ContainsSubstring(cause) && !ContainsSubstring("secret"));
}

TEST_CASE("other text among the commands of a capture is refused", "[trace][monitor]") {
  CHECK_THROWS_WITH(read_trace("1.1 [0 lua] \"PING\"\nsecret\n1.2 [0 lua] \"GET\" \"k\"\n"),
                    ContainsSubstring("line 2: ") && !ContainsSubstring("secret"));
  CHECK_THROWS_WITH(read_trace("1.1 [0 lua] \"GET\" \"k\"\n1.2 [0 19"),
                    ContainsSubstring("line 2: "));
  CHECK_THROWS_WITH(read_trace("a\nb\n", "monitor"), ContainsSubstring("line 1: "));
}

TEST_CASE("a damaged MONITOR log is refused without showing a value", "[trace][monitor]") {
  const std::string line = GENERATE(
      R"(1.2 [0 lua] "SET" "k" "secret)", R"(secret" "EX")", R"(1.2 [0 lua] "SET" "k" "secret"x)",
      R"(1.2 [0 lua] "SET" "\q" "secret")", R"(pod-1 1.2 [0 lua] "SET" "k" "secret")");
  for (const std::string& text :
       {"OK\n" + line + "\n1.3 [0 lua] \"GET\" \"k\"\n", "1.1 [0 lua] \"PING\"\n" + line}) {
    CHECK_THROWS_WITH(read_trace(text),
                      ContainsSubstring("line 2: ") && !ContainsSubstring("secret"));
  }
}

}  // namespace
}  // namespace skewbench::testing
