#pragma once

#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/time_span.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skewbench {

inline constexpr std::int64_t kNanosPerSecond = 1'000'000'000;

/// Takes the digits after a decimal point off `text`.
[[gnu::always_inline]] inline std::int64_t take_billionths(std::string_view& text) {
  static constexpr auto kFirstPlaces = std::to_array<std::int64_t>(
      {100'000'000, 10'000'000, 1'000'000, 100'000, 10'000, 1000, 100, 10, 1});
  std::int64_t billionths = 0;
  std::size_t size = 0;
  for (; size < text.size() && is_digit(text[size]); ++size) {
    if (size < kFirstPlaces.size()) billionths += (text[size] - '0') * kFirstPlaces[size];
  }
  text.remove_prefix(size);
  return billionths;
}

/// Reads the times of one file as nanoseconds since 1970: numbers, ISO 8601 dates, and the
/// `05/Mar/2024:10:00:01 +0000` of access logs. A date without a zone is taken as UTC.
class TimeReader {
 public:
  /// `unit` is the nanoseconds in 1 of a number. With 0, the size of the first number decides.
  explicit TimeReader(std::int64_t unit = 0) : unit_(unit) {}

  /// kNoTime if `text` is none.
  [[gnu::always_inline]] std::int64_t read(std::string_view text) {
    return is_same_text(text, latest_date_) ? latest_time_ : read_anew(text);
  }

  /// 0 until it is given or chosen.
  std::int64_t unit() const { return unit_; }
  /// The unit, if it had to be chosen for numbers that are no recent date in any unit.
  std::optional<std::int64_t> doubtful_unit() const { return doubtful_unit_; }

 private:
  std::int64_t read_anew(std::string_view text);
  std::int64_t read_date(std::string_view text);
  std::int64_t read_number(std::uint64_t whole, std::int64_t billionths);

  std::int64_t unit_;
  std::optional<std::int64_t> doubtful_unit_;
  // A busy log repeats each second many times, and if its times are finer, each minute.
  std::string latest_date_;
  std::int64_t latest_time_ = kNoTime;
  std::string minute_;
  std::int64_t minute_start_ = 0;  // In seconds.
};

}  // namespace skewbench
