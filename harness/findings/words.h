#pragma once

// How findings write the cells of tables. All that these return is printable.

#include <skewbench/core/numbers.h>
#include <skewbench/harness/catalogs.h>
#include <skewbench/harness/findings/sheet.h>

#include <string>
#include <string_view>
#include <vector>

namespace skewbench::findings {

std::string whole(double number);
std::string two_decimals(double number);
/// `1 key`, `1,000 keys`.
std::string counted(double count, std::string_view noun);
/// `1.20 to 1.45`, or one number if they read the same.
std::string range_text(double low, double high);
/// `a`, `a and b`, `a, b and c`.
std::string listed(std::vector<std::string> items);
/// Joins those that are not empty.
std::string sentences(std::vector<std::string> parts);

/// A key or a node's name, cut short if it is long.
std::string name_in(const SheetRow& row, std::string_view column);
/// A shell reads it back only with the table's escapes, as shell_word() says.
std::string command_in(const SheetRow& row);
/// A node's whole name, as in `master a`, where its system has a word of its own for one.
std::string node_in(const SheetRow& row, std::string_view column, const SystemRules& system);
/// A node's name, with its noun in front if it would otherwise read as a count.
std::string node_called(std::string_view name, const SystemRules& system);

/// Whether this row of `movement` gives keys of a log another partition.
bool repartitions_log(const SheetRow& step, const SystemRules& system);

/// Nothing if the spec is not of these catalogs, as in results from another program.
std::optional<MitigationStack> mitigations_in(const SheetRow& summary, const Catalogs& catalogs);
/// An axis of the summary for people to read; empty where it is not worth saying.
std::string axis_in(const SheetRow& summary, std::string_view column, const Catalogs& catalogs);

}  // namespace skewbench::findings
