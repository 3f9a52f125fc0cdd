#pragma once

#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace skewbench {

/// Whether `text` is what a spreadsheet or a report calls its row of totals, in some language.
bool is_totals_label(std::string_view text);

/// Whether `text` is how databases export a missing value.
constexpr bool is_null_marker(std::string_view text) {
  return text == "NULL" || text == "null" || text == "\\N";
}

/// Watches the rows of a table for one of totals, which would pass for half of the whole.
class TotalsRowCheck {
 public:
  struct Candidate {
    std::string label;
    std::uint64_t amount = 0;
    std::uint64_t line = 0;
  };

  /// `amount` is what a totals row would sum.
  void see(std::string_view label, std::uint64_t amount, std::uint64_t line) {
    last_line_ = line;
    if (amount == 0) return;
    // Few rows are this large, since each raises the sum by half.
    if (amount >= sum_ / 2) keep(label, amount, line);
    if (divisor_ != 1 && (divisor_ == 0 || amount % divisor_ != 0)) {
      divisor_ = std::gcd(divisor_, amount);
    }
    ++rows_;
    sum_ += amount;
  }

  /// The same for rows on consecutive lines from `line`, whose sum must be below 2^64. Returns
  /// false, and does nothing, if their labels may matter.
  bool see_if_small(std::span<const std::uint64_t> amounts, std::uint64_t line);

  /// For rows further on, seen apart from these. Its sum is too low, if anything, so it keeps
  /// every row that this one would have to.
  TotalsRowCheck fork() const {
    TotalsRowCheck later;
    later.sum_ = later.earlier_sum_ = sum_;
    later.divisor_ = divisor_;
    return later;
  }
  static bool admits(const TotalsRowCheck& later) { return later.first_.line == 0; }
  void join(const TotalsRowCheck& later);

  /// The row that is the sum of two or more others, if its label says so, or if it comes first or
  /// last and chance is no likely reason.
  std::optional<Candidate> totals() const;
  /// The last row, if it has such a label and is large, but is not the sum.
  std::optional<Candidate> labelled_last() const;

 private:
  void keep(std::string_view label, std::uint64_t amount, std::uint64_t line);

  Candidate first_;           // The first that was kept.
  Candidate sum_of_earlier_;  // The latest row that is the sum of those above it.
  Candidate labelled_;        // The largest with a label.
  std::uint64_t rows_ = 0;
  std::uint64_t sum_ = 0;
  std::uint64_t earlier_sum_ = 0;  // The part of it that came with fork().
  std::uint64_t divisor_ = 0;
  std::uint64_t last_line_ = 0;
};

}  // namespace skewbench
