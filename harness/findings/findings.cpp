#include <skewbench/harness/findings/findings.h>
#include <skewbench/harness/findings/words.h>

#include <nlohmann/json.hpp>

namespace skewbench::findings {
namespace {

/// The summary rows of the scenarios that get findings of their own, with the subject first.
Rows detailed_scenarios(const Rows& all, const SheetRow& subject) {
  constexpr std::size_t kMostDetailed = 2000;
  Rows detailed{subject};
  if (all.size() > kMostDetailed) return detailed;
  std::ranges::copy_if(all, std::back_inserter(detailed),
                       [&](const SheetRow& row) { return row.scenario() != subject.scenario(); });
  return detailed;
}

void explain_once(const MitigationInfo& mitigation, Findings& found) {
  const auto explains_it = [&](const Finding& finding) {
    return finding.topic == "about" && finding.subject == mitigation.name;
  };
  if (std::ranges::any_of(found, explains_it)) return;
  found.push_back(
      {"about",
       sentences({fmt::format("{}: {}.", mitigation.name, mitigation.summary),
                  mitigation.asks.empty() ? "" : fmt::format("It needs {}.", mitigation.asks)}),
       std::string(mitigation.name)});
}

}  // namespace

Findings about_findings(const RunTables& run) {
  Findings found;
  std::set<std::string_view> seen;
  bool has_latency = false;
  for (const SheetRow& row : run["summary"].rows()) {
    has_latency |= row.has("p99");
    if (!seen.insert(row.cell("mitigation")).second) continue;
    const auto stack = mitigations_in(row, run.catalogs());
    if (!stack || stack->is_none()) continue;
    for (const MitigationChoice& layer : stack->layers) explain_once(*layer.info, found);
  }
  if (has_latency) {
    found.push_back({"about",
                     "Offered load is the traffic as a part of what all the nodes could serve if "
                     "it were even: 0.5 is half.",
                     "offered load"});
    found.push_back({"about",
                     "p99 is the latency that 99% of requests stay within, in mean service times: "
                     "1 is what an idle node takes, and inf means that a queue grows without end. "
                     "It is simulated, with one queue a node and no network.",
                     "p99"});
  }
  return found;
}

Findings findings_of(RunTables& run) {
  if (run["live"].exists()) return live_findings(run);
  Findings found;
  const auto add = [&](Findings more) { std::ranges::move(more, std::back_inserter(found)); };
  const Rows& summary = run["summary"].rows();
  if (run.is_from("advise")) {
    add(advice_findings(run));
  } else if (summary.empty()) {
    add({{"headline", "This part has no scenarios."}});
  } else {
    const Cases cases(run);
    if (summary.size() > 1) add(comparison_findings(run, cases));
    const Rows detailed = detailed_scenarios(summary, cases.subject().example());
    if (detailed.size() == 1) run.focus_on({detailed[0].scenario()});
    for (const SheetRow& row : detailed) add(scenario_findings({run, row}));
  }
  add(about_findings(run));
  for (const SheetRow& remedy : run["remedies"].rows()) {
    if (const auto offered = run.catalogs().mitigations.find(remedy.cell("remedy")))
      explain_once(*offered, found);
  }
  return found;
}

std::string findings_json(const Findings& findings) {
  using Json = nlohmann::ordered_json;
  std::vector<std::string> objects;
  for (const Finding& finding : findings) {
    const Json object{
        {"scenario", finding.scenario ? Json(*finding.scenario) : Json()},
        {"topic", finding.topic},
        {"subject", finding.subject.empty() ? Json() : Json(finding.subject)},
        {"text", finding.text + (finding.command.empty() ? "" : " `" + finding.command + "`")}};
    objects.push_back(object.dump());
  }
  return "[\n" + joined(objects, ",\n") + "\n]\n";
}

}  // namespace skewbench::findings
