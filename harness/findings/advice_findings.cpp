#include <skewbench/harness/findings/findings.h>
#include <skewbench/harness/findings/words.h>

namespace skewbench::findings {
namespace {

/// Older folders have it only in the command, or leave it to a file of options.
std::optional<double> target_of(const RunTables& run) {
  constexpr double kFirstDefaultTarget = 1.25;
  const Rows& rows = run["summary"].rows();
  if (!rows.empty() && rows[0].has("target")) return rows[0]["target"];
  if (const auto typed = run.option("--target")) return try_real(*typed);
  return run.option("--config") ? std::nullopt : std::optional(kFirstDefaultTarget);
}

std::string choice_name(const SheetRow& row, const Catalogs& catalogs) {
  const std::string placement =
      fmt::format("{} with {}", axis_in(row, "strategy", catalogs), counted(row["nodes"], "node"));
  return row.is("mitigation", "none") ? placement
                                      : axis_in(row, "mitigation", catalogs) + " on " + placement;
}

Finding choice_finding(const SheetRow& row, const Catalogs& catalogs) {
  std::string text =
      fmt::format("{} gives peak load {:.2f}", choice_name(row, catalogs), row["peak_load"]);
  if (row["window_peak_load"] > 1.2 * row["peak_load"])
    text += fmt::format(", and {:.2f} in its worst window", row["window_peak_load"]);
  if (row.has("tier_load")) text += fmt::format(", and {:.2f} in its tier", row["tier_load"]);
  if (const auto costs = costs_in(row); !costs.empty()) text += ": " + joined(costs, "; ");
  text += ".";
  if (row["trials"] > 0) {
    text += fmt::format(" It held the target in {} of {} that the search did not see.",
                        whole(row["held"]), counted(row["trials"], "trial"));
  }
  return {"advice", text, choice_name(row, catalogs), command_in(row), row.scenario()};
}

}  // namespace

Findings advice_findings(const RunTables& run) {
  const Sheet& summary = run["summary"];
  const Rows& rows = summary.rows();
  const std::optional<double> target = target_of(run);
  const std::string goal = target ? fmt::format("the target of {:.2f}", *target) : "the target";
  const auto chosen = std::ranges::find_if(rows, [&](const SheetRow& row) {
    return row.is("is_chosen") || !summary.has_column("is_chosen");
  });

  Findings found{{"title", rows.empty()
                               ? "Advice"
                               : "Advice for " + axis_in(rows[0], "workload", run.catalogs())}};
  std::string now;
  bool needs_nothing = false;
  if (!rows.empty() && rows[0].has("peak_load_now")) {
    now = fmt::format("Peak load is {:.2f} now.", rows[0]["peak_load_now"]);
    needs_nothing = chosen != rows.end() && chosen->is("mitigation", "none") &&
                    rows[0]["peak_load_now"] <= target.value_or(0);
  } else if (chosen != rows.end() && !chosen->is("mitigation", "none") &&
             (*chosen)["floor_load"] > kEvenLoad) {
    now = fmt::format("Without a mitigation no placement gets peak load below {:.2f}.",
                      (*chosen)["floor_load"]);
  }
  found.push_back(
      {"headline",
       sentences({now, chosen == rows.end() ? fmt::format("Nothing that was tried holds {}.", goal)
                       : needs_nothing
                           ? fmt::format("That meets {}: change nothing.", goal)
                           : fmt::format("For {} the first choice is {}, which gives {:.2f}.", goal,
                                         choice_name(*chosen, run.catalogs()),
                                         (*chosen)["peak_load"])})});
  for (const SheetRow& row : rows) found.push_back(choice_finding(row, run.catalogs()));
  for (const std::string& note : run.notes()) found.push_back({"advice", printable(note)});
  return found;
}

}  // namespace skewbench::findings
