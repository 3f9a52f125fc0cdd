#pragma once

// The readable reports: the findings, among grids that are drawn from the same tables. Their text
// is printable and fits 80 columns.

#include <skewbench/harness/findings/findings.h>

#include <span>
#include <string>

namespace skewbench {

/// What text_report() needs for these scenarios, of which a part may have none.
Needs report_needs(std::span<const Scenario> scenarios);

/// Has those only counted whose simulation would not show in an output with these needs.
void spare_unseen_replays(std::span<Scenario> scenarios, const Needs& needs);

/// The report of any run.
std::string text_report(findings::RunTables& run);

/// One scenario in full: a bar per node, why it is uneven, what helps, the hottest keys, the
/// resize.
std::string scenario_report(const findings::ScenarioTables& tables);

/// One row for each scenario that differs in more than its seed, with the median and the range
/// over seeds. Mitigations are ranked by peak load.
std::string comparison_report(findings::RunTables& run);

/// A grid for each step of `live`, and its verdict.
std::string live_report(const findings::RunTables& run);

/// The findings of these topics, a paragraph each, with their commands below them.
std::string paragraphs(const findings::Findings& found,
                       std::initializer_list<std::string_view> topics, std::string_view lead = "");

}  // namespace skewbench
