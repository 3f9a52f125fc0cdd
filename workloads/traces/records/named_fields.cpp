#include <skewbench/workloads/traces/records/http.h>
#include <skewbench/workloads/traces/records/named_fields.h>

#include <algorithm>
#include <array>

namespace skewbench {
namespace {

struct NamedRole {
  TextParam param;
  RecordField field;
  std::string_view usual_names;  // The likeliest first.
};

// Names that keep the query come before those that may have lost it.
constexpr NamedRole kNamedKey{
    {.name = "key", .help = "the key's field"},
    &Record::key,
    "key request_uri request.uri request uri url path request.url request.path req.url http.url "
    "url.original url.path http_request httpRequest.requestUrl RequestPath ClientRequestURI"};
constexpr NamedRole kNamedAddress{
    kNamedKey.param, &Record::address,
    "remote_addr request.client_ip request.remote_ip client_ip remote_ip clientip client ip "
    "client.ip httpRequest.remoteIp ClientHost ClientIP"};
constexpr auto kNamedRoles = std::to_array<NamedRole>({
    {{.name = "count", .help = "the field of how many requests a line stands for, or none"},
     &Record::count,
     "count"},
    {{.name = "size", .help = "the field of each request's bytes, or none"},
     &Record::size,
     "size value_size body_bytes_sent bytes_sent bytes response_size response.size "
     "http.response.body.bytes httpRequest.responseSize DownstreamContentSize EdgeResponseBytes"},
    {{.name = "op", .help = "the field of operations, such as GET and SET, or none"},
     &Record::op,
     "op operation method request_method request.method req.method http_method http.method "
     "http.request.method httpRequest.requestMethod RequestMethod ClientRequestMethod cmd command"},
    {{.name = "time", .help = "the field of times, or none"},
     &Record::time,
     "ts msec timestamp @timestamp time time_iso8601 time_local start_time StartUTC "
     "EdgeStartTimestamp"},
    {{.name = "client", .help = "the field of who sent a request, or none"},
     &Record::client,
     kNamedAddress.usual_names},
});
constexpr ChoiceParam kNamedPart{
    .name = "part",
    .choices = "auto|whole|target|path|address",
    .help = "what is hashed: the key as it is, its URL's target or path, or the client's address"};

using Sample = std::vector<SampledFields>;

template <class Test>
std::size_t lines_where(const Sample& sample, std::string_view name, const Test& test) {
  return std::ranges::count_if(sample, [&](const SampledFields& line) {
    const auto found = line.find(name);
    return found != line.end() && test(found->second);
  });
}

std::size_t lines_with(const Sample& sample, std::string_view name) {
  return lines_where(sample, name, [](std::string_view /*value*/) { return true; });
}

bool is_request_line(std::string_view text) {
  const auto line = split_request_line(text);
  return line && std::ranges::all_of(line->method, [](char c) { return c >= 'A' && c <= 'Z'; });
}

bool is_http_target(std::string_view text) {
  std::string storage;
  return url_target(text, storage).starts_with('/');
}

/// Other messages share a log with its requests, so a name need not be on every line.
std::string usual_name(const Sample& sample, const NamedRole& role) {
  const auto lines_for = [&](std::string_view name) {
    return lines_where(sample, name, [&](std::string_view value) {
      // In other logs these are a request's id and its body.
      if (name == "request" || name == "http_request") {
        return is_request_line(value) || is_http_target(value);
      }
      return true;
    });
  };
  const auto names = split(role.usual_names, ' ');
  std::size_t most = 0;
  for (const std::string_view name : names) most = std::max(most, lines_for(name));
  for (const std::string_view name : names) {
    if (2 * lines_for(name) > most) return std::string(name);
  }
  return "";
}

/// A name that comes once, or is no plain word, may be data.
[[noreturn]] void refuse_without_key(std::string_view format, const Sample& sample) {
  constexpr std::size_t kMostShown = 12;
  std::vector<std::string> names;
  for (const auto& [name, value] : sample.empty() ? SampledFields() : sample.back()) {
    if (names.size() < kMostShown && is_plain_name(name) && lines_with(sample, name) > 1) {
      names.push_back(name);
    }
  }
  throw InputError(
      "no field has a usual name for the key; give it with --trace-format {}:key=NAME{} (if each "
      "whole line is a key: --trace-format lines)",
      format, names.empty() ? "" : ", such as " + joined(names, ", "));
}

}  // namespace

std::vector<Param> named_field_params() {
  std::vector<Param> params{kNamedKey.param};
  for (const NamedRole& role : kNamedRoles) params.emplace_back(role.param);
  params.insert(params.end(), {kTimeUnit, kNamedPart});
  return params;
}

FieldChoice choose_fields(std::string_view format, const Params& params, const Sample& sample,
                          bool wants_clients) {
  FieldChoice choice{.shape = {.format = format,
                               .part = key_part_named(params[kNamedPart]),
                               .time_unit = time_unit(params)}};
  RecordShape& shape = choice.shape;
  const auto take = [&](const NamedRole& role, const Sample& lines) {
    const std::string& wish = params[role.param];
    const std::string name = wish.empty() ? usual_name(lines, role) : wish;
    if (name.empty() || (name == "none" && role.param.name != "key")) return false;
    if (choice.find(name) != nullptr) {
      if (wish.empty()) return false;
      throw UsageError("{}: the field {} cannot have two uses", format, in_quotes(name));
    }
    choice.fields.push_back({name, role.field, !wish.empty()});
    return true;
  };
  if (!take(shape.part == KeyPart::kAddress ? kNamedAddress : kNamedKey, sample)) {
    refuse_without_key(format, sample);
  }

  const std::string key = choice.fields[0].name;
  Sample keyed = sample;
  std::erase_if(keyed, [&](const SampledFields& line) { return !line.contains(key); });
  const auto mostly = [&](const auto& test) {
    return 2 * lines_where(keyed, key, test) > keyed.size();
  };
  const bool is_auto = params[kNamedPart] == "auto";
  const bool has_request_lines =
      (is_auto || shape.part == KeyPart::kTarget || shape.part == KeyPart::kPath) &&
      mostly(is_request_line);
  if (has_request_lines) choice.fields[0].field = &Record::request;
  // What is called a key is hashed whole, even if it is a URL.
  if (is_auto && (has_request_lines || (key != "key" && mostly(is_http_target)))) {
    shape.part = KeyPart::kTarget;
  }

  const auto& [count, size, op, time, client] = kNamedRoles;
  // In a log of requests, a `count` on some lines is an argument.
  shape.has_count =
      (params.given("count") || lines_with(keyed, "count") == keyed.size()) && take(count, keyed);
  shape.has_size = take(size, keyed);
  if (shape.has_count && !params.given("size") && choice.fields.back().name == "bytes") {
    choice.fields.back().field = &Record::bytes;
  }
  shape.has_op = take(op, keyed) || (has_request_lines && !params.given("op"));
  // As kcat -J and Kafka's other consumers print a record.
  const auto is_on_all = [&](auto name) { return lines_with(keyed, name) == keyed.size(); };
  const bool is_kafka = key == "key" && !keyed.empty() &&
                        std::ranges::all_of(std::array{"topic", "partition", "offset"}, is_on_all);
  shape.are_writes = is_kafka && !shape.has_op && !params.given("op");
  shape.has_null_keys = is_kafka && shape.part == KeyPart::kWhole;
  shape.has_time = take(time, keyed);
  shape.has_client = ((wants_clients || params.given("client")) && take(client, keyed)) ||
                     (shape.part == KeyPart::kAddress && !params.given("client"));
  return choice;
}

void FieldChoice::finish(TraceFile& file) const {
  std::vector<std::string> uses;
  for (const Field& field : fields) {
    if (field.asked_for && !field.seen) {
      throw InputError("no line has a field {} with a text or a number", in_quotes(field.name));
    }
    const auto role = std::ranges::find(kNamedRoles, field.field, &NamedRole::field);
    const std::string_view use = role != kNamedRoles.end()       ? role->param.name
                                 : field.field == &Record::bytes ? "bytes"
                                                                 : "key";
    uses.push_back(fmt::format("{}={}", use, field.name));
  }
  file.note("fields " + joined(uses, ", "));
}

}  // namespace skewbench
