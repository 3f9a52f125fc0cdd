#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/formats/formats.h>
#include <skewbench/workloads/traces/records/operations.h>
#include <skewbench/workloads/traces/tables/table_checks.h>
#include <skewbench/workloads/traces/trace_file.h>

#include <algorithm>

namespace skewbench {
namespace {

constexpr BoolParam kLinesTrim{
    .name = "trim", .fallback = true, .help = "drop spaces and tabs around each key"};

bool has_several_words(std::string_view line) {
  return trimmed(line).find_first_of(" \t") != std::string_view::npos;
}

/// Keys such as `auth0|42`, where all up to the last bar is one word that every line repeats.
bool share_prefix_with_bar(const FileStart& start) {
  const auto prefix_of = [](std::string_view line) { return line.substr(0, line.rfind('|') + 1); };
  const std::string_view prefix = prefix_of(start.lines.front());
  return start.lines.size() > 2 && !prefix.empty() && is_letter(prefix[0]) &&
         !operation_writes(prefix.substr(0, prefix.find('|'))) &&
         !start.any_line([&](std::string_view line) {
           return line.find('|') != std::string_view::npos && prefix_of(line) != prefix;
         });
}

/// Keys are as a rule one word each, though a few may hold a space, and many a comma.
bool recognises_lines(const FileStart& start) {
  if (start.lines.empty()) return true;
  // Hive and others part their fields with a control character.
  const std::string_view separators = share_prefix_with_bar(start) ? ",;\1\37" : ",;\1\37|";
  const auto is_delimited = [&](std::string_view line) {
    return line.find_first_of(separators) != std::string_view::npos;
  };
  const auto lines = std::ssize(start.lines);
  if (10 * std::ranges::count_if(start.lines, has_several_words) > lines ||
      2 * std::ranges::count_if(start.lines, is_delimited) > lines) {
    return false;
  }
  if (start.any_line([](std::string_view line) { return is_rounded_number(trimmed(line)); })) {
    throw InputError("{} (if these are the keys: --trace-format lines)", kRoundedKeys);
  }
  return true;
}

/// One column of a CSV file is hard to tell from a list of keys, so this only warns.
void note_signs_of_csv(TraceFile& file) {
  const std::span<const std::string> lines = file.start().lines;
  const auto is_key_heading = [](std::string_view line) {
    return lower_case(trimmed(line)) == "key";
  };
  const bool word_above_numbers = lines.size() > 2 && !is_digits(trimmed(lines[0])) &&
                                  std::ranges::all_of(lines.subspan(1), is_digits);
  if (word_above_numbers ||
      std::ranges::any_of(lines.first(std::min<std::size_t>(5, lines.size())), is_key_heading)) {
    file.note(
        "a line that looks like a header was counted as a key; if it is one, use --trace-format "
        "csv:key=NAME");
  }
  if (lines.size() > 1 && has_several_words(lines[0]) &&
      std::ranges::none_of(lines.subspan(1), has_several_words)) {
    file.note("only the first line has a space, and was counted as a key; delete it if it is none");
  }
  if (file.start().most_lines([](std::string_view line) {
        return line.size() > 1 && line.starts_with('"') && line.ends_with('"');
      })) {
    file.note("quotes were kept as part of the keys; --trace-format csv:key=1 removes them");
  }
}

void read_lines(TraceFile& file, const Params& params) {
  const bool trim = params[kLinesTrim];
  file.lines(/*any_bytes=*/!trim);
  note_signs_of_csv(file);
  file.read_in_chunks([trim](TraceFile& chunk) {
    LineReader& lines = chunk.lines();
    std::uint64_t blank_lines = 0;
    std::uint64_t trimmed_keys = 0;
    for (std::string_view line; lines.next(line);) {
      std::string_view key = line;
      if (!is_trimmed(line)) [[unlikely]] {
        if (trim) key = trimmed(line);
        blank_lines += key.empty();
        if (key.empty()) continue;
        trimmed_keys += key.size() != line.size();
      }
      chunk.add({.key = key});
      if (key.size() == line.size()) chunk.add_bare_lines();
    }
    chunk.tally("blank lines skipped", blank_lines);
    chunk.tally("lines trimmed of spaces or tabs, which lines:trim=false would keep", trimmed_keys);
  });
}

/// A report that names its fields is read by them even here.
void read_stored(TraceFile& file, const Params& params) {
  for (const auto& [format, spec] :
       {std::pair(json_format(), ""), std::pair(csv_format(), ":rows=stored"),
        std::pair(fields_format(), "")}) {
    if (!format.recognises(file.start())) continue;
    format.read(file, Params(spec, format.params));
    file.recorded.order = file.recorded.times = file.recorded.traffic = false;
    return;
  }
  if (file.start().most_lines([](auto line) { return line.find(") \"") != line.npos; })) {
    throw InputError(
        "this is a numbered reply of redis-cli; save the output of redis-cli --scan, or use "
        "--trace-format csv:key=2:separator=space:rows=stored");
  }
  file.recorded = {.order = false, .traffic = false};
  read_lines(file, params);
}

}  // namespace

TraceFormatInfo stored_format() {
  return {.name = "stored",
          .summary = "keys that exist, one a line, as `redis-cli --scan` prints them; not traffic",
          .params = {kLinesTrim},
          .read = read_stored};
}

TraceFormatInfo lines_format() {
  return {.name = "lines",
          .summary = "one key a line",
          .params = {kLinesTrim},
          .recognises = recognises_lines,
          .is_plain = true,
          .read = read_lines};
}

}  // namespace skewbench
