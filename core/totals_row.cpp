#include <skewbench/core/text.h>
#include <skewbench/core/totals_row.h>

#include <algorithm>
#include <set>

namespace skewbench {
namespace {

// Only ASCII letters are folded, so other alphabets are listed as they are usually written.
constexpr std::string_view kTotalsLabels =
    "total,totals,subtotal,grand total,sum,gesamt,summe,gesamtsumme,gesamtergebnis,insgesamt,"
    "somme,total général,totale,totale complessivo,somma,suma,soma,total general,total geral,"
    "totaal,eindtotaal,totalt,summa,i alt,yhteensä,razem,suma końcowa,celkem,spolu,összesen,"
    "ukupno,toplam,genel toplam,jumlah,tổng,tổng cộng,Итого,итого,ИТОГО,Всего,всего,ВСЕГО,Сумма,"
    "Общий итог,Разом,Всього,Общо,Σύνολο,合計,総計,小計,合计,总计,總計,小计,합계,총계,총합계,"
    "รวม,कुल,المجموع,الإجمالي,مجموع,סך הכל";

/// Two counts of about this size are equal by chance about once in as many tables.
constexpr std::uint64_t kLeastUnlikelySum = 30;

}  // namespace

bool is_totals_label(std::string_view text) {
  static const auto labels = [] {
    const auto list = split(kTotalsLabels, ',');
    return std::set<std::string_view>(list.begin(), list.end());
  }();
  for (const std::string_view colon : {":", "："}) {
    if (text.ends_with(colon)) text.remove_suffix(colon.size());
  }
  return labels.contains(lower_case(trimmed(text)));
}

bool TotalsRowCheck::see_if_small(std::span<const std::uint64_t> amounts, std::uint64_t line) {
  if (amounts.empty()) return true;
  std::uint64_t sum = 0;
  std::uint64_t rows = 0;
  for (const std::uint64_t amount : amounts) {
    sum += amount;
    rows += (amount | -amount) >> 63;  // Unlike a comparison, this has a vector form everywhere.
  }
  if (divisor_ != 1 || sum >= sum_ / 2) return false;
  rows_ += rows;
  sum_ += sum;
  last_line_ = line + amounts.size() - 1;
  return true;
}

void TotalsRowCheck::keep(std::string_view label, std::uint64_t amount, std::uint64_t line) {
  if (first_.line == 0) first_ = {std::string(label), amount, line};
  if (amount == sum_) sum_of_earlier_ = {std::string(label), amount, line};
  if (amount >= labelled_.amount && (is_totals_label(label) || lower_case(label) == "all")) {
    labelled_ = {std::string(label), amount, line};
  }
}

void TotalsRowCheck::join(const TotalsRowCheck& later) {
  rows_ += later.rows_;
  sum_ += later.sum_ - later.earlier_sum_;
  divisor_ = std::gcd(divisor_, later.divisor_);
  last_line_ += later.last_line_;  // What matters is that it is past every row that was kept.
}

std::optional<TotalsRowCheck::Candidate> TotalsRowCheck::totals() const {
  const auto is_sum = [&](const Candidate& row) {
    return rows_ > 2 && row.amount == sum_ - row.amount;
  };
  if (is_sum(labelled_)) return labelled_;
  // Round figures, as in a table that someone made up, coincide as easily as small ones.
  const bool unlikely = rows_ > 2 && sum_ / 2 / divisor_ >= kLeastUnlikelySum;
  if (is_sum(first_) && unlikely) return first_;

  const Candidate& last = sum_of_earlier_;
  if (!is_sum(last) || last.line != last_line_) return std::nullopt;
  const bool is_rollup = last.label.empty() || is_null_marker(last.label);
  const bool is_word = last.label.size() > 2 && std::ranges::none_of(last.label, is_digit);
  if (unlikely || is_rollup || (is_word && last.amount >= kLeastUnlikelySum)) return last;
  return std::nullopt;
}

std::optional<TotalsRowCheck::Candidate> TotalsRowCheck::labelled_last() const {
  if (labelled_.line == 0 || labelled_.line != last_line_) return std::nullopt;
  return labelled_;
}

}  // namespace skewbench
