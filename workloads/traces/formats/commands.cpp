// Redis commands as a server takes them: in RESP, as in an append-only file, or one on each line.
#include <skewbench/core/limits.h>
#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/formats/formats.h>
#include <skewbench/workloads/traces/log_strings.h>
#include <skewbench/workloads/traces/redis/redis_commands.h>
#include <skewbench/workloads/traces/redis/redis_replies.h>
#include <skewbench/workloads/traces/trace_file.h>

#include <algorithm>

namespace skewbench {
namespace {

using CommandWords = std::vector<std::string>;

/// As redis-cli splits a line. Returns false for a quote that is not closed.
bool split_inline_command(std::string_view line, CommandWords& words) {
  words.clear();
  std::string storage;
  for (line = trimmed(line); !line.empty(); line = trimmed(line)) {
    if (line[0] == '"') {
      const auto word = take_log_string(line);
      if (!word) return false;
      words.emplace_back(decode_log_string(*word, storage).value_or(*word));
      continue;
    }
    const bool is_quoted = take_prefix(line, "'");
    const auto ends_word = [=](char c) { return is_quoted ? c == '\'' : c == ' ' || c == '\t'; };
    const std::size_t end = std::ranges::find_if(line, ends_word) - line.begin();
    if (is_quoted && end == line.size()) return false;
    words.emplace_back(line.substr(0, end));
    line.remove_prefix(std::min(words.back().size() + 1, line.size()));
  }
  return true;
}

[[gnu::always_inline]] inline std::optional<std::uint64_t> resp_length(std::string_view line,
                                                                       std::string_view mark) {
  return take_prefix(line, mark) ? try_digits(seldom_trimmed(line)) : std::nullopt;
}

/// Wherever it starts, since `tail` may have cut a command in two.
bool is_resp(const FileStart& start) {
  const auto starts_command = [](std::string_view line, std::string_view next) {
    return resp_length(line, "*") && resp_length(next, "$");
  };
  return std::ranges::adjacent_find(start.lines, starts_command) != start.lines.end();
}

/// HTTP and memcached have a GET too, but with more after the key.
bool recognises_commands(const FileStart& start) {
  refuse_redis_reply(start);
  if (is_resp(start)) return true;
  CommandWords words;
  bool any_key = false;
  for (const std::string& line : start.lines) {
    if (!split_inline_command(line, words) || find_redis_command(words[0]) == nullptr) return false;
    if (lower_case(words[0]) == "get" && words.size() != 2) return false;
    any_key = any_key || words.size() > 1;
  }
  return any_key;
}

/// Reads the arguments that follow `*count`. A value may hold line breaks, so lengths decide.
void read_resp_arguments(TraceFile& file, LineReader& lines, std::uint64_t count,
                         CommandWords& words) {
  words.clear();
  std::size_t held = 0;
  for (std::string_view line; words.size() < count;) {
    const auto size = lines.next(line) ? resp_length(line, "$") : std::nullopt;
    if (!size)
      file.fail("expected $ and the length of an argument; the file is cut short or damaged");
    held += std::min<std::uint64_t>(*size, kMaxLineBytes) + sizeof(std::string);
    if (held > kMaxLineBytes)
      file.fail("a command is past the limit of {} MiB", kMaxLineBytes >> 20);
    std::string& word = words.emplace_back();
    while (word.size() <= *size && lines.next(line)) {
      word += line;
      if (word.size() >= *size) break;
      word += lines.line_break();
    }
    if (word.size() != *size) file.fail("an argument is not as long as the line above it says");
  }
}

void read_command_lines(TraceFile& file, bool in_resp) {
  LineReader& lines = file.lines(/*any_bytes=*/in_resp);
  CommandWords words;
  std::vector<std::string_view> arguments;
  std::vector<std::string_view> found;
  std::uint64_t unknown = 0;
  std::uint64_t keyless = 0;
  bool any_read = false;
  for (std::string_view line; lines.next(line);) {
    if (seldom_trimmed(line).empty() || line[0] == '#') continue;  // As in #TS:1700000000.
    if (in_resp) {
      const auto count = resp_length(line, "*");
      if (count.value_or(0) == 0) file.fail("expected * and the number of a command's arguments");
      read_resp_arguments(file, lines, *count, words);
    } else if (!split_inline_command(line, words)) {
      file.fail("a quote is opened and never closed");
    }
    const RedisCommand* const command = find_redis_command(words[0]);
    unknown += command == nullptr;
    if (command == nullptr) continue;
    arguments.assign(words.begin(), words.end());
    const auto keys = command->find_keys(arguments, found);
    keyless += keys.empty();
    any_read = any_read || (!keys.empty() && !command->writes);
    for (const std::string_view key : keys) file.add({.key = key, .write = command->writes});
  }
  file.tally("commands skipped because they are unknown", unknown);
  file.tally("commands skipped because they name no key or run a script", keyless);
  if (in_resp && !any_read) file.note("no command reads; an append-only file holds only writes");
}

void read_commands(TraceFile& file, const Params& /*params*/) {
  file.recorded.operations = true;
  // Most cuts at a line break would fall inside a command of RESP.
  if (is_resp(file.start())) return read_command_lines(file, /*in_resp=*/true);
  file.read_in_chunks([](TraceFile& chunk) { read_command_lines(chunk, /*in_resp=*/false); });
}

}  // namespace

TraceFormatInfo commands_format() {
  return {.name = "commands",
          .summary = "Redis commands, one a line or in RESP, as in an append-only file",
          .recognises = recognises_commands,
          .read = read_commands};
}

}  // namespace skewbench
