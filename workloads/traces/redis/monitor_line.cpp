#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/log_strings.h>
#include <skewbench/workloads/traces/records/times.h>
#include <skewbench/workloads/traces/redis/monitor_line.h>

#include <algorithm>
#include <cstring>

namespace skewbench {
namespace {

/// Up to the year 2255, so that times and their differences stay far from overflow.
constexpr std::uint64_t kLastMonitorSecond = 9'000'000'000;

/// Takes the time and the bracket after it.
bool take_time(std::string_view& line, std::int64_t& time) {
  const auto seconds = try_digits(take_digits(line));
  if (!seconds || *seconds > kLastMonitorSecond || !take_prefix(line, ".")) return false;
  const std::size_t size = line.size();
  time = static_cast<std::int64_t>(*seconds) * kNanosPerSecond + take_billionths(line);
  return line.size() < size && take_prefix(line, " [");
}

}  // namespace

MonitorLine::Syntax MonitorLine::parse(std::string_view line) {
  own_quotes_.mark(line);
  return parse(line, own_quotes_);
}

MonitorLine::Syntax MonitorLine::parse(std::string_view line, const ByteMarks& marks) {
  const char* const end = line.data() + line.size();
  ByteMarks::Cursor quotes(marks, line);
  const char* open = nullptr;
  if (!take_time(line, time)) return Syntax::kNoStamp;
  const std::string_view digits = take_digits(line);
  database = 0;
  for (const char digit : digits) database = database * 10 + (digit - '0');
  if (digits.empty() || !quotes.next(open) || std::memcmp(open - 2, "] ", 2) != 0)
    return Syntax::kNoStamp;
  client = line.substr(0, open - 2 - line.data());

  arguments.clear();
  while (true) {
    const char* const close = closing_quote(quotes);
    if (close == nullptr) return Syntax::kBadQuotes;
    arguments.emplace_back(open + 1, close);
    if (close + 1 == end) return Syntax::kCommand;
    if (close[1] != ' ' || !quotes.next(open) || open != close + 2) return Syntax::kBadQuotes;
  }
}

}  // namespace skewbench
