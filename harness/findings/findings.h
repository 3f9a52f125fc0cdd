#pragma once

// What the results say, in words. Findings are a pure function of the tables, so the terminal,
// `skewbench report` and the page cannot disagree. A column that a table lacks is never guessed.

#include <skewbench/harness/findings/cases.h>
#include <skewbench/harness/findings/run_tables.h>

#include <optional>
#include <string>
#include <vector>

namespace skewbench::findings {

/// A load that is no more than this over its share counts as even.
inline constexpr double kEvenLoad = 1.05;

/// All its text is printable.
struct Finding {
  std::string_view topic;
  std::string text;
  std::string subject;  ///< The node, key, step, remedy or term that it is about, if any.
  std::string command;  ///< One that shows it, if any.
  std::optional<std::uint64_t> scenario;
};

using Findings = std::vector<Finding>;

/// Those of the run as a whole, then those of each scenario. In a sweep the first of these is
/// Cases::subject(), and in a very large one it is the only one.
Findings findings_of(RunTables& run);

std::string findings_json(const Findings& findings);

// The parts of that.

Findings scenario_findings(const ScenarioTables& tables);
/// The topics `cause`, `measure` and `pattern`.
Findings cause_findings(const ScenarioTables& tables);
/// How far the windows exceed chance, if they do, and what `cause` has not said of the worst.
std::string burst_text(const ScenarioTables& tables);
/// Whether it is a trace or has a timed step, or its timeline may have been asked for.
bool shows_timeline(const ScenarioTables& tables);
/// The rows of `timeline`, without a last one so short that chance makes it look like a burst.
Rows full_windows(const ScenarioTables& tables);
/// The topics `misses` and `transition`.
Findings transition_findings(const ScenarioTables& tables);
/// The target for p99, as in `20 service times` or `5 ms`.
std::string slo_in(const SheetRow& summary);
Findings remedy_findings(const ScenarioTables& tables);
/// What a mitigation costs, as phrases.
std::vector<std::string> costs_in(const SheetRow& summary);

Findings comparison_findings(const RunTables& run, const Cases& cases);
Findings advice_findings(const RunTables& run);
Findings live_findings(const RunTables& run);
/// Those of them that its table of nodes cannot show, and the verdict unless that is a full match.
std::vector<std::string> live_remarks(const Findings& found);
bool differs_from_prediction(const SheetRow& node);
/// What the mitigations and terms of the run are.
Findings about_findings(const RunTables& run);

}  // namespace skewbench::findings
