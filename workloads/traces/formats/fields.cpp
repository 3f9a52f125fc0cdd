// Lines of name=value pairs: logfmt, and what memcached prints for `watch` and `metadump`.
#include <skewbench/workloads/traces/formats/formats.h>
#include <skewbench/workloads/traces/log_strings.h>
#include <skewbench/workloads/traces/logs/memcached_watch.h>
#include <skewbench/workloads/traces/records/named_fields.h>

#include <algorithm>
#include <utility>

namespace skewbench {
namespace {

constexpr std::string_view kPairMarks = " \t=\"";

/// Calls `visit(name, value, is_quoted)` for each pair, and passes over other words. Returns false
/// if a quote is not closed. `marks` are on kPairMarks.
template <class Visit>
bool visit_pairs(std::string_view line, const ByteMarks& marks, const Visit& visit) {
  const char* const end = line.data() + line.size();
  ByteMarks::Cursor cursor(marks, line);
  const auto word_end = [&](char also) __attribute__((always_inline)) {
    for (const char* at = nullptr; cursor.next(at);) {
      if (*at <= ' ' || *at == also) return at;
    }
    return end;
  };
  for (const char *at = line.data(), *last = nullptr; at < end; at = last + 1) {
    std::string_view name;
    if (*at != '"') {
      last = word_end('=');
      if (last == end || *last != '=') continue;
      name = {at, last};
      at = last + 1;
    }
    const bool is_quoted = at != end && *at == '"' && cursor.next(at);
    last = is_quoted ? closing_quote(cursor) : word_end(' ');
    if (last == nullptr) return false;
    if (!name.empty()) visit(name, {at + is_quoted, last}, is_quoted);
  }
  return true;
}

SampledFields pairs_of(std::string_view line) {
  ByteMarks marks = ByteMarks::of(kPairMarks);
  marks.mark(line);
  SampledFields pairs;
  visit_pairs(line, marks, [&](std::string_view name, std::string_view value, bool /*is_quoted*/) {
    if (is_plain_name(name)) pairs.emplace(name, value);
  });
  return pairs;
}

/// One pair alone may be a key, as `id=7` is, and a few may trail any log's line.
bool recognises_fields(const FileStart& start) {
  const auto lines = std::ranges::count_if(start.lines, [](std::string_view line) {
    const std::size_t pairs = line.find('=') == std::string_view::npos ? 0 : pairs_of(line).size();
    return pairs > 1 && std::cmp_greater(3 * pairs, std::ranges::count(line, ' '));
  });
  return lines > 0 && 2 * lines >= std::ssize(start.lines);
}

void read_fields(TraceFile& file, const Params& params) {
  file.lines();
  std::vector<SampledFields> sample;
  for (const std::string& line : file.start().lines) {
    if (SampledFields pairs = pairs_of(line); !pairs.empty()) sample.push_back(std::move(pairs));
  }
  const auto has = [&](std::string_view a, std::string_view b) {
    return !sample.empty() && sample[0].contains(a) && sample[0].contains(b);
  };
  const bool is_watch = has("ts", "gid");
  const bool is_metadump = has("exp", "la");
  FieldChoice all_choice = choose_fields("fields", params, sample, file.wants_clients);
  if (is_watch) all_choice.shape.has_op = params.text("op") != "none";
  file.recorded.traffic = !is_metadump;

  RecordRows all_rows(file, all_choice.shape);
  MemcachedWatch watch(file, all_rows);
  const auto read = [&](TraceFile& chunk, FieldChoice& choice, RecordRows& rows) {
    LineReader& lines = chunk.lines();
    std::string storage;
    LineMarks marks(lines, ByteMarks::of(kPairMarks));
    for (std::string_view line; next_trimmed(lines, line);) {
      if ((is_watch || is_metadump) && (line == "OK" || line == "END")) continue;
      Record record;
      std::string_view type;
      std::string_view connection;
      const auto keep = [&](std::string_view name, std::string_view value, bool is_quoted) {
        if (is_watch && name == "type") type = value;
        if (is_watch && name == "cfd") connection = value;
        FieldChoice::Field* const field = choice.find(name);
        if (field == nullptr) return;
        field->seen = true;
        if (field == choice.fields.data()) {
          value = is_watch || is_metadump ? decode_hex_marks(value, '%', storage)
                  : is_quoted             ? decode_log_string(value, storage).value_or(value)
                                          : value;
        }
        record.*field->field = value;
      };
      if (!visit_pairs(line, marks.current(), keep))
        chunk.fail("a quote is opened and never closed");
      if (is_watch) {
        watch.add(record, type, connection);
      } else {
        rows.add(record);
      }
    }
  };
  if (is_watch) {
    read(file, all_choice, all_rows);  // Its lines depend on each other.
  } else {
    file.read_in_chunks(read, all_choice, all_rows);
  }
  all_choice.finish(file);
  if (is_watch) watch.finish();
  all_rows.finish();
  if (is_metadump) {
    file.recorded.order = false;
    file.note("read as a list of stored keys, whose sizes include memcached's overhead");
  }
}

}  // namespace

TraceFormatInfo fields_format() {
  return {.name = "fields",
          .summary = "name=value pairs on each line: logfmt, and memcached's watch and metadump",
          .params = named_field_params(),
          .recognises = recognises_fields,
          .read = read_fields};
}

}  // namespace skewbench
