// JSON lines: an object on each line. A field's name is its path, such as `request.uri`.
#include <skewbench/core/numbers.h>
#include <skewbench/workloads/traces/formats/formats.h>
#include <skewbench/workloads/traces/log_strings.h>
#include <skewbench/workloads/traces/records/json_shapes.h>
#include <skewbench/workloads/traces/records/named_fields.h>
#include <skewbench/workloads/traces/redis/redis_replies.h>

#include <simdjson.h>

#include <algorithm>

namespace skewbench {
namespace {

namespace ondemand = simdjson::ondemand;

/// The parser takes several times a line's size.
constexpr std::size_t kMaxJsonLineBytes = std::size_t{16} << 20;
constexpr int kMaxJsonDepth = 64;

/// Hands the texts and numbers of one line to a visitor, which has `enters(path)` for whether an
/// object matters, and `slot(path)` for where a value goes, or null. Lines are padded as an
/// InputBuffer is.
class JsonLine {
 public:
  /// Values point into `line`, and keep their escapes.
  template <class Visitor>
  simdjson::error_code visit(std::string_view line, Visitor& visitor) {
    // nginx logs the bytes that a client sent as they are, and keys are bytes, but the parser wants
    // UTF-8. So it sees the line's structure only.
    line_ = line;
    ascii_.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
    std::ranges::transform(ascii_, ascii_.begin(), [](unsigned char c) {
      return static_cast<char>(std::min<unsigned char>(c, 0x7F));
    });
    ondemand::document document;
    ondemand::object object;
    if (const auto error = parser_.iterate(ascii_.data(), line.size(), ascii_.size()).get(document))
      return error;
    if (const auto error = document.get_object().get(object)) return error;
    path_.clear();
    if (const auto error = visit_object(object, visitor, 1)) return error;
    const bool is_at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    return is_at_end ? simdjson::SUCCESS : simdjson::TAPE_ERROR;
  }

  /// Replaces a value with what it stands for. visit() must have been called, for any line.
  simdjson::error_code unescape(std::string_view& value, std::string& storage) const {
    if (value.find('\\') == std::string_view::npos || value.data()[-1] != '"')
      return simdjson::SUCCESS;
    storage.resize(std::max(storage.size(), value.size() + simdjson::SIMDJSON_PADDING));
    auto* to = reinterpret_cast<std::uint8_t*>(storage.data());
    return parser_.unescape(reinterpret_cast<const std::uint8_t*>(value.data()), to).get(value);
  }

 private:
  template <class Visitor>
  simdjson::error_code visit_object(ondemand::object& object, Visitor& visitor, int depth) {
    if (depth > kMaxJsonDepth) return simdjson::DEPTH_ERROR;
    const std::size_t prefix = path_.size();
    for (auto member : object) {
      ondemand::raw_json_string string;
      ondemand::value value;
      ondemand::json_type type{};
      if (const auto error = member.key().get(string)) return error;
      std::string_view name = in_line(string);
      if (const auto error = unescape(name, name_)) return error;
      if (const auto error = member.value().get(value)) return error;
      if (const auto error = value.type().get(type)) return error;
      if (prefix > 0 || type == ondemand::json_type::object) {
        path_.resize(prefix);
        name = path_.append(name);
      }
      if (type == ondemand::json_type::object && visitor.enters(path_ += '.')) {
        ondemand::object inner;
        if (const auto error = value.get_object().get(inner)) return error;
        if (const auto error = visit_object(inner, visitor, depth + 1)) return error;
      } else if (type == ondemand::json_type::number || type == ondemand::json_type::string) {
        std::string_view* const slot = visitor.slot(name);
        if (slot == nullptr) continue;
        // A number keeps its digits, however many they are.
        if (type == ondemand::json_type::number) {
          const std::string_view token = trimmed(value.raw_json_token());
          *slot = line_.substr(token.data() - ascii_.data(), token.size());
          continue;
        }
        if (const auto error = value.get_raw_json_string().get(string)) return error;
        *slot = in_line(string);
      }
    }
    return simdjson::SUCCESS;
  }

  std::string_view in_line(ondemand::raw_json_string string) const {
    std::string_view rest = line_.substr(string.raw() - ascii_.data() - 1);
    return take_log_string(rest).value_or(rest);
  }

  ondemand::parser parser_;
  std::string_view line_;
  std::string ascii_;
  std::string path_;
  std::string name_;
};

struct EveryJsonField {
  static constexpr std::size_t kLongestPath = 1000;
  static constexpr std::size_t kMostFields = 1000;

  static bool enters(std::string_view path) { return path.size() <= kLongestPath; }
  std::string_view* slot(std::string_view path) {
    return values.size() < kMostFields ? &values[std::string(path)] : nullptr;
  }
  /// Nothing if an escape is wrong.
  std::optional<SampledFields> copy(const JsonLine& json) const {
    SampledFields fields;
    std::string storage;
    for (auto [name, value] : values) {
      if (json.unescape(value, storage) != simdjson::SUCCESS) return std::nullopt;
      fields.emplace_hint(fields.end(), name, value);
    }
    return fields;
  }

  std::map<std::string, std::string_view> values;
};

/// `{"`, but not the hash tag of `{tenant}:1`.
bool starts_json_object(std::string_view line) {
  line = trimmed(line);
  return take_prefix(line, "{") && trimmed(line).starts_with('"') &&
         (line.find("\":") != line.npos || line.find("\" :") != line.npos);
}

bool starts_json_document(std::string_view line) {
  line = trimmed(line);
  if (line == "{" || line == "[") return true;
  if (!take_prefix(line, "[")) return false;
  line = trimmed(line);
  return line.starts_with('[') || line.starts_with('{') || line.starts_with('"');
}

void refuse_json_document(const FileStart& start) {
  if (start.lines.empty() || !starts_json_document(start.lines[0])) return;
  refuse_redis_reply(start);
  throw InputError(
      "this is JSON, but not an object on each line; make it so with jq -c '.[]' or jq -c . (if "
      "each whole line is a key: --trace-format lines)");
}

bool recognises_json(const FileStart& start) {
  refuse_json_document(start);
  return 2 * std::ranges::count_if(start.lines, starts_json_object) >= std::ssize(start.lines) &&
         !start.lines.empty();
}

[[noreturn]] void refuse_json_line(const TraceFile& file) {
  file.fail(
      "expected one JSON object; delete the line if it is damaged, or if nginx wrote it without "
      "escape=json, give its format to --log-format");
}

template <class Visitor>
void visit_or_refuse(const TraceFile& file, JsonLine& json, std::string_view line,
                     Visitor& visitor) {
  if (line.size() > kMaxJsonLineBytes) {
    file.fail("longer than the limit of {} for a line of JSON", readable_bytes(kMaxJsonLineBytes));
  }
  const auto error = json.visit(line, visitor);
  if (error == simdjson::DEPTH_ERROR) {
    file.fail("objects are nested past the limit of {} levels", kMaxJsonDepth);
  }
  if (error != simdjson::SUCCESS) refuse_json_line(file);
}

/// Finds the chosen fields in the current line of a file.
class JsonRecords {
 public:
  JsonRecords(TraceFile& file, FieldChoice& choice)
      : file_(file), choice_(choice), shapes_(file.lines()), storage_(choice.fields.size()) {}

  const Record& read(std::string_view line) {
    clear();
    if (line.size() <= kMaxJsonLineBytes && shapes_.match(line, record_)) {
      if (!shapes_.saw_escape()) return record_;
    } else {
      clear();
      visit_or_refuse(file_, json_, line, *this);
      shapes_.learn(line, record_, choice_);
    }
    for (std::size_t i = 0; i < storage_.size(); ++i) {
      if (json_.unescape(record_.*choice_.fields[i].field, storage_[i]) != simdjson::SUCCESS)
        refuse_json_line(file_);
    }
    return record_;
  }

  bool enters(std::string_view path) const {
    return std::ranges::any_of(choice_.fields,
                               [&](const auto& field) { return field.name.starts_with(path); });
  }

  std::string_view* slot(std::string_view path) {
    FieldChoice::Field* const field = choice_.find(path);
    if (field == nullptr) return nullptr;
    field->seen = true;
    return &(record_.*field->field);
  }

 private:
  void clear() {
    for (const FieldChoice::Field& field : choice_.fields) record_.*field.field = {};
  }

  const TraceFile& file_;
  FieldChoice& choice_;
  JsonLine json_;
  JsonShapes shapes_;
  Record record_;
  std::vector<std::string> storage_;  // For each field.
};

void read_json_lines(TraceFile& chunk, FieldChoice& choice, RecordRows& rows) {
  LineReader& lines = chunk.lines();
  JsonRecords records(chunk, choice);
  for (std::string_view line; next_trimmed(lines, line);) rows.add(records.read(line));
}

void read_json(TraceFile& file, const Params& params) {
  LineReader& lines = file.lines();
  refuse_json_document(file.start());
  std::string_view line;
  if (!next_trimmed(lines, line)) return;

  // The first line may be longer than the start of the file.
  JsonLine json;
  EveryJsonField first;
  visit_or_refuse(file, json, line, first);
  const auto first_fields = first.copy(json);
  if (!first_fields) refuse_json_line(file);
  std::vector<SampledFields> sample{*first_fields};
  for (std::size_t i = 1; i < file.start().lines.size(); ++i) {
    const std::string& text = file.start().lines[i];
    const std::string padded = text + std::string(InputBuffer::kPadding, ' ');
    EveryJsonField fields;
    if (json.visit({padded.data(), text.size()}, fields) != simdjson::SUCCESS) continue;
    if (auto copy = fields.copy(json)) sample.push_back(std::move(*copy));
  }

  FieldChoice choice = choose_fields("json", params, sample, file.wants_clients);
  RecordRows rows(file, choice.shape);
  rows.add(JsonRecords(file, choice).read(line));
  file.read_in_chunks(read_json_lines, choice, rows);
  choice.finish(file);
  rows.finish();
}

}  // namespace

TraceFormatInfo json_format() {
  return {.name = "json",
          .summary = "a JSON object on each line; a field is named by its path, as in request.uri",
          .params = named_field_params(),
          .recognises = recognises_json,
          .read = read_json};
}

}  // namespace skewbench
