#include <skewbench/core/csv_reader.h>
#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/findings/sheet.h>
#include <skewbench/harness/study/axes.h>

#include <limits>

namespace skewbench::findings {

std::string_view SheetRow::cell(std::string_view column) const {
  const auto place = sheet_->places_.find(column);
  if (place == sheet_->places_.end()) return {};
  const std::size_t* const start = &sheet_->starts_[index_ * sheet_->kept_.size() + place->second];
  return std::string_view(sheet_->cells_).substr(start[0], start[1] - start[0]);
}

std::string SheetRow::text(std::string_view column) const {
  return unescaped(cell(column)).value_or(std::string(cell(column)));
}

double SheetRow::operator[](std::string_view column) const {
  const std::string_view digits = cell(column);
  if (digits.empty()) return 0;
  if (digits == "inf") return std::numeric_limits<double>::infinity();
  if (const auto number = try_real(digits)) return *number;
  throw RunError("{}.csv is damaged: its {} holds {}, which is no number", sheet_->table_, column,
                 in_quotes(digits));
}

void Sheet::read(LineReader& lines) {
  CsvReader reader(lines, ',');
  if (!exists() && reader.next()) {
    const bool has_scenarios = !table_.starts_with("live");
    for (const std::string_view column : reader.fields()) {
      if (table_ == "summary" || !has_scenarios ||
          std::ranges::count(study_axes(), column, &Axis::column) == 0) {
        places_.emplace(column, kept_.size());
        kept_.push_back(width_);
      }
      ++width_;
    }
    if (has_scenarios && reader.fields()[0] != "scenario")
      fail_at_line(reader.line(), "this is not the comma-separated header that skewbench wrote");
  }
  while (exists() && reader.next()) {
    reader.require_width(width_);
    const std::uint64_t scenario = try_count(reader.fields()[0]).value_or(0);
    if (!only_.empty() && !only_.contains(scenario)) continue;
    for (const std::size_t column : kept_)
      starts_.push_back((cells_ += reader.fields()[column]).size());
    by_scenario_[scenario].push_back(rows_.emplace_back(*this, rows_.size()));
  }
}

const Rows& Sheet::rows_of(std::uint64_t scenario) const {
  static const Rows none;
  const auto found = by_scenario_.find(scenario);
  return found == by_scenario_.end() ? none : found->second;
}

}  // namespace skewbench::findings
