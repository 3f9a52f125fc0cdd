#include <skewbench/core/text.h>
#include <skewbench/harness/findings/words.h>
#include <skewbench/harness/report/grid.h>
#include <skewbench/harness/report/report.h>

#include <algorithm>
#include <span>

namespace skewbench {
namespace {

std::string step_grid(std::span<const findings::SheetRow> nodes) {
  const bool is_timed = nodes[0].has("requests_per_s");
  Grid grid(is_timed ? "lrrrrrrrl" : "lrrrrl");
  const auto add = [&](std::vector<std::string> cells) {
    if (!is_timed) cells.erase(cells.end() - 4, cells.end() - 1);
    grid.add(std::move(cells));
  };
  add({"", "requests", "", "keys", "", "requests", "p50", "p99", ""});
  add({"node", "predicted", "measured", "predicted", "measured", "a second", "ms", "ms", ""});
  double per_second = 0;
  for (const findings::SheetRow& row : nodes) {
    const auto count = [&](const char* column) {
      return row.has(column) ? findings::whole(row[column]) : "-";
    };
    const auto time = [&](const char* column) {
      return row.has(column) ? fmt::format("{:.3f}", row[column]) : "-";
    };
    per_second += row["requests_per_s"];
    add({findings::name_in(row, "node"), count("predicted_requests"), count("measured_requests"),
         count("predicted_keys"), count("measured_keys"), count("requests_per_s"), time("p50_ms"),
         time("p99_ms"), findings::differs_from_prediction(row) ? "differs" : ""});
  }
  if (is_timed && nodes.size() > 1)
    add({"all", "", "", "", "", findings::whole(per_second), "", "", ""});
  return grid.text("  ");
}

}  // namespace

std::string live_report(const findings::RunTables& run) {
  const findings::Findings found = findings::live_findings(run);
  const findings::Rows& nodes = run["live"].rows();
  std::string report = paragraphs(found, {"title"});
  for (auto first = nodes.begin(); first != nodes.end();) {
    const double step = (*first)["step"];
    const auto end =
        std::find_if(first, nodes.end(), [&](const auto& row) { return row["step"] != step; });
    report += fmt::format("\nStep {}", step);
    for (const findings::SheetRow& row : run["live_steps"].rows()) {
      if (row["step"] == step && row.has("change"))
        report += ", after " + printable(row.text("change"));
    }
    report += '\n' + step_grid({first, end});
    first = end;
  }
  std::string remarks;
  for (const findings::Finding& finding : found) {
    if (finding.topic == "live" && finding.subject.empty())
      remarks += wrapped(finding.text, "  * ");
  }
  const std::string& verdict =
      std::ranges::find(found, "headline", &findings::Finding::topic)->text;
  return report + (remarks.empty() ? "" : '\n' + remarks) + '\n' +
         wrapped(lower_case(verdict), "Verdict: ");
}

}  // namespace skewbench
