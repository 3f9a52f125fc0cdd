// A capture of MONITOR, with whatever the client and the shell printed around it.
// Arguments may be private, and a pasted prompt may hold a password, so no message here quotes any
// part of a line but a command's name.
#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/formats/formats.h>
#include <skewbench/workloads/traces/log_strings.h>
#include <skewbench/workloads/traces/redis/monitor_columns.h>
#include <skewbench/workloads/traces/redis/monitor_line.h>
#include <skewbench/workloads/traces/redis/redis_commands.h>
#include <skewbench/workloads/traces/row_columns.h>
#include <skewbench/workloads/traces/trace_file.h>

#include <algorithm>
#include <array>
#include <map>

namespace skewbench {
namespace {

/// More lines in a row than a prompt, a warning and an error take.
constexpr std::uint64_t kMostLinesAroundCapture = 20;

/// A line as the server sent it: without the + that nc shows, the ^C that a terminal echoes, or
/// the quotes of --csv and --json.
std::string_view bare_monitor_line(std::string_view line, std::string& storage) {
  line = trimmed(line);
  take_prefix(line, "^C");
  if (line.ends_with("^C")) line.remove_suffix(2);
  take_prefix(line, "+");
  std::string_view rest = line;
  const auto inside = take_log_string(rest);
  return inside && rest.empty() ? decode_log_string(*inside, storage).value_or(line) : line;
}

/// What to do about a line in which the client says that it could not capture.
std::optional<std::string_view> monitor_refusal(std::string_view line) {
  constexpr std::string_view kLogIn =
      "the server wanted a password for MONITOR, or another one; capture again with the right one "
      "in REDISCLI_AUTH";
  constexpr auto kRefusals = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"NOAUTH ", kLogIn},
      {"WRONGPASS ", kLogIn},
      {"NOPERM ",
       "the server did not let this user run MONITOR; grant +monitor, and capture again"},
      {"DENIED ",
       "the server is in protected mode, and refused the client; capture on its own host"},
      {"ERR unknown command", "the server has no MONITOR command; it may be renamed or disabled"},
      {"Could not connect to ", "the client could not connect to the server; capture again"},
  });
  for (const std::string_view prefix : {"AUTH failed: ", "(error) ", "-", "ERROR,\"", "error:\""})
    take_prefix(line, prefix);
  for (const auto& [start, advice] : kRefusals) {
    if (line.starts_with(start)) return advice;
  }
  return std::nullopt;
}

/// Whether a line that is no command may be a piece of one, as when a terminal has wrapped it.
bool is_piece_of_command(std::string_view line) {
  if (line.find("\" \"") != std::string_view::npos || line.find("] \"") != std::string_view::npos ||
      line.find('\0') != std::string_view::npos || std::ranges::count(line, '"') % 2 == 1) {
    return true;
  }
  if (take_digits(line).empty()) return line.starts_with('"');
  if (take_prefix(line, ".")) take_digits(line);
  return line.empty() || line.starts_with(" [");
}

/// One command is enough, even behind a prefix: read in any other way, the log's values would be
/// shown as keys.
bool recognises_monitor(const FileStart& start) {
  std::string storage;
  MonitorLine parsed;
  const auto has_command = [&](std::string_view line) {
    line = bare_monitor_line(line, storage);
    const auto bracket = line.find(" [");
    if (bracket == std::string_view::npos) return false;
    line.remove_prefix(line.substr(0, bracket).find_last_not_of("0123456789.") + 1);
    return parsed.parse(line) != MonitorLine::Syntax::kNoStamp;
  };
  if (start.any_line(has_command)) return true;

  // The capture of an idle server, or one that failed.
  if (start.lines.size() > kMostLinesAroundCapture) return false;
  const auto is_greeting = [&](std::string_view line) {
    return bare_monitor_line(line, storage) == "OK";
  };
  const auto is_from_client = [](std::string_view line) {
    return lower_case(trimmed(line)).ends_with(" monitor") ||
           line.starts_with("Warning: Using a password") ||
           line.starts_with("Error: Server closed") || line == "^C";
  };
  return start.any_line([](std::string_view line) { return monitor_refusal(line).has_value(); }) ||
         (start.any_line(is_greeting) &&
          (start.lines.size() == 1 || start.any_line(is_from_client)));
}

class MonitorLog {
 public:
  explicit MonitorLog(TraceFile& file) : file_(file), capture_(file.capture.emplace()) {}

  void read() {
    LineReader& lines = file_.lines();
    LineMarks quotes(lines, ByteMarks::of("\""));
    LineBlock block;
    MonitorColumns columns;
    ForEachLine<std::uint64_t> writes{};
    ForEachLine<ClientHash> clients{};
    const auto add_usual = [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) {
        count_command(columns.times[i], columns.databases[i]);
        writes[i] = columns.commands[i]->writes;
        clients[i] = follow_client(columns.clients[i], columns.names[i], writes[i] != 0);
      }
      const std::size_t size = last - first;
      file_.add(RowColumns{.key_starts = {&columns.keys.starts[first], size},
                           .key_stops = {&columns.keys.stops[first], size},
                           .writes = {&writes[first], size},
                           .times = {&columns.times[first], size},
                           .clients = {&clients[first], file_.wants_clients ? size : 0}});
    };
    const auto add_odd = [&](std::string_view line) {
      if (line_.parse(line, quotes.current()) == MonitorLine::Syntax::kCommand ||
          parse_odd_line(line, lines.number())) {
        add_command();
      }
    };
    block.read(file_, [&] { columns.cut(block); }, add_usual, add_odd);
  }

  /// As a state of TraceFile::read_in_chunks().
  MonitorLog fork(TraceFile& chunk) const {
    MonitorLog later(chunk);
    later.capture_.may_be_replica = capture_.may_be_replica;
    later.database_ = database_;
    later.writer_ = writer_;
    for (const auto& [name, count] : unknown_) later.unknown_[name] = 0;
    return later;
  }

  /// Only plain commands, and none that is the first of its kind.
  bool admits(const MonitorLog& later) const {
    const auto is_named = [&](const auto& command) { return unknown_.contains(command.first); };
    return strays_ == 0 && later.skipped_ == 0 && !later.greeted_ && !later.found_writer_ &&
           later.writer_ == writer_ && std::ranges::all_of(later.unknown_, is_named) &&
           capture_.admits(later.capture_);
  }

  void join(const MonitorLog& later) {
    capture_.join(later.capture_);
    several_databases_ |= later.several_databases_;
    keyless_ += later.keyless_;
    for (const auto& [name, count] : later.unknown_) unknown_[name] += count;
  }

  void finish() {
    if (capture_.commands == 0 && refusal_) throw InputError("this capture failed: {}", *refusal_);
    if (capture_.commands == 0 && !greeted_ && strays_ > 0) refuse_stray();

    file_.tally("lines skipped before or after the capture, such as a prompt or an error",
                skipped_);
    file_.tally("commands that name no key, such as PING, or EVAL, whose own commands are counted",
                keyless_);
    for (const auto& [name, count] : unknown_) {
      file_.tally(fmt::format("commands skipped because the keys of {} are unknown", name), count);
    }
    if (several_databases_) file_.note("keys of the same name in different databases count as one");
  }

 private:
  /// Returns whether the line is a command after all. Other text may stand before and after a
  /// capture, and so also between two that were joined, but not among the commands of one.
  bool parse_odd_line(std::string_view line, std::uint64_t number) {
    line = bare_monitor_line(line, unquoted_);
    const MonitorLine::Syntax syntax = line_.parse(line);
    if (syntax == MonitorLine::Syntax::kCommand) return true;
    if (syntax == MonitorLine::Syntax::kBadQuotes) {
      file_.fail(
          "an argument is cut short or badly quoted; if the recording was stopped mid-line, "
          "delete that line");
    }
    if (line == "OK") {
      greeted_ = true;
      strays_ = 0;
    } else if (!line.empty()) {
      ++skipped_;
      const auto refusal = monitor_refusal(line);
      if (refusal) refusal_ = refusal;
      const bool piece = !refusal && is_piece_of_command(line);
      if (strays_++ == 0 || piece) first_stray_ = number;
      if (piece || strays_ > kMostLinesAroundCapture) refuse_stray();
    }
    return false;
  }

  [[noreturn]] void refuse_stray() const {
    fail_at_line(first_stray_, "expected a MONITOR line: time [db client] \"command\" ...");
  }

  [[gnu::always_inline]] void count_command(std::int64_t time, std::uint64_t database) {
    if (strays_ > 0) [[unlikely]] {
      if (capture_.commands > 0) refuse_stray();
      strays_ = 0;
    }
    capture_.add_command(time);
    if (database != database_) [[unlikely]] {
      several_databases_ = database_.has_value();
      if (!database_) database_ = database;
    }
  }

  void add_command() {
    count_command(line_.time, line_.database);
    const RedisCommand* const command = find_redis_command(line_.arguments[0]);
    if (command == nullptr) return count_unknown(line_.arguments[0]);
    const std::span<const std::string_view> keys = command->find_keys(line_.arguments, keys_);
    if (keys.empty()) {
      ++keyless_;
      return;
    }
    const ClientHash client = follow_client(line_.client, line_.arguments[0], command->writes);
    for (std::string_view key : keys) {
      if (key.find('\\') != std::string_view::npos) {
        const auto plain = decode_log_string(key, storage_);
        if (!plain) file_.fail("a key has a backslash escape that MONITOR does not write");
        key = *plain;
      }
      file_.add({.key = key, .write = command->writes, .time = line_.time, .client = client});
    }
  }

  /// For a command with keys. Returns what its rows say of the client.
  [[gnu::always_inline]] ClientHash follow_client(std::string_view client, std::string_view command,
                                                  bool writes) {
    if (capture_.may_be_replica || (writer_.empty() && writes))
      follow_writer(client, command, writes);
    // Without the port, since connections come and go.
    return file_.wants_clients ? client_hash(client.substr(0, client.rfind(':'))) : kNoClient;
  }

  void follow_writer(std::string_view client, std::string_view command, bool writes) {
    if (writer_.empty()) {
      writer_ = client;
      found_writer_ = true;
      capture_.may_be_replica = writer_ != " lua";
    }
    // A master passes on PFCOUNT, which updates a cache in the value.
    if ((client == writer_) != writes && lower_case(command) != "pfcount") {
      capture_.may_be_replica = false;
    }
  }

  void count_unknown(std::string_view name) {
    constexpr std::size_t kMostNamed = 8;
    constexpr std::size_t kLongestName = 32;
    const std::string label = in_quotes(lower_case(name.substr(0, kLongestName)));
    ++unknown_[unknown_.size() < kMostNamed || unknown_.contains(label) ? label : "others"];
  }

  TraceFile& file_;
  Capture& capture_;
  MonitorLine line_;
  std::vector<std::string_view> keys_;
  std::string unquoted_;
  std::string storage_;
  std::optional<std::uint64_t> database_;  // Of the first command.
  std::string writer_;                     // The client of the first write.
  bool found_writer_ = false;              // Here, and not before fork().
  bool several_databases_ = false;
  std::uint64_t keyless_ = 0;
  std::map<std::string, std::uint64_t> unknown_;

  bool greeted_ = false;
  std::optional<std::string_view> refusal_;
  std::uint64_t skipped_ = 0;
  std::uint64_t strays_ = 0;  // Lines of other text since the latest command or OK.
  std::uint64_t first_stray_ = 0;
};

void read_monitor(TraceFile& file, const Params& /*params*/) {
  file.recorded = {.operations = true, .times = true};
  MonitorLog log(file);
  file.read_in_chunks([](TraceFile& /*chunk*/, MonitorLog& part) { part.read(); }, log);
  log.finish();
}

}  // namespace

TraceFormatInfo monitor_format() {
  return {.name = "monitor",
          .summary = "the output of MONITOR in Redis or Valkey; each key of a command is a request",
          .recognises = recognises_monitor,
          .read = read_monitor};
}

}  // namespace skewbench
