#include <skewbench/core/random.h>

#include <fmt/format.h>

#include <algorithm>

#include "support/catch.h"
#include "support/files.h"
#include "workloads/traces/read_trace.h"

namespace skewbench::testing {
namespace {

ReadTrace read_log(std::string_view text, const std::string& log_format,
                   std::string_view format = "auto") {
  const TempFolder folder;
  return scan_trace(
      *open_trace({{folder.write("log", text)},
                   choose_trace_format(builtin_trace_formats(), format, log_format)}));
}

ReadTrace read_recorded_log(const std::string& name, std::string_view format = "auto") {
  return scan_trace(*open_files({data_path("logs/" + name + ".xz")}, format));
}

TEST_CASE("each proxy's log gives the requests that were sent", "[trace][logs]") {
  struct Sent {
    std::string name;
    std::uint64_t bytes;
    std::uint64_t requests = 300;
    std::uint64_t targets = 65;
    std::uint64_t paths = 42;
    std::uint64_t top_client = 118;
  };
  const Sent sent = GENERATE(values<Sent>({
      {"nginx-combined", 3'604'116},
      {"nginx-custom", 3'604'116},
      {"nginx-json", 3'604'116},
      {"apache-vhost-combined", 3'659'316},
      {"haproxy-raw", 3'530'353, 283, 63, 40, 111},
      {"haproxy-syslog", 3'643'124},
      {"caddy", 3'604'116},
      {"squid", 3'678'864, 300, 43},
      {"varnishncsa", 3'604'116},
      {"handmade-envoy", 3'604'116},
      {"handmade-alb", 3'660'216},
      {"handmade-cloudfront", 3'706'716},
      {"handmade-iis", 3'677'616},
  }));
  CAPTURE(sent.name);
  const ReadTrace read = read_recorded_log(sent.name + ".log");
  CHECK(read.totals.requests == sent.requests);
  CHECK(read.totals.keys == sent.targets);
  CHECK(read.totals.bytes == sent.bytes);
  CHECK(read.totals.writes == 29);
  CHECK(read.totals.seconds.value() > 10);
  CHECK(read.requests.contains("/files/a%2Fb.txt"));
  if (sent.name != "squid") CHECK(read.requests.at("/api/items?id=42&lang=en") == 63);
  if (sent.name != "squid" && !sent.name.starts_with("handmade")) {
    CHECK(read.requests.contains("/search?q=\"red\""));
    CHECK(read.requests.contains("/find?dir=c:\\tmp"));
  }
  CHECK_THAT(read.notes, !ContainsSubstring("FAKE-"));
  for (const auto& [key, count] : read.requests) CHECK_THAT(key, !ContainsSubstring("FAKE-"));

  const KeyCounts paths = read_recorded_log(sent.name + ".log", "access-log:key=path").requests;
  CHECK(paths.size() == sent.paths);
  CHECK(paths.at("/api/items") == 114);
  const KeyCounts clients =
      read_recorded_log(sent.name + ".log", "access-log:key=address").requests;
  CHECK(clients.size() == 6);
  CHECK(clients.at("127.0.0.2") == sent.top_client);
}

TEST_CASE("an access log is keyed by target, path or address", "[trace][logs]") {
  const std::string log =
      R"(192.0.2.7 - - [05/Mar/2024:10:00:01 +0000] "GET /a%20b?w=64 HTTP/1.1" 200 5120 "-" "demo/1.0"
2001:db8::5 - - [05/Mar/2024:10:00:02 +0000] "hello" 400 157 "-" "-"
192.0.2.7 - jo [05/Mar/2024:10:00:03 +0000] "POST /\x22q\" HTTP/1.0" 204 -
)";
  const ReadTrace read = read_trace(log);
  CHECK(read.bytes == KeyCounts{{"/a%20b?w=64", 5120}, {"/\"q\"", 0}});
  CHECK(read.totals.writes == 1);
  CHECK(read.totals.seconds == 2);
  CHECK_THAT(read.notes, ContainsSubstring("no target: 1"));
  CHECK(read_trace(log, "access-log:key=path").requests.contains("/a%20b"));
  CHECK(read_trace(log, "access-log:key=address").requests ==
        KeyCounts{{"192.0.2.7", 2}, {"2001:db8::5", 1}});
}

TEST_CASE("the client is found behind what servers put before it", "[trace][logs]") {
  const std::string start =
      GENERATE("shop.example:443 192.0.2.1 - -", "198.51.100.9:80 192.0.2.1 - -",
               "192.0.2.1, 198.51.100.7 - -", "192.0.2.1 - Jo Smith", "192.0.2.1 ident -",
               "Mar  3 10:00:00 web1 nginx[7]: 192.0.2.1 - -", "web-1  | 192.0.2.1 - -");
  const std::string end = " [03/Mar/2026:10:00:00 +0000] \"GET /a HTTP/1.1\" 200 5\n";
  CAPTURE(start);
  CHECK(read_trace(start + end, "access-log:key=address").requests == KeyCounts{{"192.0.2.1", 1}});
  CHECK(read_trace("192.0.2.1 - -" + end + start + end, "access-log:key=address").requests ==
        KeyCounts{{"192.0.2.1", 2}});
}

TEST_CASE("each preset finds the size in its own place", "[trace][logs]") {
  const std::string line = GENERATE(
      R"([2026-03-03T10:00:00.409Z] "GET /a HTTP/1.1" 200 - via_upstream - "-" 3 7 4 4 "-" "curl")",
      R"(o b [06/Feb/2019:00:00:38 +0000] 192.0.2.3 o 3E REST.GET.OBJECT a "GET /a HTTP/1.1" 200 - 7 9)",
      R"(<134>1 2026-03-03T10:00:00Z lb haproxy 7 - - 192.0.2.3:5 [03/Mar/2026:10:00:00.120] f~ b/s 0/0 200 7 - "GET https://h/a HTTP/2.0")",
      R"(2026-03-03T10:00:00.9Z lb 192.0.2.1:2817 10.0.0.1:80 0.1 0.1 0.1 200 200 3 7 "GET http://h:80/a HTTP/1.1")");
  CHECK(read_trace(line).bytes == KeyCounts{{"/a", 7}});
}

TEST_CASE("a format string may come as its program's configuration has it", "[trace][logs]") {
  const auto [format, line] = GENERATE(table<std::string, std::string>({
      {"$time_local $upstream_addr $request_method $uri$is_args$args $bytes_sent",
       "03/Mar/2026:10:00:00 +0000 a:80, b:80 : c:80 PUT /a?b 7"},
      {"$request $body_bytes_sent", "PUT /a?b HTTP/1.1 7"},
      {"${request_method}|$scheme://$host$request_uri|$size", "PUT|https://h/a?b|7"},
      {"$request_method $uri?$args x:y=$size", "PUT /a?b x:y=7"},
      {"log_format main '$remote_addr \"$request\" '\n  '$status\\t$body_bytes_sent';",
       "::1 \"PUT /a?b HTTP/2.0\" 200\t7"},
      {R"(LogFormat "%v %h %t \"%r\" %>s %{Host}i %b" mine)",
       "h ::1 [03/Mar/2026:10:00:00 +0000] \"PUT /a?b HTTP/1.1\" 200 h 7"},
  }));
  CAPTURE(format);
  const ReadTrace read = read_log(line, format);
  CHECK(read.bytes == KeyCounts{{"/a?b", 7}});
  CHECK(read.totals.writes == 1);
}

TEST_CASE("kcat's output is read by the string of its -f", "[trace][logs]") {
  CHECK(read_log("% Reached end of topic t [0] at offset 0\nP-1: a=v=0\nP-2: b c=\nP-1: a=v1\n",
                 "P-%p: %k=%s\\n")
            .requests == KeyCounts{{"a", 2}, {"b c", 1}});
  const ReadTrace read =
      read_log("3\t2\t212\ta\\\n0\t-1\t87\t\n1\t0\t5\t\n", "%p\\t%K\\t%S\\t%k\\n");
  CHECK(read.bytes == KeyCounts{{"a\\", 212}, {"(null 0)", 87}, {"", 5}});
  CHECK_THAT(read.notes, ContainsSubstring("so that they are spread: 1"));
  CHECK(read.totals.writes == 3);
}

TEST_CASE("a Kafka record in JSON is a write", "[trace][logs]") {
  const std::string record = R"({"topic":"t","partition":0,"offset":7,"key":"a","payload":"v"})";
  CHECK(read_trace(record).totals.writes == 1);
  CHECK_FALSE(read_trace(record, "json:op=none").totals.writes);
  CHECK_FALSE(read_trace(R"({"topic":"t","key":"a"})").totals.writes);
}

TEST_CASE("Kafka's null keys make no hot key, on any number of threads", "[trace][logs]") {
  std::string text;
  for (int record = 0; record < 20'000; ++record) {
    text += fmt::format(R"({{"topic":"t","partition":0,"offset":{},"key":{}}})"
                        "\n",
                        record, record % 4 == 0 ? R"("a")" : "null");
  }
  const ReadTrace read = read_trace(text, "auto", {.threads = GENERATE(1U, 3U)});
  CHECK(read.totals.requests == 20'000);
  CHECK(read.requests.at("a") == 5000);
  CHECK(read.requests.size() == 15'001);
}

TEST_CASE("a format that cannot be used is a wrong call", "[trace][logs]") {
  CHECK_THROWS_AS(read_log("a\n", "$host $status"), UsageError);
  CHECK_THROWS_AS(read_log("a\n", "${key"), UsageError);
  CHECK_THROWS_AS(read_log("a\n", "$key", "json"), UsageError);
  CHECK_THROWS_AS(read_log("a\n", "$key", "access-log:key=path"), UsageError);
  CHECK_THROWS_WITH(read_trace("a\n", "access-log:format=ngnix"), ContainsSubstring("'nginx'?"));
  CHECK_THROWS_WITH(read_log("a 1\nb\n", "$key $count"), ContainsSubstring("line 2"));
}

TEST_CASE("the usual fields are found, and others named", "[trace][logs]") {
  const auto [text, format, key] = GENERATE(table<std::string, std::string, std::string>({
      {R"({"request":"PUT /a?b HTTP/1.1","bytes":"7"})", "auto", "/a?b"},
      {R"({"url":"https://h:1?b","method":"PUT","size":7})", "auto", "/?b"},
      {R"({"key":"https://h/a","op":"set","size":7e0})", "auto", "https://h/a"},
      {R"({"path":"/a?b","method":"PUT","size":7})", "json:part=path", "/a"},
      {R"({"a":[{"b":1}],"a.b":{"c":123456789012345678901234},"o":"w","n":7})",
       "json:key=a.b.c:op=o:size=n", "123456789012345678901234"},
      {"{\"uri\":\"/\xFF\xC3\xA9\",\"method\":\"PUT\",\"size\":7}", "auto", "/\xFF\xC3\xA9"},
      {R"(Mar 3 router: at=info method=PUT path="/a \"b" bytes=7)", "auto", "/a \"b"},
      {"id=a%41 o=w n=7", "fields:key=id:op=o:size=n", "a%41"},
  }));
  CAPTURE(text);
  const ReadTrace read = read_trace(text, format);
  CHECK(read.bytes == KeyCounts{{key, 7}});
  CHECK(read.totals.writes == 1);
}

TEST_CASE("damaged and outsized lines are refused by number", "[trace][logs]") {
  std::string nested;
  for (int i = 0; i < 100; ++i) nested = "{\"a\":" + (nested.empty() ? "1" : nested) + "}";
  const auto [text, format, message] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {"{\"key\":1}\n{\"key\":\"a\n", "auto", "line 2: expected one JSON object"},
      {"{\"key\":1}\n{\"key\":2}{\"key\":3}\n", "auto", "line 2: expected one JSON object"},
      {"{\"key\":1}\n", "json:size=n", "no line has a field 'n'"},
      {nested, "auto", "line 1: objects are nested past the limit of 64"},
      {"key=a b=1\nkey=\"a b=1\n", "auto", "line 2: a quote is opened"},
      {"#Fields: date time cs-uri-stem\n2026-03-03 10:00:00\n", "auto", "line 2: expected the 3"},
      {"#Fields: date time\n", "auto", "line 1: #Fields lacks cs-uri-stem"},
      {"*2\r\n$3\r\nGET\r\n$9\r\nab", "auto", "line 5: an argument is not as long"},
      {"*2\r\n$3\r\nGET\r\n$99999999999\r\n", "auto", "line 4: a command is past the limit"},
  }));
  CHECK_THROWS_WITH(read_trace(text, format), ContainsSubstring(message));
}

TEST_CASE("a line of JSON has a limit", "[trace][logs]") {
  CHECK(read_trace(R"({"v":")" + std::string(1 << 20, 'v') + R"(","key":1})").totals.keys == 1);
  CHECK_THROWS_WITH(read_trace(R"({"key":")" + std::string(16 << 20, 'v') + "\"}"),
                    ContainsSubstring("limit of 16"));
}

TEST_CASE("memcached's watch and metadump give the server's own counts", "[trace][logs]") {
  const ReadTrace watch = read_recorded_log("memcached-watch.log");
  CHECK(watch.totals.requests == 4466 + 537 + 1);
  CHECK(watch.totals.writes == 537);
  CHECK(watch.totals.keys == 1824);
  CHECK(watch.requests.at("product:6439") == 596);
  CHECK_THAT(watch.notes, !ContainsSubstring("back in time"));

  const ReadTrace dump = read_recorded_log("memcached-metadump.txt");
  CHECK_FALSE(dump.totals.is_traffic);
  CHECK(dump.totals.keys == 1678);
  CHECK(dump.totals.bytes == 448'822);
  CHECK(dump.stored.contains("user:1926"));
}

TEST_CASE("a write takes only its own look-up out of a watch", "[trace][logs]") {
  const ReadTrace read = read_trace(
      "OK\nts=1.1 gid=1 type=item_get key=a cfd=1\nts=1.2 gid=2 type=item_get key=a cfd=1\n"
      "ts=1.3 gid=3 type=item_get key=a cfd=2\nts=1.4 gid=4 type=item_store key=a cfd=1\n"
      "ts=1.5 gid=5 type=eviction key=c\nts=1.6 gid=6 type=item_get key=b cfd=2\n"
      "ts=1.7 gid=7 type=deleted key=b cmd=delete\n");
  CHECK(read.requests == KeyCounts{{"a", 3}, {"b", 1}});
  CHECK(read.writes == KeyCounts{{"a", 1}, {"b", 1}});
}

TEST_CASE("page views are counts by title", "[trace][logs]") {
  const std::string views = "de Front 40 0\nen Front 9000 0\nen.m \"Pear\"_(song) 30 0\n";
  CHECK(read_trace(views).requests == KeyCounts{{"Front", 9040}, {"\"Pear\"_(song)", 30}});
  CHECK(read_trace(views, "pageviews:key=page").requests.at("de Front") == 40);
  CHECK_FALSE(read_trace(views).totals.has_order);
}

TEST_CASE("commands give their keys and never their values", "[trace][logs]") {
  const ReadTrace read = read_trace("GET a\nSET a SECRET\nmget \"b c\" 'a'\nPING\n");
  CHECK(read.requests == KeyCounts{{"a", 3}, {"b c", 1}});
  CHECK(read.totals.writes == 1);
}

TEST_CASE("any keys read back from each kind of log", "[trace][logs][property]") {
  RandomStream random(1, "any logs");
  const auto encoded = [](std::string_view key, std::string_view plain, const char* code) {
    std::string text;
    for (const unsigned char c : key) {
      const bool is_plain =
          c > '~' ? plain.ends_with('\x80') : c > ' ' && plain.find(c) == plain.npos;
      text += is_plain ? std::string(1, c) : fmt::format(fmt::runtime(code), c);
    }
    return text;
  };
  for (int round = 0; round < 40; ++round) {
    KeyCounts requests;
    KeyCounts bytes;
    std::map<std::string, std::string> logs;
    for (auto rows = 1 + random.below(40); rows > 0; --rows) {
      std::string key = "/";
      for (auto size = random.below(12); size > 0; --size) {
        key += random.below(2) == 0 ? "\"\\,#%=\r\n{"[random.below(9)]
                                    : static_cast<char>('!' + random.below(223));
      }
      const std::uint64_t size = 1 + random.below(5000);
      ++requests[key];
      bytes[key] += size;
      const std::string slashed = encoded(key, "\"\\", "\\x{:02X}");
      logs["nginx"] += fmt::format(
          "::1 - - [03/Mar/2026:10:00:00 +0000] \"GET {} HTTP/1.1\" 200 {} \"-\" \"a\"\n", slashed,
          size);
      logs["haproxy"] += fmt::format(
          "::1:9 [03/Mar/2026:10:00:00.1] f b/s 0/0 200 {} - {{h}} \"GET {} HTTP/1.1\"\n", size,
          encoded(key, "\"#", "#{:02X}"));
      logs["json"] += fmt::format("{{\"size\":{},\"request\":{{\"uri\":\"{}\"}}}}\n", size,
                                  encoded(key, "\"\\\x80", "\\u{:04x}"));
      logs["logfmt"] += fmt::format("key=\"{}\" size={}\n", slashed, size);
      logs["watch"] += fmt::format("ts=1.5 gid=1 type=item_get key={} size={}\n",
                                   encoded(key, "\"%", "%{:02X}"), size);
      logs["resp"] +=
          fmt::format("*3\r\n$3\r\nSET\r\n${0}\r\n{1}\r\n${0}\r\n{1}\r\n", key.size(), key);
      logs["inline"] += fmt::format("SET \"{}\" v\n", slashed);
    }
    for (const auto& [name, text] : logs) {
      CAPTURE(name, text);
      const ReadTrace read = read_trace(text);
      REQUIRE(read.requests == requests);
      if (read.totals.bytes) REQUIRE(read.bytes == bytes);
    }
  }
}

}  // namespace
}  // namespace skewbench::testing
