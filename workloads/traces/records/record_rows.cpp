#include <skewbench/core/numbers.h>
#include <skewbench/core/totals_row.h>
#include <skewbench/workloads/traces/records/http.h>
#include <skewbench/workloads/traces/records/record_rows.h>

#include <array>

namespace skewbench {
namespace {

constexpr auto kTimeUnits = std::to_array<std::pair<std::string_view, std::int64_t>>(
    {{"s", kNanosPerSecond}, {"ms", 1'000'000}, {"us", 1000}, {"ns", 1}});

/// `1,234`, `1 234` and the like; also `1.000`, which is a thousand in much of the world.
bool has_thousands_separator(std::string_view text) {
  const std::string_view lead = take_digits(text);
  if (lead.empty() || lead.size() > 3 || lead[0] == '0' || text.size() < 4) return false;
  const std::size_t group = text.size() - 3;
  return is_digits(text.substr(group)) && !is_digit(text[group - 1]) &&
         text.find_first_of("eE_") == std::string_view::npos;
}

/// A field that was taken for a number may be anything, a password too.
std::string shown_if_numeric(std::string_view text) {
  const bool numeric =
      text.size() <= 12 && text.find_first_not_of("0123456789+-.,' %") == std::string_view::npos;
  return numeric ? fmt::format(" {}", in_quotes(text)) : "";
}

bool is_blank_field(std::string_view text) { return text.empty() || text == "-"; }

}  // namespace

KeyPart key_part_named(std::string_view name) {
  if (name == "url") return KeyPart::kUrl;
  if (name == "target") return KeyPart::kTarget;
  if (name == "path") return KeyPart::kPath;
  return name == "address" ? KeyPart::kAddress : KeyPart::kWhole;
}

std::int64_t time_unit(const Params& params) {
  for (const auto& [name, nanoseconds] : kTimeUnits) {
    if (params[kTimeUnit] == name) return nanoseconds;
  }
  return 0;
}

bool is_missing_size(std::string_view text) {
  return is_blank_field(text) || text == "-1" || is_null_marker(text);
}

ClientHash logged_client(std::string_view text) {
  return client_hash(client_address(text, /*has_port=*/false));
}

RecordRows::RecordRows(TraceFile& file, const RecordShape& shape)
    : file_(file), shape_(shape), times_(shape.time_unit) {
  shape_.has_client = shape.has_client && file.wants_clients;
  file.recorded.sizes = shape.has_size;
  file.recorded.operations = shape.has_op || shape.are_writes;
  file.recorded.piles_up = shape.are_writes;
  file.recorded.times = shape.has_time;
}

std::string_view RecordRows::http_key(const Record& record, std::string_view& method) {
  std::string_view key = record.key;
  if (record.request.data() != nullptr) {
    if (record.request == "<BADREQ>") return {};  // HAProxy passed it to no server.
    if (const auto line = split_request_line(record.request)) {
      key = line->target;
      method = line->method;
    }
  }
  if (shape_.part == KeyPart::kAddress) key = client_address(record.address, /*has_port=*/false);
  if (is_blank_field(key)) return {};
  if (shape_.part == KeyPart::kAddress) return key;

  if (shape_.part != KeyPart::kUrl && key[0] != '/') key = url_target(key, target_);
  if (shape_.part == KeyPart::kPath) return key.substr(0, key.find('?'));
  if (is_blank_field(record.query)) return key;
  return with_query_.assign(key).append(record.query[0] == '?' ? "" : "?").append(record.query);
}

/// Any partitioner spreads keys that differ, whereas most would hash the empty key to one place.
std::string_view RecordRows::next_null_key() {
  constexpr std::uint64_t kMostNullKeys = 1'000'000;  // Bounds their memory.
  return null_key_ = fmt::format("(null {})", null_keys_++ % kMostNullKeys);
}

std::uint64_t RecordRows::add(const Record& record) {
  std::string_view op = record.op;
  std::string_view key = shape_.part == KeyPart::kWhole ? record.key : http_key(record, op);
  if (key.data() == nullptr) [[unlikely]] {
    if (!shape_.has_null_keys) {
      ++keyless_;
      return 0;
    }
    key = next_null_key();
  }
  if (key.empty()) [[unlikely]]
    ++empty_keys_;
  std::uint64_t count = shape_.has_count ? short_number(record.count) : 1;
  if (count > kMostEightDigits) [[unlikely]]
    count = written_number(record.count, "count");
  const bool is_total = record.bytes.data() != nullptr;
  const std::string_view size_text = is_total ? record.bytes : record.size;
  std::uint64_t size = shape_.has_size ? short_number(size_text) : 0;
  if (size > kMostEightDigits) [[unlikely]]
    size = written_size(size_text);
  const std::string_view client = record.client.data() != nullptr ? record.client : record.address;
  file_.add({.key = key,
             .count = count,
             .size = is_total ? 0 : size,
             .bytes = is_total ? size : 0,
             .write = shape_.has_op ? operations_.writes(op) : shape_.are_writes,
             .time = shape_.has_time ? read_time(record.time) : kNoTime,
             .client = shape_.has_client ? logged_client(client) : kNoClient});
  return shape_.has_count ? count : size;
}

std::uint64_t RecordRows::written_number(std::string_view text, std::string_view role) const {
  if (const auto plain = try_digits(text)) return *plain;
  text = trimmed(text);
  if (has_thousands_separator(text)) {
    file_.fail("the {}{} seems to have a thousands separator; write plain digits", role,
               shown_if_numeric(text));
  }
  if (const auto written = try_count(text)) return *written;
  const std::string choice = fmt::format(
      ", or choose another field with {0}:{1}=NAME or {0}:{1}=none", shape_.format, role);
  file_.fail("the {}{} is not a whole number from 0 to 2^64 - 1; mend it{}", role,
             shown_if_numeric(text), shape_.format.empty() ? "" : choice);
}

std::uint64_t RecordRows::written_size(std::string_view text) {
  if (!is_missing_size(text)) return written_number(text, "size");
  ++missing_sizes_;
  return 0;
}

std::int64_t RecordRows::unread_time(std::string_view text) {
  // A first time in a form that is not known shows that the file's times are of no use.
  if (read_times_ == 0 && !is_blank_field(text)) file_.recorded.times = false;
  ++unread_times_;
  return kNoTime;
}

RecordRows RecordRows::fork(TraceFile& chunk) const {
  RecordShape shape = shape_;
  shape.time_unit = times_.unit();
  RecordRows later(chunk, shape);
  chunk.recorded = file_.recorded;
  return later;
}

bool RecordRows::admits(const RecordRows& later) const {
  // Null keys are numbered through the file.
  return later.times_.unit() == times_.unit() && later.null_keys_ == 0;
}

void RecordRows::join(const RecordRows& later) {
  operations_.join(later.operations_);
  if (later.read_times_ > 0) {
    steps_back_ += later.steps_back_ + (later.first_time_ < latest_time_);
    latest_time_ = later.latest_time_;
  }
  for (const auto count :
       {&RecordRows::read_times_, &RecordRows::unread_times_, &RecordRows::keyless_,
        &RecordRows::empty_keys_, &RecordRows::missing_sizes_}) {
    this->*count += later.*count;
  }
}

void RecordRows::finish() {
  Recorded& recorded = file_.recorded;
  const bool is_summed = shape_.has_count && !shape_.counts_are_runs;
  recorded.order = !is_summed || (shape_.has_time && steps_back_ == 0);
  // A field named `time` may say how long each request took.
  const bool are_durations = times_.doubtful_unit() && 4 * steps_back_ > read_times_;
  recorded.times = recorded.times && recorded.order && read_times_ > 0 && !are_durations;
  operations_.note_unknown(file_);
  file_.tally(shape_.part == KeyPart::kWhole ? "lines skipped because they have no key"
              : shape_.part == KeyPart::kAddress
                  ? "lines skipped as bad requests, or without an address"
                  : "lines skipped because they have no target",
              keyless_);
  file_.tally("records with a null key, each given a key such as (null 7) so that they are spread",
              null_keys_);
  file_.tally("rows counted under the empty key", empty_keys_);
  file_.tally("rows without a size, counted as 0 bytes", missing_sizes_);
  file_.tally(recorded.times ? "rows without a time that can be read, given that of the row before"
                             : "times not used, as they are neither numbers nor ISO dates",
              unread_times_);
  // A server logs a request when it ends, so an HTTP log's times always go back a little.
  if (are_durations && !is_summed) {
    file_.note("the times were not used, since they are not dates and often go back");
  } else if (is_summed || shape_.part == KeyPart::kWhole) {
    file_.tally(is_summed ? "read as counts without an order, as rows go back in time"
                          : "rows that go back in time, and stay in the file's order",
                steps_back_);
  }
  for (const auto& [name, nanoseconds] : kTimeUnits) {
    if (!recorded.times || shape_.format.empty() || times_.doubtful_unit() != nanoseconds) continue;
    file_.note(fmt::format("the times are not dates, and their unit is taken to be {}:unit={}",
                           shape_.format, name));
  }
}

}  // namespace skewbench
