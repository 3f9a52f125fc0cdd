#include <skewbench/harness/findings/findings.h>
#include <skewbench/harness/findings/words.h>
#include <skewbench/harness/report/grid.h>

namespace skewbench::findings {
namespace {

std::string remedy_text(const SheetRow& remedy, const ScenarioTables& tables) {
  const bool is_in_window = remedy.has("window_change");
  std::string text = fmt::format(
      "{}{}: the busiest {} does {} less{}", remedy.is("remedy", "strategy") ? "strategy " : "",
      printable(remedy.text("change")), tables.system().node,
      percent(1 - remedy[is_in_window ? "window_change" : "peak_change"]),
      is_in_window ? " in the worst window" : "");
  // Where nodes may be added the fair share changes too, and the new peak load would mislead.
  if (!is_in_window && !remedy.is("remedy", "nodes") && !remedy.is("remedy", "replica-reads"))
    text += fmt::format(" (peak load {:.2f})", tables.summary["peak_load"] * remedy["peak_change"]);
  if (remedy.is("remedy", "replica-reads") && remedy["moved_key_share"] > 0) {
    text += fmt::format(", and {} of those copies are new", percent(remedy["moved_key_share"]));
  } else if (remedy.has("moved_key_share")) {
    text += remedy["moved_key_share"] == 0
                ? ", and no key moves"
                : fmt::format(", and {} of the keys move", percent(remedy["moved_key_share"]));
  }
  return text + ".";
}

std::string why_nothing_helps(const ScenarioTables& tables) {
  const SheetRow& row = tables.summary;
  if (row.is("cause", "none")) return "the load is already even";
  if (row.is("cause", "few-requests")) return "the input is too short to show a real imbalance";
  const std::string tried =
      fmt::format("no change that was tried takes 2% off the busiest {}", tables.system().node);
  if (row.is("cause", "bursts")) return tried + " in its worst window";
  if (row["floor_load"] < row["peak_load"] / kEvenLoad) return tried;
  return fmt::format(
      "no placement gets below {:.2f}, {}and {}", row["floor_load"],
      row["writes"] > 0 ? percent(row["writes"]) + " of the requests are writes, " : "", tried);
}

}  // namespace

Findings remedy_findings(const ScenarioTables& tables) {
  Findings found;
  for (const SheetRow& remedy : tables.rows("remedies")) {
    found.push_back(
        {"remedy", remedy_text(remedy, tables), name_in(remedy, "remedy"), command_in(remedy)});
  }
  if (found.empty() && tables.run["remedies"].exists() && !tables.is_mitigated())
    found.push_back({"remedy", "Nothing here helps, because " + why_nothing_helps(tables) + "."});
  return found;
}

}  // namespace skewbench::findings
