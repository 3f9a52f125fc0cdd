#include <skewbench/core/csv_file.h>
#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/report/requirement.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace skewbench {
namespace {

constexpr std::array<std::string_view, 5> kComparisons{"<", "<=", ">", ">=", "=="};

bool holds_text(const TableInfo& table, std::string_view column) {
  const auto axis = std::ranges::find(study_axes(), column, &Axis::column);
  return axis != study_axes().end() ? axis->holds_text
                                    : std::ranges::count(table.text_columns, column) > 0;
}

std::shared_ptr<const TableInfo> table_with_column(const std::string& column) {
  std::vector<std::string> columns;
  // Of a column that both have, the summary shows only the first step that `movement` has.
  for (const std::string_view name : {"movement", "summary", "load"}) {
    auto table = result_tables().choose(name).info;
    const auto own = name == "summary" ? table->all_columns() : table->columns;
    if (std::ranges::count(own, column) > 0) return table;
    columns.insert(columns.end(), own.begin(), own.end());
  }
  const auto close = closest_word(column, columns);
  throw UsageError("the summary, movement and load tables have no column {}{}", in_quotes(column),
                   close ? fmt::format("; did you mean '{}'?", *close) : "");
}

}  // namespace

Requirement::Requirement(std::string_view text, std::span<const Scenario> scenarios) {
  const std::size_t first = std::min(text.find_first_of("<>=!"), text.size());
  const std::size_t last = std::min(text.find_first_not_of("<>=!", first), text.size());
  column_ = trimmed(text.substr(0, first));
  comparison_ = text.substr(first, last - first);
  const auto bound = try_real(trimmed(text.substr(last)));
  if (!bound || std::ranges::count(kComparisons, comparison_) == 0) {
    throw UsageError(
        "write a column, one of < <= > >= ==, and a number, in quotes: 'peak_load<=1.1'");
  }
  bound_ = *bound;
  table_ = table_with_column(column_);
  if (holds_text(*table_, column_))
    throw UsageError("{} holds text, and only numbers can be required", column_);
  const auto has_no_step = [](const Scenario& scenario) {
    return scenario.course->stages.size() == 1 && scenario.course->pending.empty();
  };
  if (table_->name == "movement" && std::ranges::any_of(scenarios, has_no_step))
    throw UsageError("{} describes a step, and there is none; add one with --resize", column_);
  if (column_ == "utilization" && !scenarios[0].units.node_rate && !scenarios[0].units.node_memory)
    throw UsageError("utilization needs what one node can take: --node-rate or --node-memory");
}

void Requirement::add_to(Needs& needs) const {
  for (bool Needs::* const need :
       {&Needs::diagnosis, &Needs::window_peak, &Needs::slo_load, &Needs::later_steps,
        &Needs::lookup_rate, &Needs::bursts, &Needs::steady_misses}) {
    needs.*need |= table_->needs.*need;
  }
}

bool Requirement::is_met_by(const std::string& cell) const {
  const double value = cell == "inf" ? INFINITY : try_real(cell).value_or(NAN);
  return (comparison_[0] == '<' && value < bound_) || (comparison_[0] == '>' && value > bound_) ||
         (comparison_.ends_with('=') && value == bound_);
}

std::optional<std::string> Requirement::failure(std::span<const Result> results) const {
  std::uint64_t rows = 0;
  std::uint64_t failed = 0;
  std::string first;
  for (const Result& result : results) {
    std::string text;
    Output out = Output::into([&](std::string_view piece) { text += piece; });
    write_table(*table_, {&result, 1}, Format::kCsv, out);
    const CsvFile table = parse_csv_file(text, std::string(table_->name), {column_});
    const auto step = table.column("change");
    const auto node = table.column("node");
    const bool has_any = std::ranges::any_of(table.rows, [&](const CsvFile::Row& row) {
      return !row.fields[*table.column(column_)].empty();
    });
    for (const CsvFile::Row& row : table.rows) {
      const std::string& cell = row.fields[table.column(column_).value()];
      // A node that is down or gone has no figure to fail by, unlike one whose load is unknown.
      if (node && has_any && cell.empty() && row.fields[*table.column("status")] != "unobserved")
        continue;
      ++rows;
      if (is_met_by(cell) || failed++ > 0) continue;
      first = fmt::format(
          "{} is {}{}{}{}", column_, cell.empty() ? "empty" : cell,
          results.size() > 1 ? fmt::format(" in scenario {}", result.scenario.number) : "",
          step ? fmt::format(" after {}", row.fields[*step]) : "",
          node ? fmt::format(" on {} at step {}", row.fields[*node],
                             row.fields[*table.column("step")])
               : "");
    }
  }
  if (failed == 0) return std::nullopt;
  return fmt::format("--require '{}{}{}' is not met{}: {}", column_, comparison_, bound_,
                     rows > 1 ? fmt::format(" by {} of {} rows", failed, rows) : "", first);
}

}  // namespace skewbench
