#pragma once

#include <skewbench/core/line_reader.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench::findings {

class Sheet;

/// One row of a Sheet, which must outlive it. A column that the table lacks reads as empty.
class SheetRow {
 public:
  SheetRow(const Sheet& sheet, std::size_t index) : sheet_(&sheet), index_(index) {}

  /// As the table has it, so with users' text escaped.
  std::string_view cell(std::string_view column) const;
  bool has(std::string_view column) const { return !cell(column).empty(); }
  bool is(std::string_view column, std::string_view value = "true") const {
    return cell(column) == value;
  }
  /// Users' text as they gave it.
  std::string text(std::string_view column) const;
  /// 0 for an empty cell. Throws RunError for one that is no number.
  double operator[](std::string_view column) const;
  std::uint64_t scenario() const { return static_cast<std::uint64_t>((*this)["scenario"]); }

 private:
  const Sheet* sheet_;
  std::size_t index_;
};

using Rows = std::vector<SheetRow>;

/// The numbers of some scenarios; none stands for all.
using Scenarios = std::set<std::uint64_t>;

/// One results table, read back from its CSV.
class Sheet {
 public:
  /// Of the tables of scenarios, which all repeat the axes, only `summary` keeps them.
  Sheet(std::string_view table, Scenarios only) : table_(table), only_(std::move(only)) {}
  Sheet(const Sheet&) = delete;
  Sheet& operator=(const Sheet&) = delete;

  /// Takes in whole lines, of which the very first is the header. Throws InputError.
  void read(LineReader& lines);

  bool exists() const { return width_ > 0; }
  bool has_column(std::string_view column) const { return places_.contains(column); }
  const Rows& rows() const { return rows_; }
  const Rows& rows_of(std::uint64_t scenario) const;

 private:
  friend class SheetRow;

  std::string table_;
  Scenarios only_;
  std::size_t width_ = 0;
  std::vector<std::size_t> kept_;                           // Columns of the file.
  std::map<std::string, std::size_t, std::less<>> places_;  // Among those.
  std::string cells_;
  std::vector<std::size_t> starts_{0};
  Rows rows_;
  std::map<std::uint64_t, Rows> by_scenario_;
};

}  // namespace skewbench::findings
