#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/log_strings.h>
#include <skewbench/workloads/traces/redis/monitor_line.h>

#include <algorithm>
#include <cstring>

namespace skewbench {
namespace {

/// Up to the year 2255, so that times and their differences stay far from overflow.
constexpr std::uint64_t kLastMonitorSecond = 9'000'000'000;

}  // namespace

/// Takes the time and the bracket after it.
[[gnu::always_inline]] inline bool MonitorLine::take_time(std::string_view& line) {
  if (line.size() > second_.size() &&
      std::memcmp(line.data(), second_.data(), second_.size()) == 0) {
    line.remove_prefix(second_.size());
    time = second_start_;
  } else {
    const std::string_view digits = take_digits(line);
    const auto seconds = try_digits(digits);
    if (!seconds || *seconds > kLastMonitorSecond || !take_prefix(line, ".")) return false;
    time = static_cast<std::int64_t>(*seconds) * 1'000'000'000;
    if (digits.size() + 1 == second_.size()) {
      std::ranges::copy(digits, second_.begin());
      second_start_ = time;
    }
  }
  if (line.size() >= 8 && line[6] == ' ' && line[7] == '[') {
    if (const auto micros = try_digits(line.substr(0, 6))) {
      time += static_cast<std::int64_t>(*micros) * 1000;
      line.remove_prefix(8);
      return true;
    }
  }
  const std::string_view digits = take_digits(line);
  std::int64_t unit = 1'000'000'000;
  for (const char digit : digits) time += (digit - '0') * (unit /= 10);
  return !digits.empty() && take_prefix(line, " [");
}

MonitorLine::Outcome MonitorLine::parse(std::string_view line) {
  own_quotes_.mark(line);
  return parse(line, own_quotes_);
}

MonitorLine::Outcome MonitorLine::parse(std::string_view line, const ByteMarks& marks) {
  const char* const end = line.data() + line.size();
  ByteMarks::Cursor quotes(marks, line);
  const char* open = nullptr;
  if (!take_time(line)) return Outcome::kNoStamp;
  const std::string_view digits = take_digits(line);
  database = 0;
  for (const char digit : digits) database = database * 10 + (digit - '0');
  if (digits.empty() || !quotes.next(open) || std::memcmp(open - 2, "] ", 2) != 0)
    return Outcome::kNoStamp;
  client = line.substr(0, open - 2 - line.data());

  arguments.clear();
  while (true) {
    const char* const close = closing_quote(quotes);
    if (close == nullptr) return Outcome::kBadQuotes;
    arguments.emplace_back(open + 1, close);
    if (close + 1 == end) return Outcome::kCommand;
    if (close[1] != ' ' || !quotes.next(open) || open != close + 2) return Outcome::kBadQuotes;
  }
}

}  // namespace skewbench
