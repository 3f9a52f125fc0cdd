#pragma once

#include <skewbench/core/byte_marks.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace skewbench {

/// Takes apart what Redis and Valkey send for MONITOR:
/// seconds.micros [db client] "command" "argument" ...
class MonitorLine {
 public:
  enum class Syntax : std::uint8_t { kCommand, kNoStamp, kBadQuotes };

  /// The views below point into `line`.
  Syntax parse(std::string_view line);
  /// For a line with `marks` on its quotes.
  Syntax parse(std::string_view line, const ByteMarks& marks);

  std::int64_t time = 0;  ///< Nanoseconds since 1970.
  std::uint64_t database = 0;
  std::string_view client;
  std::vector<std::string_view> arguments;  ///< Without their quotes, but with their escapes.

 private:
  ByteMarks own_quotes_ = ByteMarks::of("\"");
};

}  // namespace skewbench
