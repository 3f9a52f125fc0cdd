#pragma once

#include <skewbench/core/byte_marks.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace skewbench {

/// Takes apart what Redis and Valkey send for MONITOR:
/// seconds.micros [db client] "command" "argument" ...
class MonitorLine {
 public:
  enum class Outcome : std::uint8_t { kCommand, kNoStamp, kBadQuotes };

  /// The views below point into `line`.
  Outcome parse(std::string_view line);
  /// For a line with `marks` on its quotes.
  Outcome parse(std::string_view line, const ByteMarks& marks);

  std::int64_t time = 0;  ///< Nanoseconds since 1970.
  std::uint64_t database = 0;
  std::string_view client;
  std::vector<std::string_view> arguments;  ///< Without their quotes, but with their escapes.

 private:
  bool take_time(std::string_view& line);

  // The latest time of the usual length up to its point, which seldom changes.
  std::array<char, 11> second_{'0', '0', '0', '0', '0', '0', '0', '0', '0', '0', '.'};
  std::int64_t second_start_ = 0;
  ByteMarks own_quotes_ = ByteMarks::of("\"");
};

}  // namespace skewbench
