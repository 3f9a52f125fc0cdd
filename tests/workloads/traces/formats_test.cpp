#include <skewbench/core/limits.h>
#include <skewbench/core/random.h>

#include "support/catch.h"
#include "support/files.h"
#include "workloads/traces/read_trace.h"

namespace skewbench::testing {
namespace {

std::string oracle_record(std::uint64_t id, std::uint32_t size) {
  std::string record("\x01\x02\x00\x00", 4);
  for (int byte = 0; byte < 8; ++byte) record += static_cast<char>(id >> (8 * byte));
  for (int byte = 0; byte < 4; ++byte) record += static_cast<char>(size >> (8 * byte));
  return record + std::string(8, '\xff');
}

TEST_CASE("a list of keys reads the same however it was saved", "[trace]") {
  const std::string text = GENERATE("a\n007\n7\na\n", "a\r\n007\r\n7\r\na", "a\r007\r7\ra\r",
                                    "\xEF\xBB\xBF"
                                    "a\n007\n7\na",
                                    "\n a\t\n\n007 \n  \n7\na\n\n");
  const ReadTrace read = read_trace(text);
  CHECK(read.requests == KeyCounts{{"a", 2}, {"007", 1}, {"7", 1}});
  CHECK(read.totals.keys == 3);
  CHECK(read.totals.requests == 4);
  CHECK(read.totals.has_order);
  CHECK_FALSE(read.totals.writes);
  CHECK_FALSE(read.totals.bytes);
}

TEST_CASE("trimming and skipping are reported, and trimming can be turned off", "[trace]") {
  CHECK(read_trace("a\nb\n").notes.empty());
  CHECK_THAT(read_trace("a\n\n\na \n").notes, ContainsSubstring("blank lines skipped: 2") &&
                                                  ContainsSubstring("trim=false would keep: 1"));
  CHECK(read_trace("a\n a\r\n \n", "lines:trim=false").requests ==
        KeyCounts{{"a", 1}, {" a", 1}, {" ", 1}});
  CHECK_THAT(read_trace("id\n1\n2\n").notes, ContainsSubstring("looks like a header"));
}

TEST_CASE("ordinary keys need no format", "[trace]") {
  const std::string pattern =
      GENERATE("user:{}", "{}", "-{}", "key|{}", "key|v{}", "tenant|7|{}", "/img/a.png?w={}&h=2",
               "{}.5", "https://example.com/a/{}", "{{tag}}:{}", "{{{}}}", "caf\xc3\xa9{}",
               "key={}", "[{}]", "10.0.0.{}", "PAR1{}", "*{}", "${}");
  std::string text;
  KeyCounts written;
  for (int i = 0; i < 20; ++i) {
    const std::string key = i == 7   ? "Smith, John"
                            : i == 9 ? "key"
                                     : fmt::format(fmt::runtime(pattern), i);
    text += key + '\n';
    ++written[key];
  }
  CAPTURE(pattern);
  CHECK(read_trace(text).requests == written);
}

TEST_CASE("uniq -c output keeps every byte of its keys, and adds repeats", "[trace]") {
  const ReadTrace read = read_trace("12000000 front page\n   1204  a \n      3 \n      2  a \n");
  CHECK(read.requests == KeyCounts{{"front page", 12'000'000}, {" a ", 1206}, {"", 3}});
  CHECK_FALSE(read.totals.has_order);
  CHECK_THAT(read.notes, ContainsSubstring("--trace-format counted") &&
                             ContainsSubstring("which were kept: 2"));
}

TEST_CASE("Twitter's traces give sizes and operations, and keys may hold commas", "[trace]") {
  const ReadTrace read = read_trace("0,a,1,10,1,get,0\n0,b,c,3,20,2,add,60\n1,a,1,0,1,gets,0");
  CHECK(read.requests == KeyCounts{{"a", 2}, {"b,c", 1}});
  CHECK(read.bytes == KeyCounts{{"a", 10}, {"b,c", 20}});
  CHECK(read.totals.writes == 1);
}

TEST_CASE("a row of Meta's traces stands for op_count requests, in order", "[trace]") {
  const ReadTrace read =
      read_trace("key,op,size,op_count,key_size\n17,GET,310,4,44\n9,SET,5,2,44\n");
  CHECK(read.requests == KeyCounts{{"17", 4}, {"9", 2}});
  CHECK(read.totals.bytes == 1250);
  CHECK(read.totals.writes == 2);
  CHECK(read.totals.has_order);
}

TEST_CASE("binary records give their ids in decimal", "[trace]") {
  const ReadTrace read = read_trace(oracle_record(~0ULL, 4'000'000'000) + oracle_record(7, 1) +
                                    oracle_record(~0ULL, 4'000'000'000));
  CHECK(read.requests == KeyCounts{{"18446744073709551615", 2}, {"7", 1}});
  CHECK(read.totals.bytes == 8'000'000'001);
}

TEST_CASE("damaged or empty input names its file and place", "[trace]") {
  const auto [text, format, message] = GENERATE(table<std::string, std::string, std::string>({
      {"", "auto", "trace: the file is empty"},
      {"\n \n", "auto", "trace: no requests"},
      {"OK\n", "auto", "trace: no requests"},
      {"key,count\n", "auto", "trace: no requests"},
      {"key,count\na,0\n", "auto", "trace: no requests"},
      {"      5 a\n      2 b\nc\n", "auto", "trace: line 3: expected a count"},
      {"      5 a\n      2 b\n      7 total\n", "auto", "line 3: the row for 'total' is the sum"},
      {"18446744073709551615 a\n1 b\n", "counted", "line 2: the requests or their bytes add up"},
      {"key,count,size\na,1e10,1e10\n", "auto", "line 2: the requests or their bytes add up"},
      {"0,a,1,10,1,get,0\n0,a,1,10", "twitter", "line 2: expected seconds,key"},
      {"0,a,1,10,1,get,0\n4294967296,a,1,10,1,get,0", "twitter", "line 2: expected seconds,key"},
      {"hello\n", "access-log", "line 1: expected a request"},
      {oracle_record(1, 1) + oracle_record(2, 1).substr(0, 12), "auto", "record 2 stops after 12"},
      {std::string(48, 'x'), "oracle-general", "record 1: this is not oracleGeneral"},
      {"a\n" + std::string(kMaxKeyBytes + 1, 'x'), "auto", "line 2: a key of 1,048,577 bytes"},
  }));
  CAPTURE(message);
  CHECK_THROWS_AS(read_trace(text, format), RunError);
  CHECK_THROWS_WITH(read_trace(text, format), ContainsSubstring(message));
}

TEST_CASE("any keys read back from each format that can hold them", "[trace][property]") {
  RandomStream random(1, "any keys");
  for (int round = 0; round < 40; ++round) {
    KeyCounts written;
    std::string table = "key_escaped,count\n";
    std::string monitor;
    for (auto rows = 1 + random.below(60); rows > 0; --rows) {
      std::string key(random.below(3) * random.below(40), '\0');
      for (char& c : key)
        c = random.below(2) == 0 ? "\"\\, \n=x0"[random.below(8)] : static_cast<char>(random());
      const std::uint64_t count = 1 + random.below(3);
      written[key] += count;

      table += '"';
      for (const char c : escaped(key)) table.append(c == '"' ? 2 : 1, c);
      table += fmt::format("\",{}\n", count);
      std::string quoted;
      for (const unsigned char c : key) {
        if (c == '"' || c == '\\') quoted += '\\';
        quoted += c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", c);
      }
      for (std::uint64_t i = 0; i < count; ++i) {
        monitor += fmt::format("1.5 [0 [::1]:7] \"SET\" \"{0}\" \"{0}\"\n", quoted);
      }
    }
    REQUIRE(read_trace(table).requests == written);
    REQUIRE(read_trace(monitor).requests == written);
  }
}

}  // namespace
}  // namespace skewbench::testing
