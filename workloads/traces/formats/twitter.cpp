// Twitter's cache traces (Yang et al., OSDI 2020), which have no header:
// time,key,key size,value size,client,operation,TTL
#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/formats/formats.h>
#include <skewbench/workloads/traces/records/operations.h>
#include <skewbench/workloads/traces/records/times.h>

#include <array>

namespace skewbench {
namespace {

struct TwitterLine {
  std::uint32_t seconds;
  std::string_view key;
  std::uint64_t value_size;
  std::string_view client;
  std::string_view operation;
};

[[gnu::always_inline]] inline std::string_view twitter_field(const char* comma, const char* stop) {
  return seldom_trimmed({comma + 1, stop});
}

/// Nothing is quoted and a key may hold commas, so the key is what the other fields leave.
[[gnu::always_inline]] inline std::optional<TwitterLine> parse_twitter_line(
    std::string_view line, const ByteMarks& commas) {
  line = seldom_trimmed(line);
  const char* const end = line.data() + line.size();
  ByteMarks::Cursor cursor(commas, line);
  const char* first = nullptr;
  if (!cursor.next(first)) return std::nullopt;
  std::array<const char*, 6> stops{nullptr, nullptr, nullptr,
                                   nullptr, nullptr, end};  // Of the last fields.
  for (const char* comma = nullptr; cursor.next(comma);)
    stops = {stops[1], stops[2], stops[3], stops[4], comma, end};
  if (stops[0] == nullptr) return std::nullopt;
  const auto& [key, key_size, value_size, client, operation, ttl] = stops;
  const auto seconds = try_digits(line.substr(0, first - line.data()));
  const auto size = try_digits(twitter_field(key_size, value_size));
  if (!seconds || *seconds > UINT32_MAX || !size || !is_digits(twitter_field(key, key_size)) ||
      !is_digits(twitter_field(operation, ttl)))
    return std::nullopt;
  return TwitterLine{static_cast<std::uint32_t>(*seconds), twitter_field(first, key), *size,
                     twitter_field(value_size, client), twitter_field(client, operation)};
}

/// A table with a header, or with quotes, is left to `csv`.
bool recognises_twitter(const FileStart& start) {
  ByteMarks commas = ByteMarks::of(",");
  const auto is_twitter = [&](std::string_view line) {
    commas.mark(line);
    const auto parsed = parse_twitter_line(line, commas);
    return parsed && !parsed->key.starts_with('"') && !is_digits(parsed->operation) &&
           operation_writes(parsed->operation).has_value();
  };
  return !start.lines.empty() && is_twitter(start.lines.front()) && start.most_lines(is_twitter);
}

void read_twitter(TraceFile& file, const Params& /*params*/) {
  file.recorded = {.sizes = true, .operations = true, .times = true};
  const auto read = [](TraceFile& chunk, Operations& operations) {
    LineReader& lines = chunk.lines();
    LineMarks commas(lines, ByteMarks::of(","));
    for (std::string_view line; lines.next(line);) {
      const auto parsed = parse_twitter_line(line, commas.current());
      if (!parsed && line.find_first_not_of(", \t") == std::string_view::npos) continue;
      if (!parsed) chunk.fail("expected seconds,key,key size,value size,client,operation,TTL");
      chunk.add({.key = parsed->key,
                 .size = parsed->value_size,
                 .write = operations.writes(parsed->operation),
                 .time = parsed->seconds * kNanosPerSecond,
                 .client = chunk.wants_clients ? client_hash(parsed->client) : kNoClient});
    }
  };
  Operations operations;
  file.read_in_chunks(read, operations);
  operations.note_unknown(file);
}

}  // namespace

TraceFormatInfo twitter_format() {
  return {.name = "twitter",
          .summary = "Twitter's cache traces: seven fields and no header",
          .recognises = recognises_twitter,
          .read = read_twitter};
}

}  // namespace skewbench
