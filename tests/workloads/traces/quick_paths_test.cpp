// Each short cut of the parsers gives what the plain way does, on damaged lines too.
#include <skewbench/core/random.h>
#include <skewbench/core/vectorized.h>
#include <skewbench/workloads/traces/format.h>
#include <skewbench/workloads/traces/records/times.h>
#include <skewbench/workloads/traces/trace_file.h>

#include <fmt/format.h>

#include <charconv>

#include "support/catch.h"
#include "workloads/traces/read_trace.h"

namespace skewbench::testing {
namespace {

std::string with_slips(std::string line, std::string_view bytes, RandomStream& random) {
  for (auto slips = random.below(3); slips > 0; --slips) {
    line.replace(random.below(line.size()), random.below(2), random.below(2),
                 bytes[random.below(bytes.size())]);
  }
  return line;
}

TEST_CASE("digits are read as the library reads them", "[trace][quick][property]") {
  RandomStream random(1, "digits");
  for (int round = 0; round < 5000; ++round) {
    const std::string whole =
        round % 10 == 0 ? "18446744073709551615" : fmt::format("{:022}", mix(round));
    const std::string text =
        with_slips(whole, "0569/: \xB0\xFA", random).substr(random.below(2) * random.below(19));
    std::uint64_t value = 0;
    const auto [stop, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool is_number = failure == std::errc() && stop == text.data() + text.size();
    CAPTURE(text);
    REQUIRE((try_digits(text) == (is_number ? std::optional(value) : std::nullopt)));
  }
}

TEST_CASE("a time does not depend on the one that was read before it", "[trace][quick][property]") {
  const std::string time = GENERATE("2024-03-05T10:07:01.250Z", "05/Mar/2024:10:07:01 +0130");
  RandomStream random(1, time);
  TimeReader reader(1);
  for (int round = 0; round < 2000; ++round) {
    const std::string text = with_slips(time, "019:. -Z", random);
    CAPTURE(text);
    REQUIRE(reader.read(text) == TimeReader(1).read(text));
  }
}

/// All that comes of reading `text`.
std::string outcome_of(const std::string& text, const Chosen<TraceFormatInfo>& format) {
  std::string rows;
  try {
    TextSource source(text);
    RequestBatch batch(50);
    TraceFile file(source, batch, [&] {
      for (std::size_t i = 0; i < batch.size; ++i) {
        const TraceRow row = batch.row(i);
        rows += fmt::format("{} {} {} {} {} {} {}\n", row.key, row.count, row.size, row.bytes,
                            row.write, row.time, row.client);
      }
    });
    file.wants_clients = true;
    format->read(file, format.params);
    file.flush();
    const FileFindings found = file.findings();
    for (const auto& [note, count] : found.notes) rows += fmt::format("{}: {}\n", note, count);
    return rows + fmt::format("{} {} {}", found.sums.requests, found.sums.writes, found.sums.bytes);
  } catch (const InputError& error) {
    return error.what();
  }
}

// A byte order mark, which the reader drops, makes a line odd.
TEST_CASE("lines mean the same in a block as one by one", "[trace][quick][property]") {
  const auto [spec, log_format, header,
              sound] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"access-log:format=nginx", "", "",
       R"(192.0.2.7 - al [05/Mar/2024:10:00:01 +0000] "GET /a?b HTTP/1.1" 200 51 "-" "x")"},
      {"access-log:format=nginx:key=path", "", "",
       R"(::1 - - [05/Mar/2024:10:00:01 +0000] "DELETE /0123456789/0123456789/0123456789/0123456789/0123456789/\x22?b HTTP/2.0" 304 -)"},
      {"access-log:format=haproxy", "", "",
       R"(192.0.2.7:5 [05/Mar/2024:10:00:01.5] in b/s 1/0 200 27 - ---- "GET /a#22 HTTP/1.1")"},
      {"access-log:format=squid", "", "",
       "1700000000.101     12 192.0.2.7 TCP_MISS/200 51 GET http://a/b - DIRECT/a b"},
      {"auto", "%T\t%K\t%k", "", "1700000000101\t5\ta b,c"},
      {"auto", "[$remote_addr|$op|$uri $args|$size", "", "[192.0.2.7|GET|/a b=1|5"},
      {"csv", "", "key,size,op", "user:1,859,get"},
      {"csv", "", "time,note,op,bytes,count,client,key", R"(1700000000,"a""b",set,70,3,,"k,1")"},
      {"csv:separator=space", "", "count size key", "12345678 123456789 1.2E+1"},
      {"csv", "", "key", "NULL1"},
      {"monitor", "", "", R"(1700000000.000010 [0 192.0.2.10:5] "GET" "user:1")"},
      {"monitor", "", "", R"(1700000000.000010 [12 [::1]:5] "set" "k" "a\"b\\" "")"},
  }));
  const VectorLevel before = vector_level();
  const auto format = choose_trace_format(
      builtin_trace_formats(), spec, log_format.empty() ? std::nullopt : std::optional(log_format));
  RandomStream random(1, sound);
  int sound_files = 0;
  for (int round = 0; round < 200; ++round) {
    const std::string line_break = std::array{"\n", "\r\n", "\r"}[random.below(3)];
    std::string plain = header.empty() ? "" : header + line_break;
    std::string marked = plain;
    const std::uint64_t lines = round % 20 == 0 ? 300 : 8;
    for (std::uint64_t i = 0; i < lines; ++i) {
      const bool may_slip = i > 2 && random.below(lines) < 2;
      const std::string line = may_slip ? with_slips(sound, " \t\",:\\#-1x[]/|", random) : sound;
      plain += line + line_break;
      marked += "\xEF\xBB\xBF" + line + line_break;
    }
    limit_vector_level(std::min(before, static_cast<VectorLevel>(random.below(3))));
    const std::string in_blocks = outcome_of(plain, format);
    limit_vector_level(before);
    CAPTURE(plain);
    REQUIRE(in_blocks == outcome_of(marked, format));
    sound_files += !in_blocks.starts_with("line ");
  }
  CHECK(sound_files > 200 / 4);
}

TEST_CASE("a line of JSON means the same after lines of its shape as after others",
          "[trace][quick][property]") {
  const std::string sound =
      GENERATE(R"({"a":[1,"b",null],"r":{"key":"k\u00e9\"","n":true},"size":12})",
               R"({ "r.key" : -7.5 , "size" : "3", "r.key":"é" })");
  const auto outcome = [](const std::string& text) {
    try {
      const ReadTrace read = read_trace(text, "json:key=r.key:size=size");
      std::string keys;
      for (const auto& [key, bytes] : read.bytes) keys += fmt::format("{}={} ", key, bytes);
      return keys;
    } catch (const InputError& error) {
      const std::string message = error.what();
      return message.substr(message.find("line "));
    }
  };
  const std::string other = "{\"size\":1,\"r.key\":\"z\"}\n";
  // The same requests, but with a space that makes them of another shape.
  const std::string teacher = sound + "\n";
  const std::string stranger = "{\t" + sound.substr(1) + "\n";
  RandomStream random(1, sound);
  for (int round = 0; round < 400; ++round) {
    const std::string line = with_slips(sound,
                                        "\"\\{}[]:, \x01\xFF"
                                        "1etx-",
                                        random);
    CAPTURE(line);
    REQUIRE(outcome(other + teacher + line) == outcome(other + stranger + line));
  }
}

}  // namespace
}  // namespace skewbench::testing
