// Logs whose lines follow a format string, or a list of fields that the log itself gives.
#include <skewbench/workloads/traces/formats/formats.h>
#include <skewbench/workloads/traces/logs/log_formats.h>
#include <skewbench/workloads/traces/logs/w3c_log.h>
#include <skewbench/workloads/traces/records/block_rows.h>

#include <algorithm>

namespace skewbench {
namespace {

constexpr ChoiceParam kAccessLogKey{
    .name = "key",
    .choices = "target|path|address|url",
    .help = "what is hashed: path and query, the path, the client, or the URL as it was logged"};
constexpr TextParam kAccessLogFormat{
    .name = "format",
    .fallback = "auto",
    .help = "nginx, apache, vhost, haproxy, envoy, istio, squid, varnish, alb, elb, s3 or w3c"};

struct LayoutFit {
  const LogLayout* layout = nullptr;
  std::size_t lines = 0;
};

/// The first layout that fits nearly as many lines as any, so that a loose one does not win by a
/// few odd lines.
LayoutFit best_layout(const FileStart& start, const std::vector<LogLayout>& layouts) {
  Record record;
  std::string storage;
  const auto best_on_every = [&](std::size_t step) {
    LayoutFit best{&layouts.back()};
    for (const LogLayout& layout : layouts) {
      if (2 * best.lines >= start.lines.size()) break;
      std::size_t lines = 0;
      for (std::size_t i = 0; i < start.lines.size(); i += step) {
        const std::string_view line = start.lines[i];
        const bool fits = layout.pattern.match(
            layout.pattern.has_plain_key() ? line : trimmed(line), record, storage);
        lines += fits ? std::min(step, start.lines.size() - i) : 0;
      }
      if (lines > 2 * best.lines) best = {&layout, lines};
    }
    return best;
  };
  // A few lines settle it if all agree, which matters where a trace is thousands of small files.
  constexpr std::size_t kFewLines = 24;
  const LayoutFit rough = best_on_every(start.lines.size() / kFewLines + 1);
  return rough.lines == start.lines.size() ? rough : best_on_every(1);
}

bool recognises_access_log(const FileStart& start) {
  if (is_w3c_log(start)) return true;
  const auto has_spaces = [](std::string_view line) { return line.find(' ') != line.npos; };
  if (!start.any_line(has_spaces)) return false;
  const auto [layout, lines] = best_layout(start, preset_log_layouts());
  return lines > 0 && (layout->has_messages || 3 * lines >= start.lines.size());
}

/// Logs of several servers or formats may have been joined.
std::optional<Record> match_any(const std::vector<LogLayout>& layouts, std::string_view line,
                                std::string& storage) {
  for (const LogLayout& layout : layouts) {
    if (Record record; layout.pattern.match(line, record, storage)) return record;
  }
  return std::nullopt;
}

bool is_kcat_message(std::string_view line) {
  return line.starts_with("% Reached ") || line.starts_with("% Auto-");
}

/// The part that was asked for, or else the one that the proxy hashes.
KeyPart http_key_part(TraceFile& file, const Params& params) {
  if (params.given(kAccessLogKey.name) || file.scope == nullptr || !file.scope->hashes_address)
    return key_part_named(params[kAccessLogKey]);
  file.note("the pool hashes the client's address, so that is the key");
  return KeyPart::kAddress;
}

void read_log_lines(TraceFile& file, const std::vector<LogLayout>& layouts, const Params& params,
                    bool is_guess) {
  file.lines();
  const LogLayout& layout = *best_layout(file.start(), layouts).layout;
  const LogPattern& pattern = layout.pattern;
  const bool is_plain = pattern.has_plain_key();
  const KeyPart part =
      is_plain ? key_part_named(params[kAccessLogKey]) : http_key_part(file, params);
  if (is_plain && part != KeyPart::kTarget) {
    throw UsageError("access-log:key= chooses a part of an HTTP request, and the format has $key");
  }
  if (part == KeyPart::kAddress && !pattern.has(&Record::address)) {
    throw InputError(
        "found no client's address; show where it is with --log-format '$remote_addr ...'");
  }
  RecordRows all_rows(file, {.part = is_plain ? KeyPart::kWhole : part,
                             .has_op = pattern.has(&Record::request) || pattern.has(&Record::op),
                             .are_writes = layout.is_kcat,
                             .has_count = pattern.has(&Record::count),
                             .has_size = pattern.has(&Record::size),
                             .has_time = pattern.has(&Record::time),
                             .has_client = pattern.has(&Record::address),
                             .has_null_keys = is_plain});
  if (is_guess) file.note(fmt::format("the lines fit access-log:format={}", layout.name));
  std::span<const std::string> other_pools;
  if (file.scope != nullptr && pattern.has(&Record::pool)) other_pools = file.scope->other_pools;
  const auto is_other_pool = [other_pools](std::string_view pool) {
    return std::ranges::find(other_pools, pool.substr(0, pool.find('/'))) != other_pools.end();
  };
  const auto read = [&](TraceFile& chunk, RecordRows& rows) {
    LineBlock block;
    BlockRows block_rows(rows, block);
    const auto cut = [&] {
      block.load_ends(block.lines, 1);
      const auto is_bare = [&block](std::size_t i) -> bool {
        const std::int64_t first = byte_at(block.lines.heads[i], 0);
        return (first > ' ') & (first != '%') & (byte_at(block.words[i], 0) > ' ');
      };
      block.mend_unless(is_bare, [&](std::size_t i) {
        const std::string_view line = block.lines[i];
        if (!is_plain || is_kcat_message(line) || trimmed(line).empty()) block.mark_odd(i);
      });
      pattern.cut(block);
      if (!other_pools.empty()) {
        block.for_each([&, pools = block.find(&Record::pool)](std::size_t i) {
          if (is_other_pool((*pools)[i])) block.mark_odd(i);
        });
      }
      block_rows.prepare();
    };
    Record record;
    std::string storage;
    std::uint64_t messages = 0;
    std::uint64_t elsewhere = 0;
    const auto add = [&](const Record& found) {
      if (is_other_pool(found.pool)) {
        ++elsewhere;
      } else {
        rows.add(found);
      }
    };
    const auto add_odd = [&](std::string_view line) {
      if (trimmed(line).empty()) return;
      if (!is_plain) line = trimmed(line);
      const bool is_message = is_plain && is_kcat_message(line);
      if (!is_message && pattern.match(line, record, storage)) {
        add(record);
      } else if (const auto odd = is_message ? std::nullopt : match_any(layouts, line, storage)) {
        add(*odd);
      } else if (is_message || (layout.has_messages && line.find(" HTTP/") == line.npos)) {
        ++messages;
      } else if (layout.name.empty()) {
        chunk.fail("this does not fit the format that --log-format gives");
      } else {
        chunk.fail(
            "expected a request as in access-log:format={}; delete the line if it is damaged, or "
            "describe the log with --log-format",
            layout.name);
      }
    };
    block.read(chunk, cut, [&](auto first, auto last) { block_rows.add(first, last); }, add_odd);
    chunk.tally("lines skipped because they are messages and not requests", messages);
    chunk.tally("requests left out because they never reached this pool", elsewhere);
  };
  file.read_in_chunks(read, all_rows);
  all_rows.finish();
}

void read_access_log(TraceFile& file, const Params& params) {
  const std::string& written = params[kAccessLogFormat];
  if (written == "w3c" || (written == "auto" && is_w3c_log(file.start()))) {
    return read_w3c_log(file, http_key_part(file, params));
  }
  if (written != "auto") {
    const auto layouts = in_context(
        "the log's format", [&] { return log_layouts_for(unescaped(written).value_or(written)); });
    return read_log_lines(file, layouts, params, /*is_guess=*/false);
  }
  // The same servers can log lines that name their own fields.
  if (!recognises_access_log(file.start())) {
    for (const TraceFormatInfo& format : {json_format(), fields_format()}) {
      if (!format.recognises(file.start())) continue;
      const std::string part_name =
          params[kAccessLogKey] == "url" ? "whole" : params[kAccessLogKey];
      return format.read(file, Params(":part=" + part_name, format.params));
    }
  }
  read_log_lines(file, preset_log_layouts(), params, /*is_guess=*/true);
}

}  // namespace

TraceFormatInfo access_log_format() {
  return {.name = "access-log",
          .summary = "the logs of web servers and proxies, by a preset or by --log-format",
          .params = {kAccessLogKey, kAccessLogFormat},
          .recognises = recognises_access_log,
          .read = read_access_log};
}

}  // namespace skewbench
