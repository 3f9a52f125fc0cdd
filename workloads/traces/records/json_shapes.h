#pragma once

#include <skewbench/core/line_reader.h>
#include <skewbench/workloads/traces/records/literal.h>
#include <skewbench/workloads/traces/records/named_fields.h>

#include <cstdint>
#include <deque>
#include <string_view>

namespace skewbench {

/// The lines of a JSON log differ in little but their values. This remembers the text between the
/// values of lines that a parser has accepted. Another line with that text, and with a sound value
/// of the same type in each gap, has the same fields, and so needs no parser.
class JsonShapes {
 public:
  /// It works on the current line of `lines`.
  explicit JsonShapes(const LineReader& lines);

  /// Whether `line` has a known shape. Sets the fields of `record` that it has, without their
  /// quotes and with their escapes, and may set some even if it returns false.
  bool match(std::string_view line, Record& record);
  /// Whether a value of the line that matched has a backslash.
  bool saw_escape() const { return saw_escape_; }

  /// `record` is what match() should make of `line`, for the fields of `choice`.
  void learn(std::string_view line, const Record& record, const FieldChoice& choice);

 private:
  enum class Gap : std::uint8_t { kString, kNumber, kWord, kEnd };

  /// Shapes that start alike share their first links.
  struct ShapeLink {
    Literal before;
    Gap gap = Gap::kEnd;
    RecordField field = nullptr;
    ShapeLink* next = nullptr;
    ShapeLink* other = nullptr;  // To try if this one does not fit.
  };

  static Gap scalar_gap(char first);
  const char* string_end(const ByteMarks& stops, const char* at, const char* end);

  LineMarks string_stops_;
  LineMarks scalar_stops_;
  std::deque<ShapeLink> links_;
  ShapeLink* first_ = nullptr;
  bool saw_escape_ = false;
};

}  // namespace skewbench
