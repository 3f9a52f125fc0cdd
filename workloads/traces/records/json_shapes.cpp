#include <skewbench/workloads/traces/records/json_shapes.h>

#include <algorithm>

namespace skewbench {
namespace {

// Lines without a regular shape must cost little more than their parsing.
constexpr std::size_t kMostShapeLinks = 1024;
constexpr std::size_t kMostOtherLinks = 16;
constexpr std::size_t kLongestShapedLine = std::size_t{64} << 10;

}  // namespace

JsonShapes::JsonShapes(const LineReader& lines)
    : string_stops_(lines,
                    ByteMarks([](unsigned char c) { return c == '"' || c == '\\' || c < ' '; })),
      scalar_stops_(lines, ByteMarks([](unsigned char c) {
                      const auto within = [c](char first, char last) {
                        return static_cast<unsigned char>(c - first) <= last - first;
                      };
                      return !(within('0', '9') || within('a', 'z') || within('-', '.') ||
                               c == '+' || c == 'E');
                    })) {}

inline JsonShapes::Gap JsonShapes::scalar_gap(char first) {
  if (is_digit(first) || first == '-') return Gap::kNumber;
  return first == 't' || first == 'f' || first == 'n' ? Gap::kWord : Gap::kEnd;
}

/// Null if the string is not closed, or has a control character.
[[gnu::always_inline]] inline const char* JsonShapes::string_end(const ByteMarks& stops,
                                                                 const char* at, const char* end) {
  for (; (at = stops.find(at, end)) != end; at += 2) {
    if (*at == '"') return at;
    if (*at != '\\' || static_cast<unsigned char>(at[1]) < ' ') break;
    saw_escape_ = true;
  }
  return nullptr;
}

bool JsonShapes::match(std::string_view line, Record& record) {
  const ByteMarks& string_stops = string_stops_.current();
  const char* at = line.data();
  const char* const end = at + line.size();
  saw_escape_ = false;
  for (const ShapeLink* link = first_; link != nullptr;) {
    const char* const value = link->before.is_at(at, end) ? at + link->before.size() : nullptr;
    if (value == nullptr) [[unlikely]] {
      link = link->other;
      continue;
    }
    if (link->gap == Gap::kString) {
      at = string_end(string_stops, value, end);
      if (at == nullptr) return false;
    } else if (link->gap == Gap::kEnd ? value != end
                                      : value == end || scalar_gap(*value) != link->gap) {
      link = link->other;
      continue;
    } else if (link->gap == Gap::kEnd) {
      return true;
    } else {
      at = scalar_stops_.current().find(value, end);
    }
    if (link->field != nullptr) record.*link->field = {value, at};
    link = link->next;
  }
  return false;
}

void JsonShapes::learn(std::string_view line, const Record& record, const FieldChoice& choice) {
  if (line.size() > kLongestShapedLine) return;
  const char* const end = line.data() + line.size();
  const char* before = line.data();
  ShapeLink** place = &first_;
  auto fields_left = std::ranges::count_if(
      choice.fields, [&](const auto& chosen) { return (record.*chosen.field).data() != nullptr; });
  const auto add_link = [&](Gap gap, std::string_view value) {
    const std::string_view text(before, value.data() - before);
    RecordField field = nullptr;
    for (const FieldChoice::Field& chosen : choice.fields) {
      const std::string_view found = record.*chosen.field;
      if (found.data() == value.data() && found.size() == value.size()) field = chosen.field;
    }
    fields_left -= field != nullptr;
    for (std::size_t others = 0; *place != nullptr; place = &(*place)->other) {
      if ((*place)->before.text() == text && (*place)->gap == gap && (*place)->field == field)
        break;
      if (++others == kMostOtherLinks) return false;
    }
    if (*place == nullptr) *place = &links_.emplace_back(ShapeLink{Literal(text), gap, field});
    place = &(*place)->next;
    before = value.data() + value.size();
    return true;
  };

  // The parser does not look closely at what it skips, so the line may still be odd.
  for (const char* at = before; links_.size() < kMostShapeLinks;) {
    if (at == end) {
      if (fields_left == 0) add_link(Gap::kEnd, {end, end});
      return;
    }
    if (*at == '"') {
      const char* const close = string_end(string_stops_.current(), at + 1, end);
      if (close == nullptr) return;
      const bool is_name = trimmed({close + 1, end}).starts_with(':');
      if (!is_name && !add_link(Gap::kString, {at + 1, close})) return;
      at = close + 1;
    } else if (const Gap gap = scalar_gap(*at); gap != Gap::kEnd) {
      if (!add_link(gap, {at, scalar_stops_.current().find(at, end)})) return;
      at = before;
    } else if (*at++ == '\\') {
      return;
    }
  }
}

}  // namespace skewbench
