// What node caches miss, and what a step in the middle of a run costs.
#include <skewbench/harness/findings/findings.h>
#include <skewbench/harness/findings/words.h>
#include <skewbench/harness/report/grid.h>

#include <algorithm>

namespace skewbench::findings {
namespace {

std::string stretch_text(double requests, const SheetRow& summary) {
  const std::string count = counted(requests, "request");
  if (!summary.has("requests_per_s")) return count;
  return fmt::format("{} ({} at the mean rate)", count,
                     readable_seconds(requests / summary["requests_per_s"]));
}

std::string against_steady(const SheetRow& window) {
  const double steady = window["steady_misses"];
  return fmt::format(
      "{} against {}{}", whole(window["misses"]), whole(steady),
      steady > 0 ? fmt::format(" ({})", change_text(window["misses"] / steady)) : "");
}

std::string extra_misses_text(const ScenarioTables& tables, const SheetRow& step) {
  const Rows& windows = tables.rows("misses");
  if (!step.has("extra_misses") || windows.empty()) return "";
  const double extra = step["extra_misses"];
  const std::string total =
      extra == 0 ? "In all, the origin gets as many misses as it would without the step."
                 : fmt::format("In all, the origin gets {} {} than it would without the step.",
                               whole(std::abs(extra)),
                               fmt::format("{} {}", extra > 0 ? "more" : "fewer",
                                           std::abs(extra) == 1 ? "miss" : "misses"));
  const SheetRow worst =
      std::ranges::max(windows, {}, [](const SheetRow& row) { return row["extra_misses"]; });
  if (worst["extra_misses"] <= 0) return total;
  return sentences(
      {total,
       fmt::format("The window with the most extra, {} from number {}, has {}.",
                   counted(worst["requests"], "request"), whole(worst["first_request"]),
                   against_steady(worst)),
       step.has("settles_after")
           ? fmt::format("From {} after the step on, no window has over {} of that extra.",
                         stretch_text(step["settles_after"], tables.summary),
                         percent(kSettledMisses))
           : fmt::format("It has not died down when the run ends: the last window has {}.",
                         against_steady(windows.back()))});
}

/// The worst of the windows while keys are copied, beside the worst of those before.
std::string strain_text(const ScenarioTables& tables) {
  Rows before;
  Rows during;
  for (const SheetRow& window : full_windows(tables)) {
    if (window["step"] == 0) before.push_back(window);
    if (window["migration_ops"] > 0) during.push_back(window);
  }
  if (during.empty()) return "";
  const auto worst_of = [](const Rows& windows) {
    return std::ranges::max(windows, {}, [](const SheetRow& row) { return row["peak_load"]; });
  };
  return fmt::format(
      "Meanwhile the worst window has peak load {:.2f}, on {}{}.", worst_of(during)["peak_load"],
      node_in(worst_of(during), "hottest_node", tables.system()),
      before.empty()
          ? ""
          : fmt::format("; before the step the worst had {:.2f}", worst_of(before)["peak_load"]));
}

std::string copying_text(const ScenarioTables& tables, const SheetRow& step) {
  if (!step.has("migration_ops")) return "";
  if (step["migration_ops"] == 0)
    return step.has("settles_after") ? "No key is copied." : "The run ends before a key is copied.";
  std::string text =
      step.has("settles_after")
          ? fmt::format("Copying the keys that move takes {}, and",
                        stretch_text(step["settles_after"], tables.summary))
          : fmt::format("When the run ends, {} of the keys that move have been copied, which took",
                        percent(step["copied_share"]));
  text += fmt::format(" {} on senders and receivers", counted(step["migration_ops"], "operation"));
  if (const Rows& nodes = tables.rows("load"); !nodes.empty()) {
    const SheetRow most =
        std::ranges::max(nodes, {}, [](const SheetRow& row) { return row["migration_ops"]; });
    text += fmt::format("; {} does {} of them", node_in(most, "node", tables.system()),
                        whole(most["migration_ops"]));
  }
  return sentences({text + ".", strain_text(tables)});
}

}  // namespace

Findings transition_findings(const ScenarioTables& tables) {
  const SheetRow& row = tables.summary;
  Findings found;
  if (row.has("miss_share")) {
    found.push_back(
        {"misses",
         fmt::format(
             "With room for {} on each {}, the origin gets {:.3g} misses for every 100 reads.",
             counted(row["node_cache"], "key"), tables.system().node, 100 * row["miss_share"])});
  }
  const Rows& steps = tables.rows("movement");
  if (steps.empty() || !steps[0].has("at_request")) return found;
  const SheetRow& step = steps[0];
  found.push_back({"transition",
                   sentences({fmt::format("The step {} comes after {}.", name_in(step, "change"),
                                          counted(step["at_request"], "request")),
                              extra_misses_text(tables, step), copying_text(tables, step)}),
                   name_in(step, "change")});
  return found;
}

}  // namespace skewbench::findings
