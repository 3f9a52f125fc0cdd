#pragma once

#include <skewbench/harness/report/results_folder.h>
#include <skewbench/harness/report/table_writer.h>

#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench {

/// A small table that is filled first, and then written as often as needed.
class HeldTable {
 public:
  HeldTable(std::string name, std::vector<std::string_view> columns)
      : name_(std::move(name)), columns_(std::move(columns)) {}
  HeldTable(HeldTable&&) = default;

  /// It keeps no views.
  void add(std::vector<Cell> row) {
    for (Cell& cell : row) {
      if (auto* const text = std::get_if<std::string_view>(&cell))
        *text = texts_.emplace_back(*text);
    }
    rows_.push_back(std::move(row));
  }

  void write(Format format, Output& out) const {
    TableWriter writer(out, format, columns_);
    for (const std::vector<Cell>& row : rows_) writer.add(row);
    writer.finish();
  }

  /// It refers to this table.
  FolderTable file() const {
    return {name_, [this](Output& out) { write(Format::kCsv, out); }};
  }

 private:
  std::string name_;
  std::vector<std::string_view> columns_;
  std::vector<std::vector<Cell>> rows_;
  std::deque<std::string> texts_;
};

}  // namespace skewbench
