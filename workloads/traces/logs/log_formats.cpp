#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/log_strings.h>
#include <skewbench/workloads/traces/logs/log_formats.h>

#include <algorithm>
#include <array>

namespace skewbench {
namespace {

struct LogPreset {
  std::string_view names;  // With spaces between them.
  std::string_view format;
  LogEscapes escapes = LogEscapes::kBackslash;
  bool has_messages = false;
};

constexpr std::string_view kCombinedNames = "combined common nginx apache varnish";

constexpr auto kLogPresets = std::to_array<LogPreset>({
    {"vhost apache",
     R"($host $remote_ip $ident $user [$time_local] "$request" $status $bytes_sent)"},
    {kCombinedNames, R"($remote_addr - $user [$time_local] "$request" $status $bytes_sent)"},
    {"haproxy",
     R"($remote_addr:$remote_port [$time_local] $front $backend $timers $status $bytes_sent $more"$request")",
     LogEscapes::kHash, true},
    {"istio envoy",
     R"([$time] "$request" $status $flags $details $end "$failure" $received $bytes_sent $ms $upstream_ms "$http_x_forwarded_for")",
     LogEscapes::kNone, true},
    {"envoy",
     R"([$time] "$request" $status $flags $received $bytes_sent $ms $upstream_ms "$http_x_forwarded_for")",
     LogEscapes::kNone, true},
    {"squid", "$msec  $ms $remote_addr $result/$status $bytes_sent $request_method $request_uri ",
     LogEscapes::kNone},
    {"alb",
     R"($type $time $balancer $remote_addr:$remote_port $target $in $wait $out $status $target_status $received $bytes_sent "$request")"},
    {"elb",
     R"($time $balancer $remote_addr:$remote_port $target $in $wait $out $status $target_status $received $bytes_sent "$request")"},
    {"s3",
     R"($owner $bucket [$time_local] $remote_ip $user $id $action $object "$request" $status $error $bytes_sent)"},
    // Most formats of one's own add fields to the combined one.
    {"combined-like", R"($remote_ip $more[$time_local]$more"$request" $status $bytes_sent)"},
    {"combined-like", R"($more[$time_local]$more"$request" $status $bytes_sent)"},
});

/// The header comes first, since a line that has one may also fit a loose format without.
void add_log_layouts(const LogPreset& preset, std::vector<LogLayout>& layouts) {
  const std::string_view name = preset.names.substr(0, preset.names.find(' '));
  const LogPattern bare(preset.format, preset.escapes);
  if (!bare.has_plain_key()) {
    for (const std::string header :
         {"$syslog: ", "$container | ", "<$priority>1 $stamp $host $program $process $id $data "}) {
      layouts.push_back({name, {header + std::string(preset.format), preset.escapes}, true});
    }
  }
  layouts.push_back({name, bare, preset.has_messages});
}

/// What stands in the quotes of a pasted directive, which nginx joins.
std::string quoted_strings(std::string_view text) {
  std::string joined;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (quote == 0 ? text[i] == '\'' || text[i] == '"' : text[i] == quote) {
      quote = quote == 0 ? text[i] : '\0';
    } else if (quote != 0) {
      joined += text.substr(i, text[i] == '\\' ? 2 : 1);
      i += text[i] == '\\';
    }
  }
  return joined;
}

using PercentCodes = std::vector<std::pair<std::string_view, std::string_view>>;

/// Rewrites `%k`, `%>s` and `%{Name}i` as variables.
std::string with_variables(std::string_view format, const PercentCodes& codes) {
  std::string text;
  for (auto at = format.find('%'); at != std::string_view::npos; at = format.find('%')) {
    text += format.substr(0, at);
    format.remove_prefix(at + 1);
    if (take_prefix(format, "%")) {
      text += '%';
      continue;
    }
    if (!take_prefix(format, ">")) take_prefix(format, "<");
    const std::size_t letter = format.starts_with('{') ? format.find('}') + 1 : 0;
    const std::string_view code = format.substr(0, letter + 1);
    format.remove_prefix(code.size());
    const auto known = std::ranges::find(codes, code, &PercentCodes::value_type::first);
    text += known == codes.end() ? "${other}" : known->second;
  }
  return text += format;
}

std::vector<LogLayout> own_log_layouts(std::string_view written) {
  static const PercentCodes kcat{
      {"k", "${key}"}, {"K", "${key_length}"}, {"S", "${size}"}, {"T", "${time}"}};
  static const PercentCodes apache{
      {"h", "${remote_addr}"},    {"a", "${remote_addr}"},
      {"t", "[${time_local}]"},   {"r", "${request}"},
      {"s", "${status}"},         {"b", "${size}"},
      {"B", "${size}"},           {"O", "${bytes_sent}"},
      {"m", "${request_method}"}, {"U", "${uri}"},
      {"q", "${args}"},           {"{X-Forwarded-For}i", "${http_x_forwarded_for}"}};
  const auto has = [&](std::string_view part) { return written.find(part) != written.npos; };
  const std::string_view start = trimmed(written);
  const bool is_directive =
      start.starts_with("log_format") || start.starts_with("LogFormat") ||
      (start.starts_with('\'') && (start.ends_with('\'') || start.ends_with(';')));
  const std::string unquoted = is_directive ? quoted_strings(written) : std::string(written);
  std::string storage;
  std::string format(decode_log_string(unquoted, storage).value_or(unquoted));
  if (format.ends_with('\n')) format.pop_back();
  if (format.find('\n') != std::string::npos) {
    throw UsageError("the format has a line break, and a record must be one line");
  }
  const bool is_kcat = !has("$") && !has("%r") && !has("%U");
  if (!has("$")) format = with_variables(format, is_kcat ? kcat : apache);

  const bool is_raw = has("escape=none") || LogPattern(format, LogEscapes::kNone).has_plain_key();
  std::vector<LogLayout> layouts;
  add_log_layouts({"", format, is_raw ? LogEscapes::kNone : LogEscapes::kBackslash}, layouts);
  layouts.back().is_kcat = is_kcat;
  return layouts;
}

}  // namespace

const std::vector<LogLayout>& preset_log_layouts() {
  static const std::vector<LogLayout> all = [] {
    std::vector<LogLayout> layouts;
    for (const LogPreset& preset : kLogPresets) add_log_layouts(preset, layouts);
    return layouts;
  }();
  return all;
}

std::vector<LogLayout> log_layouts_for(std::string_view format) {
  if (format.find_first_of("$%") != std::string_view::npos) return own_log_layouts(format);
  std::vector<LogLayout> layouts;
  std::vector<std::string> known{"auto", "w3c"};
  for (const LogPreset& preset : kLogPresets) {
    for (const std::string_view name : split(preset.names, ' ')) {
      if (name == format) add_log_layouts(preset, layouts);
      if (std::ranges::find(known, name) == known.end()) known.emplace_back(name);
    }
  }
  if (layouts.empty()) {
    throw UsageError("{} is no preset, and has no field such as $request; {}", in_quotes(format),
                     suggestion(format, known));
  }
  return layouts;
}

}  // namespace skewbench
