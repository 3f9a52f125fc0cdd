#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/log_strings.h>
#include <skewbench/workloads/traces/logs/log_pattern.h>
#include <skewbench/workloads/traces/records/http.h>

#include <algorithm>
#include <array>

namespace skewbench {
namespace {

constexpr std::size_t kNoEnd = std::string_view::npos;

constexpr std::size_t kShortestDate = 10;  // A syslog header has a process id in brackets.

struct LogVariable {
  std::string_view name;
  LogPattern::Kind kind;
  RecordField field = nullptr;
};

// Where a format has several for one field, the first here is used.
constexpr auto kLogVariables = std::to_array<LogVariable>({
    {"key", LogPattern::kPlainKey, &Record::key},
    {"request", LogPattern::kRequest, &Record::request},
    {"request_uri", LogPattern::kText, &Record::key},
    {"uri", LogPattern::kText, &Record::key},
    {"document_uri", LogPattern::kText, &Record::key},
    {"args", LogPattern::kText, &Record::query},
    {"query_string", LogPattern::kText, &Record::query},
    {"request_method", LogPattern::kText, &Record::op},
    {"op", LogPattern::kText, &Record::op},
    {"count", LogPattern::kNumber, &Record::count},
    {"body_bytes_sent", LogPattern::kNumber, &Record::size},
    {"bytes_sent", LogPattern::kNumber, &Record::size},
    {"size", LogPattern::kNumber, &Record::size},
    {"msec", LogPattern::kEpoch, &Record::time},
    {"time_iso8601", LogPattern::kEpoch, &Record::time},
    {"time", LogPattern::kEpoch, &Record::time},
    {"time_local", LogPattern::kDate, &Record::time},
    {"remote_addr", LogPattern::kClient, &Record::address},
    {"remote_ip", LogPattern::kIp, &Record::address},
    {"http_x_forwarded_for", LogPattern::kText, &Record::address},
    {"backend", LogPattern::kText, &Record::pool},
    {"status", LogPattern::kStatus},
    {"key_length", LogPattern::kKeyLength},
});

std::size_t rank_of_variable(std::string_view name) {
  return std::ranges::find(kLogVariables, name, &LogVariable::name) - kLogVariables.begin();
}

bool is_in_variable_name(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

/// Takes the text up to the next variable off `format`.
std::string_view take_log_text(std::string_view& format) {
  std::size_t size = 0;
  while (size < format.size() &&
         !(format[size] == '$' && size + 1 < format.size() &&
           (format[size + 1] == '{' || is_in_variable_name(format[size + 1])))) {
    ++size;
  }
  const std::string_view text = format.substr(0, size);
  format.remove_prefix(size);
  return text;
}

std::string_view take_log_variable(std::string_view& format) {
  take_prefix(format, "$");
  const bool braced = take_prefix(format, "{");
  const std::string_view name(format.begin(),
                              std::ranges::find_if_not(format, is_in_variable_name));
  format.remove_prefix(name.size());
  if (braced && !take_prefix(format, "}")) throw UsageError("a ${{ is not closed by }}");
  return name;
}

bool is_ip_address(std::string_view text) {
  const bool is_v6 = std::ranges::count(text, ':') > 1;
  return (is_v6 || std::ranges::count(text, '.') == 3) && std::ranges::all_of(text, [&](char c) {
           return is_digit(c) || c == '.' ||
                  (is_v6 && (c == ':' || (is_letter(c) && (c | 0x20) <= 'f')));
         });
}

/// Checks `value`, and cuts it down to what a Record holds.
bool fits_kind(LogPattern::Kind kind, std::string_view& value) {
  switch (kind) {
    case LogPattern::kNumber:
      take_prefix(value, "+");  // HAProxy's mark for "so far".
      [[fallthrough]];
    case LogPattern::kKeyLength:
      return is_digits(value) || value == "-" || value == "-1" || value.empty();
    case LogPattern::kStatus:
      return (value.size() == 3 && is_digits(value)) || value == "-" || value == "-1" ||
             value == "0";
    case LogPattern::kEpoch:
      return !value.empty() && is_digit(value[0]);
    case LogPattern::kDate:
      return value.size() >= kShortestDate;
    case LogPattern::kHostAndTarget:
      value.remove_prefix(std::min(value.find('/'), value.size()));
      return true;
    case LogPattern::kClient:
      return value.find(' ') == kNoEnd || value.find(',') < value.find(' ');
    case LogPattern::kClientAndPort:
      if (value.find(':') == kNoEnd || value.find(' ') != kNoEnd) return false;
      value = client_address(value, /*has_port=*/true);
      return true;
    case LogPattern::kIp:
      return is_ip_address(client_address(value, /*has_port=*/false));
    default:
      return true;
  }
}

}  // namespace

LogPattern::LogPattern(std::string_view format, LogEscapes escapes)
    : before_(take_log_text(format)), escapes_(escapes) {
  std::vector<std::size_t> ranks;
  while (!format.empty()) {
    const bool after_quote = (slots_.empty() ? before_ : slots_.back().after).ends_with('"');
    std::string_view name = take_log_variable(format);
    FieldPlace slot;
    // Nothing shows where one of several variables in a row ends, but for a target's first slash.
    for (; (slot.after = take_log_text(format)).empty() && !format.empty();) {
      const std::string_view next = take_log_variable(format);
      if (name == "uri" || name == "request_uri") {
        name = "request_uri";  // As in $uri$is_args$args.
      } else {
        const bool is_target = next == "uri" || next == "request_uri";
        name = is_target ? next : "";
        slot.kind = is_target ? kHostAndTarget : kText;
      }
    }
    if (name == "remote_addr" && slot.after == ":" && take_prefix(format, "$remote_port")) {
      slot = {.kind = kClientAndPort, .after = std::string(take_log_text(format))};
    }
    ranks.push_back(rank_of_variable(name));
    if (ranks.back() < kLogVariables.size()) {
      if (slot.kind == kText) slot.kind = kLogVariables[ranks.back()].kind;
      slot.field = kLogVariables[ranks.back()].field;
    }
    slot.quoted = after_quote && slot.after.starts_with('"');
    for (; slot.after.ends_with("  "); slot.padded = true) slot.after.pop_back();
    slots_.push_back(std::move(slot));
  }

  // The key has one source, and a query is added only to a path.
  const std::size_t source = ranks.empty() ? kLogVariables.size() : std::ranges::min(ranks);
  if (source > rank_of_variable("document_uri")) {
    throw UsageError("the format has no field for the key: $request, $request_uri, $uri or $key");
  }
  has_plain_key_ = source == 0;
  key_source_ = kLogVariables[source].field;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const RecordField field = slots_[i].field;
    const auto is_better = [&](std::size_t rank) {
      return rank < ranks[i] && kLogVariables[rank].field == field;
    };
    const bool is_source = field == &Record::key || field == &Record::request;
    if ((is_source && ranks[i] != source) ||
        (field != nullptr && std::ranges::any_of(ranks, is_better)) ||
        (field == &Record::query && source < rank_of_variable("uri"))) {
      slots_[i].field = nullptr;
    }
  }
  while (slots_.back().field == nullptr && slots_.back().kind != kKeyLength) slots_.pop_back();
}

bool LogPattern::has(RecordField field) const {
  return std::ranges::find(slots_, field, &FieldPlace::field) != slots_.end();
}

std::size_t LogPattern::end_of(const FieldPlace& slot, std::string_view rest) const {
  const std::string_view after = slot.after;
  std::size_t from = 0;
  if (!slot.quoted && (after.empty() || after[0] == ' ' || after[0] == ':')) {
    // These hold spaces and colons of their own.
    if (slot.kind == kDate) from = std::min<std::size_t>(rest.size(), 21);
    if (slot.kind == kRequest) from = std::min(rest.size(), rest.find(" HTTP/") + 1);
  }
  if (after.empty()) {
    return slot.kind == kPlainKey ? rest.size() : std::min(rest.find(' ', from), rest.size());
  }
  for (auto at = rest.find(after, from); at != kNoEnd; at = rest.find(after, at + 1)) {
    if (slot.quoted && escapes_ == LogEscapes::kBackslash) {
      std::size_t backslashes = 0;
      while (backslashes < at && rest[at - 1 - backslashes] == '\\') ++backslashes;
      if (backslashes % 2 == 1) continue;
    } else if (after[0] == ' ' && at > 0 && !has_plain_key_ && slot.field != &Record::key) {
      // Forwarded clients and retried upstreams come as `a, b` and `a : b`.
      if (rest[at - 1] == ',') continue;
      if (after.size() == 1 && rest.substr(at).starts_with(" : ")) {
        at += 2;
        continue;
      }
    }
    return at;
  }
  return kNoEnd;
}

/// Takes the value of a field, and the text after it, off `rest`. Returns false if it has no end.
bool LogPattern::take_field(const FieldPlace& slot, std::string_view& rest,
                            std::string_view& value) const {
  const std::size_t end = end_of(slot, rest);
  if (end == kNoEnd) return false;
  value = {rest.begin(), rest.begin() + end};
  rest.remove_prefix(end + slot.after.size());
  while (slot.padded && (rest.starts_with(' ') || rest.starts_with('\t'))) rest.remove_prefix(1);
  return true;
}

std::string_view LogPattern::decoded(std::string_view text, std::string& storage) const {
  if (escapes_ == LogEscapes::kHash) return decode_hex_marks(text, '#', storage);
  // A server that was told not to escape leaves backslashes that stand for themselves.
  return escapes_ == LogEscapes::kNone ? text : decode_log_string(text, storage).value_or(text);
}

bool LogPattern::match(std::string_view line, Record& record, std::string& storage) const {
  if (!take_prefix(line, before_)) return false;
  bool is_null = false;
  for (const FieldPlace& slot : slots_) {
    std::string_view value;
    if (!take_field(slot, line, value) || !fits_kind(slot.kind, value)) return false;
    is_null = is_null || (slot.kind == kKeyLength && value == "-1");
    if (slot.field != nullptr) record.*slot.field = value;
  }
  record.*key_source_ = is_null ? std::string_view() : decoded(record.*key_source_, storage);
  return true;
}

/// Nearly every field ends at the first byte that could end it, with nothing odd on either side.
/// Returns false if some did not, or if keys may have an escape or clients a space.
bool LogPattern::cut_field(const FieldPlace& slot, LineBlock& block) const {
  const std::string_view after = slot.after;
  const char stop_byte = !after.empty() ? after[0] : slot.kind == kPlainKey ? '\n' : ' ';
  const bool has_escapes = slot.field == key_source_ && escapes_ != LogEscapes::kNone;
  Cells& cells = block.column(slot.field);
  const std::int64_t after_size = std::ssize(after);
  block.cut(cells, stop_byte,
            has_escapes            ? escape()
            : slot.kind == kClient ? ' '
                                   : stop_byte,
            /*reach=*/std::clamp<std::int64_t>(after_size, 2, 7));

  const bool holds_stop =
      (slot.kind == kDate || slot.kind == kRequest) && (stop_byte == ' ' || stop_byte == ':');
  const bool is_quick = !holds_stop && after.size() < 8 && !slot.padded && stop_byte != escape();
  const std::uint64_t after_word = is_quick ? short_word(after) : 1;
  const std::uint64_t after_mask = is_quick ? (std::uint64_t{1} << 8 * after_size) - 1 : 0;
  // What would be odd as the field's last byte and the next two. A zero is odd anywhere.
  const std::array odd_bytes{slot.quoted              ? '\\'
                             : after.starts_with(' ') ? ','
                                                      : '\0',
                             has_escapes ? escape() : '\0', after == " " ? ':' : '\0'};
  const std::uint64_t odd_word = short_word({odd_bytes.data(), odd_bytes.size()});
  const auto is_usual = [=, &block, &cells](std::size_t i) {
    const std::uint64_t edge = block.words[i];
    const char* const next = block.cursors[i] = cells.stops[i] + after_size;
    const std::uint64_t is_past_end = static_cast<std::uint64_t>(block.lines.stops[i] - next) >> 63;
    return (((edge >> 8 & after_mask) ^ after_word) | is_past_end |
            (zero_bytes(edge ^ odd_word) & 0xFF'FFFF)) == 0;
  };
  bool all_usual = true;
  block.mend_unless(is_usual, [&](std::size_t i) {
    all_usual = false;
    std::string_view rest(cells.starts[i], block.lines.stops[i]);
    std::string_view value;
    if (!take_field(slot, rest, value)) return block.mark_odd(i);
    cells.set(i, value);
    block.cursors[i] = rest.data();
  });
  return all_usual;
}

void LogPattern::check_field(const FieldPlace& slot, LineBlock& block) {
  Cells& cells = block.column(slot.field);
  const auto check = [&](std::size_t i) {
    std::string_view value = cells[i];
    if (!fits_kind(slot.kind, value) || (slot.kind == kKeyLength && value == "-1"))
      return block.mark_odd(i);
    cells.set(i, value);
  };
  const auto is_date = [&cells](std::size_t i) { return cells[i].size() >= kShortestDate; };
  const auto is_status = [&cells](std::size_t i) -> bool {
    return (cells.size(i) == 3) & are_digits(cells.heads[i], 3);
  };
  const auto is_number = [&cells](std::size_t i) {
    return are_digits(cells.heads[i], cells.size(i));
  };
  const auto is_epoch = [&cells](std::size_t i) -> bool {
    return (cells.size(i) > 0) & are_digits(cells.heads[i], 1);
  };
  if (slot.kind == kEpoch) return block.mend_unless(is_epoch, check);
  if (slot.kind == kDate) return block.mend_unless(is_date, check);
  if (slot.kind == kStatus) return block.mend_unless(is_status, check);
  if (slot.kind == kNumber || slot.kind == kKeyLength) return block.mend_unless(is_number, check);
  block.for_each(check);
}

void LogPattern::cut(LineBlock& block) const {
  for (std::size_t i = 0; !before_.empty() && i < block.size; ++i) {
    std::string_view line = block.lines[i];
    if (!take_prefix(line, before_)) block.mark_odd(i);
    block.cursors[i] = line.data();
  }
  std::string storage;
  for (const FieldPlace& slot : slots_) {
    const bool all_usual = cut_field(slot, block);
    if (slot.kind > kRequest && !(slot.kind == kClient && all_usual)) check_field(slot, block);
    if (all_usual || slot.field != key_source_) continue;
    Cells& keys = block.column(key_source_);
    block.for_each([&](std::size_t i) { block.keep(keys, i, decoded(keys[i], storage)); });
  }
}

}  // namespace skewbench
