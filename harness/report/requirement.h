#pragma once

#include <skewbench/harness/report/tables.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace skewbench {

/// A bound on a numeric column of `summary`, `movement` or `load`, such as `peak_load<=1.1`.
class Requirement {
 public:
  /// Throws UsageError, also if one of the scenarios would have no row to check.
  Requirement(std::string_view text, std::span<const Scenario> scenarios);

  /// Adds what it takes to fill the column.
  void add_to(Needs& needs) const;

  /// What failed, if any row did. Cells are judged as CSV prints them, and an empty one fails.
  std::optional<std::string> failure(std::span<const Result> results) const;

 private:
  bool is_met_by(const std::string& cell) const;

  std::string column_;
  std::string comparison_;
  double bound_ = 0;
  std::shared_ptr<const TableInfo> table_;
};

}  // namespace skewbench
