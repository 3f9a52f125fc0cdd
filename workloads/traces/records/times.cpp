#include <skewbench/core/numbers.h>
#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/records/times.h>

#include <chrono>
#include <cmath>

namespace skewbench {
namespace {

/// Takes exactly `size` digits off `text`; -1 if they are not there.
int take_date_part(std::string_view& text, std::size_t size) {
  if (text.size() < size) return -1;
  int value = 0;
  for (const char c : text.substr(0, size)) {
    if (!is_digit(c)) return -1;
    value = 10 * value + (c - '0');
  }
  text.remove_prefix(size);
  return value;
}

/// The same after one of `marks`.
int take_date_part(std::string_view& text, std::string_view marks, std::size_t size) {
  if (text.empty() || marks.find(text[0]) == std::string_view::npos) return -1;
  text.remove_prefix(1);
  return take_date_part(text, size);
}

[[gnu::always_inline]] inline std::int64_t take_fraction(std::string_view& text) {
  return take_prefix(text, ".") || take_prefix(text, ",") ? take_billionths(text) : 0;
}

std::optional<std::int64_t> take_days_since_1970(std::string_view& text) {
  constexpr std::string_view kMonths = "/Jan/Feb/Mar/Apr/May/Jun/Jul/Aug/Sep/Oct/Nov/Dec";
  int year = 0;
  int month = 0;
  int day = 0;
  if (text.size() > 6 && text[2] == '/') {
    day = take_date_part(text, 2);
    const std::size_t name = kMonths.find(text.substr(0, 4));
    if (name == std::string_view::npos) return std::nullopt;
    month = static_cast<int>(name / 4) + 1;
    text.remove_prefix(4);
    year = take_date_part(text, "/", 4);
  } else {
    year = take_date_part(text, 4);
    month = take_date_part(text, "-/", 2);
    day = take_date_part(text, "-/", 2);
  }
  // Nanoseconds since 1970 fill 63 bits in 2262.
  if (year < 1970 || year > 2261 || month < 0 || day < 0) return std::nullopt;
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

/// The seconds by which `zone` is ahead of UTC.
std::optional<int> zone_offset(std::string_view zone) {
  zone = trimmed(zone);
  if (zone.empty() || zone == "Z" || zone == "UTC" || zone == "GMT") return 0;
  const int sign = zone[0] == '-' ? -1 : 1;
  const int hours = take_date_part(zone, "+-", 2);
  take_prefix(zone, ":");
  const int minutes = zone.empty() ? 0 : take_date_part(zone, 2);
  if (hours < 0 || minutes < 0) return std::nullopt;
  return sign * (hours * 3600 + minutes * 60);
}

}  // namespace

std::int64_t TimeReader::read_date(std::string_view text) {
  if (minute_.empty() || !take_prefix(text, minute_)) {
    const std::string_view whole = text;
    const auto days = take_days_since_1970(text);
    if (!days) return kNoTime;
    if (text.empty()) return *days * 86'400 * kNanosPerSecond;
    const int hours = take_date_part(text, "T :", 2);
    const int minutes = take_date_part(text, ":", 2);
    if (hours < 0 || minutes < 0) return kNoTime;
    minute_ = whole.substr(0, whole.size() - text.size());
    minute_start_ = (*days * 24 + hours) * 3600 + std::int64_t{minutes} * 60;
  }
  const int seconds = take_prefix(text, ":") ? take_date_part(text, 2) : 0;
  const std::int64_t billionths = take_fraction(text);
  const auto offset = text.empty() || text == "Z" ? 0 : zone_offset(text);
  if (seconds < 0 || !offset) return kNoTime;
  return (minute_start_ + seconds - *offset) * kNanosPerSecond + billionths;
}

std::int64_t TimeReader::read_anew(std::string_view text) {
  std::string_view rest = text;
  // Seconds since 1970, and all finer units, start with eight digits.
  const std::uint64_t lead =
      text.size() >= 8 ? eight_digits(load_word(text.data()), 8) : UINT64_MAX;
  std::uint64_t whole = lead <= kMostEightDigits ? lead : 0;
  if (lead <= kMostEightDigits) rest.remove_prefix(8);
  for (; !rest.empty() && is_digit(rest[0]); rest.remove_prefix(1)) {
    whole = 10 * whole + (rest[0] - '0');
  }
  const std::size_t digits = text.size() - rest.size();
  if (digits == 0 || digits > 19) return kNoTime;
  if (rest.empty()) return read_number(whole, 0);
  if (rest[0] == '-' || rest[0] == '/') {
    latest_date_ = text;
    return latest_time_ = read_date(text);
  }
  const std::int64_t billionths = take_fraction(rest);
  if (rest.empty()) return read_number(whole, billionths);
  const auto real = try_real(text);
  if (!real || *real >= 0x1p63) return kNoTime;
  return read_number(static_cast<std::uint64_t>(*real),
                     static_cast<std::int64_t>((*real - std::floor(*real)) * 1e9));
}

std::int64_t TimeReader::read_number(std::uint64_t whole, std::int64_t billionths) {
  if (unit_ == 0) [[unlikely]] {
    // Seconds from 1970 have had ten digits since 2001, and each finer unit has three more.
    std::uint64_t seconds = whole;
    for (unit_ = kNanosPerSecond; seconds >= 5'000'000'000 && unit_ > 1; unit_ /= 1000) {
      seconds /= 1000;
    }
    if (seconds < 1'000'000'000) doubtful_unit_ = unit_;
  }
  std::int64_t time = 0;
  if (__builtin_mul_overflow(whole, unit_, &time) ||
      (billionths > 0 &&
       __builtin_add_overflow(time, billionths * unit_ / kNanosPerSecond, &time))) {
    return kNoTime;
  }
  return time;
}

}  // namespace skewbench
