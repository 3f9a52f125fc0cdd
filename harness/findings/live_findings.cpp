#include <skewbench/core/text.h>
#include <skewbench/harness/findings/findings.h>
#include <skewbench/harness/findings/words.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace skewbench::findings {
namespace {

/// How far a count is from its prediction; 0 if it was not measured.
double error_in(const SheetRow& row, const std::string& count) {
  const std::string measured = "measured_" + count;
  return row.has(measured) ? std::abs(row[measured] - row["predicted_" + count]) : 0;
}

bool is_lab(const Rows& steps) { return !steps.empty() && steps[0].is("servers", "lab"); }

std::string title_of(const Rows& nodes, const Rows& steps) {
  if (steps.empty()) {
    std::set<std::string_view> names;
    for (const SheetRow& row : nodes) names.insert(row.cell("node"));
    return "Real servers: " + counted(names.size(), "node");
  }
  const SheetRow& first = steps[0];
  return printable(
      fmt::format("{} under {}{}, on {}", first.text("workload"), first.text("strategy"),
                  first.is("mitigation", "none") ? "" : ", with " + first.text("mitigation"),
                  is_lab(steps)                    ? "shards in one server"
                  : first.is("servers", "cluster") ? "masters of a real cluster"
                                                   : "shards"));
}

/// Its subject says `match` if every count was measured and is as predicted.
Finding verdict_on(const Rows& nodes, const Rows& steps) {
  double compared = 0;
  double different = 0;
  double unmeasured = 0;
  const auto add = [&](const Rows& rows, const std::string& count) {
    for (const SheetRow& row : rows) {
      if (row.has("predicted_" + count)) ++(row.has("measured_" + count) ? compared : unmeasured);
      different += error_in(row, count) > 0 ? 1 : 0;
    }
  };
  add(is_lab(steps) ? steps : nodes, "requests");
  add(nodes, "keys");
  add(steps, "moved_keys");
  const std::string counts = counted(compared, "count") + (steps.empty() ? " by node" : "");
  if (compared == 0) return {"headline", "Nothing was measured."};
  if (different > 0) {
    return {"headline", fmt::format("The servers differ from the prediction in {} of {}.",
                                    whole(different), counts)};
  }
  const std::string match = "The servers match the prediction in all " + counts;
  if (unmeasured == 0) return {"headline", match + '.', "match"};
  return {"headline",
          fmt::format("{} that could be measured; {} could not.", match, whole(unmeasured))};
}

std::string largest_difference(const Rows& nodes, const std::string& count) {
  const std::string measured = "measured_" + count;
  if (std::ranges::none_of(nodes, [&](const SheetRow& row) { return row.has(measured); }))
    return fmt::format("The {} were not measured node by node.", count);
  const SheetRow worst =
      std::ranges::max(nodes, {}, [&](const SheetRow& row) { return error_in(row, count); });
  if (error_in(worst, count) == 0)
    return fmt::format("Measured and predicted {} are equal wherever both are known.", count);
  return fmt::format(
      "The largest difference in {} is on {} at step {}: {} measured, against {} predicted.", count,
      name_in(worst, "node"), whole(worst["step"]), whole(worst[measured]),
      whole(worst["predicted_" + count]));
}

}  // namespace

bool differs_from_prediction(const SheetRow& node) {
  return error_in(node, "requests") > 0 || error_in(node, "keys") > 0;
}

Findings live_findings(const RunTables& run) {
  const Rows& nodes = run["live"].rows();
  const Rows& steps = run["live_steps"].rows();  // Release 0.1.0 has only notes in its place.
  Findings found{{"title", title_of(nodes, steps)}, verdict_on(nodes, steps)};
  for (const std::string count : {"requests", "keys"})
    found.push_back({"live", largest_difference(nodes, count), count});

  const auto slowest =
      std::ranges::max_element(nodes, {}, [](const SheetRow& r) { return r["p99_ms"]; });
  if (slowest != nodes.end() && slowest->has("p99_ms")) {
    found.push_back(
        {"latency",
         fmt::format(
             "The highest p99 is {:.3f} ms, on {} at step {}. Rates and latencies depend on "
             "this client, the network and the servers' other work.",
             (*slowest)["p99_ms"], name_in(*slowest, "node"), whole((*slowest)["step"]))});
  }

  // What the table of nodes has no place for. A run also keeps these among its notes.
  const auto remark = [&](const std::string& text) {
    if (std::ranges::count(found, text, &Finding::text) == 0) found.push_back({"live", text});
  };
  for (const SheetRow& step : steps) {
    const auto compare = [&](std::string_view what, const std::string& count) {
      if (!step.has("measured_" + count)) return;
      remark(fmt::format("step {}: {}: {} predicted, {} measured", step.cell("step"), what,
                         whole(step["predicted_" + count]), whole(step["measured_" + count])));
    };
    compare("keys moved", "moved_keys");
    if (is_lab(steps))
      compare("requests of all shards, which share one server's counters", "requests");
  }
  for (const std::string& note : run.notes()) remark(printable(note));
  return found;
}

std::vector<std::string> live_remarks(const Findings& found) {
  std::vector<std::string> remarks;
  for (const Finding& finding : found) {
    if (finding.subject.empty() && (finding.topic == "live" || finding.topic == "headline"))
      remarks.push_back(finding.text);
  }
  return remarks;
}

}  // namespace skewbench::findings
