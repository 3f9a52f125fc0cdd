#include <skewbench/harness/report/grid.h>
#include <skewbench/harness/report/report.h>

namespace skewbench {

Needs report_needs(std::span<const Scenario> scenarios) {
  const bool alone = scenarios.size() == 1;
  const bool may_change = alone && !scenarios[0].source->stats && !scenarios[0].source->is_steady();
  return {.hot_keys = alone,
          .diagnosis = true,
          .partitions = alone && scenarios[0].course->stages[0].dealt_partitions() > 0,
          .timeline = may_change || (alone && scenarios[0].is_timed()),
          .slo_load = true,
          .later_steps = alone,
          .lookup_rate = true,
          .lookup_times = alone,
          .bursts = true,
          .patterns = alone && scenarios[0].source->is_trace(),
          .steady_misses = true};
}

void spare_unseen_replays(std::span<Scenario> scenarios, const Needs& needs) {
  for (Scenario& scenario : scenarios) {
    // A trace's warm-up is checked by replaying it.
    scenario.is_simulated &= needs.shows_operations() || scenario.source->warmup > 0 ||
                             (scenario.is_timed() && (needs.heat || needs.flows)) ||
                             scenario.mitigation->traits().state == DataPath::kMove;
  }
}

std::string paragraphs(const findings::Findings& found,
                       std::initializer_list<std::string_view> topics, std::string_view lead) {
  std::string text;
  for (const findings::Finding& finding : found) {
    if (std::ranges::count(topics, finding.topic) == 0 || finding.text.empty()) continue;
    text += wrapped(finding.text, lead);
    if (!finding.command.empty()) text += wrapped_command(finding.command, lead.size() + 2);
  }
  return text;
}

std::string text_report(findings::RunTables& run) {
  if (run["live"].exists()) return live_report(run);
  const findings::Rows& summary = run["summary"].rows();
  if (!run.is_from("advise") && !summary.empty())
    return summary.size() == 1 ? scenario_report({run, summary[0]}) : comparison_report(run);
  const findings::Findings found = findings::findings_of(run);
  std::vector<std::string> parts{paragraphs(found, {"title"}), paragraphs(found, {"headline"}),
                                 paragraphs(found, {"advice", "latency"}, "  "),
                                 paragraphs(found, {"about"})};
  std::erase(parts, "");
  return joined(parts, "\n");
}

}  // namespace skewbench
