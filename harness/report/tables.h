#pragma once

#include <skewbench/core/catalog.h>
#include <skewbench/harness/report/results_folder.h>
#include <skewbench/harness/report/table_writer.h>
#include <skewbench/harness/study/axes.h>

#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace skewbench {

struct TableInfo {
  std::string_view name;
  std::string_view summary;
  std::vector<Param> params;
  Needs needs;
  /// Between the axes that every table starts with and those that it ends with.
  std::vector<std::string_view> columns;
  std::function<void(const Result& result, TableWriter& writer)> write_rows;
  /// Those of `columns` that hold no numbers, in the tables that a Requirement can name.
  std::vector<std::string_view> text_columns;

  std::vector<std::string_view> all_columns() const;
};

const Catalog<TableInfo>& result_tables();

/// The results must have been measured with at least `table.needs`, timings aside.
void write_table(const TableInfo& table, std::span<const Result> results, Format format,
                 Output& out);

/// Every table, for a results folder. They refer to the results.
std::vector<FolderTable> folder_tables(std::span<const Result> results, const Needs& needs);

/// It keeps a view of a text.
Cell axis_cell(const AxisValue& value);
/// Empty if the source lacks the measure.
Cell amount_cell(const Result& result, const Load& load, Measure measure);
Cell lookup_rate_cell(const Result& result);

inline Cell text_cell(std::string_view text) { return text.empty() ? Cell() : Cell(text); }
inline Cell node_cell(const Cluster& cluster, NodeId node) {
  return node == kNoNode ? Cell() : Cell(cluster[node].name);
}

/// The names of the nodes, joined by spaces.
std::string node_names(const Cluster& cluster, std::span<const NodeId> nodes);

}  // namespace skewbench
