#include <skewbench/harness/findings/findings.h>
#include <skewbench/harness/findings/words.h>
#include <skewbench/harness/report/costs.h>
#include <skewbench/harness/report/grid.h>
#include <skewbench/strategies/logs.h>

#include <cmath>

namespace skewbench::findings {
namespace {

std::string setting_text(const ScenarioTables& tables) {
  const SheetRow& row = tables.summary;
  const auto axis = [&](std::string_view column) {
    return axis_in(row, column, tables.run.catalogs());
  };
  std::string text = fmt::format("{} on {}, {}", axis("workload"), axis("strategy"),
                                 counted(row["nodes"], tables.system().node));
  if (!axis("partitions").empty())
    text += ", " + counted(row["partitions"], tables.system().partition);
  if (row["copies"] > 1)
    text += fmt::format(", {} copies, reads from {}", axis("copies"), axis("reads"));
  return tables.is_mitigated() ? text + ", with " + axis("mitigation") : text;
}

std::string size_text(const ScenarioTables& tables) {
  const SheetRow& row = tables.summary;
  std::vector<std::string> facts;
  if (row.has("total_keys")) facts.push_back(counted(row["total_keys"], "key"));
  if (row.has("total_requests")) {
    facts.push_back(counted(row["total_requests"], "request"));
    if (row["writes"] > 0) facts.back() += fmt::format(" ({} writes)", percent(row["writes"]));
  }
  if (row.has("requests_per_s"))
    facts.push_back(readable_count(row["requests_per_s"]) + " a second");
  if (row.has("total_bytes")) facts.push_back(readable_bytes(row["total_bytes"]) + " of traffic");
  if (row.has("total_stored_bytes"))
    facts.push_back(readable_bytes(row["total_stored_bytes"]) + " stored");
  if (!tables.is_stats()) facts.push_back("hash " + printable(row.text("hash")));
  if (!tables.is_stats() && !tables.is_trace()) facts.push_back("seed " + name_in(row, "seed"));
  if (row.is("is_exact")) facts.emplace_back("exact shares");
  if (row.has("key_sample") && row["key_sample"] < 1)
    facts.push_back(fmt::format("key figures from a {} sample", percent(row["key_sample"])));
  return joined(facts, ", ");
}

/// Ends the sentence that names the peak load.
std::string capacity_text(const ScenarioTables& tables) {
  const SheetRow& row = tables.summary;
  const double peak = row["peak_load"];
  if (row.has("resize_at") || (!tables.is_mitigated() && row.is("cause", "few-requests")))
    return ".";
  if (const Rows& bursts = tables.rows("bursts");
      !tables.is_mitigated() && row.is("cause", "bursts") && !bursts.empty()) {
    return fmt::format(
        ", over the whole run. In the worst window {} has {:.2f}, and saturates at {} "
        "of the cluster's capacity.",
        node_in(bursts[0], "node", tables.system()), bursts[0]["peak_load"],
        percent(1 / bursts[0]["peak_load"]));
  }
  if (limiting_load(row) > peak) {
    return fmt::format(
        ". The tier in front has load {:.2f}, so it saturates first, at {} of the "
        "cluster's capacity.",
        row["tier_load"], percent(row["usable_capacity"]));
  }
  const double capacity = row["usable_capacity"];
  // Older tables took it from the peak even for a mitigation that spreads more as traffic rises.
  if (!row.has("usable_capacity") || std::isinf(capacity) || row["slo_load"] > kEvenLoad * capacity)
    return ".";
  if (std::abs(capacity * peak - 1) > 0.005)
    return fmt::format(". The cluster saturates at {} of its capacity.", percent(capacity));
  const bool hides_work = row["absorbed"] > 0 && !row.has("tier_load");
  return fmt::format(": it {} at {} of the cluster's capacity{}.",
                     tables.by().is_traffic ? "saturates" : "is full", percent(capacity),
                     hides_work ? ", not counting the work of answering reads in front" : "");
}

std::string headline_text(const ScenarioTables& tables) {
  const SheetRow& row = tables.summary;
  const SystemRules& system = tables.system();
  std::vector<std::string> said;
  if (row["peak_load"] == 0) {
    said.push_back(fmt::format("No {} has any load.", system.node));
  } else {
    said.push_back(fmt::format(
        "{} load {:.2f}{}, on {}{}", row.has("resize_at") ? "Before the step, peak" : "Peak",
        row["peak_load"],
        tables.by().measure == Measure::kRequests ? "" : fmt::format(" by {}", tables.by().noun),
        node_in(row, "hottest_node", system), capacity_text(tables)));
  }
  const auto unseen = std::ranges::count_if(
      tables.nodes(), [](const SheetRow& node) { return node.is("status", "unobserved"); });
  if (unseen > 0) {
    said.push_back(fmt::format("That leaves out {} that the input says nothing of.",
                               counted(unseen, system.node)));
  }
  if (row.is("is_strategy_assumed")) {
    said.emplace_back(
        "No --strategy was given, so this is the textbook ring and not your system's placement; "
        "`skewbench identify` finds that from a few keys and their nodes.");
  }
  return sentences(said);
}

std::string timeline_text(const ScenarioTables& tables) {
  const Rows windows = full_windows(tables);
  // The burst has windows of its own, and two worst ones would confuse.
  const bool names_burst = !tables.is_mitigated() && !burst_text(tables).empty();
  if (windows.size() < 2 || !shows_timeline(tables) || names_burst) return "";
  const SheetRow worst =
      std::ranges::max(windows, {}, [](const SheetRow& row) { return row["peak_load"]; });
  if (worst["peak_load"] == 0) return "";
  return fmt::format("The worst window of {}, number {} of {}, has peak load {:.2f}, on {}.",
                     counted(worst["requests"], "request"), whole(worst["window"]),
                     whole(windows.size()), worst["peak_load"],
                     node_in(worst, "hottest_node", tables.system()));
}

std::string step_text(const SheetRow& step, const SystemRules& system) {
  std::string text = fmt::format("Step {} ({}", whole(step["step"]), name_in(step, "change"));
  if (step["nodes_before"] != step["nodes_after"]) {
    text += fmt::format(", from {} to {}", whole(step["nodes_before"]),
                        counted(step["nodes_after"], system.node));
  }
  text += ") moves ";
  const bool has_keys = step.has("moved_key_share");
  std::vector<std::string> moved;
  if (has_keys) moved.push_back(percent(step["moved_key_share"]) + " of the keys");
  if (step.has("moved_request_share"))
    moved.push_back(percent(step["moved_request_share"]) + " of the requests");
  if (step.has("moved_stored_bytes"))
    moved.push_back(readable_bytes(step["moved_stored_bytes"]) + " of data");
  text += moved.empty() ? "an unknown share" : listed(moved);
  text += fmt::format("; the optimum is {}{}.", percent(step["optimal_share"]),
                      has_keys ? " of the keys" : "");
  if (repartitions_log(step, system))
    text += fmt::format(" A key that changes {} leaves its earlier records where they are.",
                        system.partition);
  if (step["needless_share"] > 0) {
    text += fmt::format(" {} of the keys move between {}s that it did not touch.",
                        percent(step["needless_share"]), system.node);
  }
  if (step.has("peak_change")) {
    text += fmt::format(" The most that any {} does changes by {} from the start.", system.node,
                        change_text(step["peak_change"]));
  }
  text += fmt::format(" Peak load is then {:.2f}.", step["peak_load_after"]);
  if (step["unavailable_share"] == 0) return text;
  return sentences(
      {text, fmt::format("{} of the load has no live copy.", percent(step["unavailable_share"])),
       std::string(system.outage)});
}

std::string costs_text(const ScenarioTables& tables) {
  std::vector<std::string> costs = costs_in(tables.summary);
  if (tables.summary.is("state", "free"))
    costs.emplace_back("copying is taken as free, which is a best case");
  return costs.empty() ? "" : joined(costs, "; ") + ".";
}

std::string latency_text(const ScenarioTables& tables) {
  const SheetRow& row = tables.summary;
  if (!row.has("p99")) return "";
  const std::string fanout =
      row.has("fanout") ? fmt::format(", for the slowest of {} keys", whole(row["fanout"])) : "";
  std::vector<std::string> said{fmt::format(
      "At offered load {:.3g}{}: p50 {:.1f}, p99 {:.1f} and p99.9 {:.1f} mean service times{}; "
      "overloaded nodes: {}.",
      row["rho"], fanout, row["p50"], row["p99"], row["p999"],
      row.has("service_seconds") ? " of " + readable_seconds(row["service_seconds"]) : "",
      whole(row["overloaded_nodes"]))};
  if (const Rows& steps = tables.rows("movement");
      row.has("resize_at") && !steps.empty() && steps[0]["unavailable_share"] > 0)
    said.emplace_back("That leaves out the keys that have no live copy.");
  if (!row.has("slo_load")) return sentences(said);
  const std::string reach = std::isinf(row["slo_load"]) ? "at any offered load"
                            : row["slo_load"] == 0
                                ? "at no offered load"
                                : fmt::format("up to offered load {:.2f}", row["slo_load"]);
  said.push_back(fmt::format("{}p99 stays within {} {}.",
                             row.has("resize_at") ? "Without the step, " : "", slo_in(row), reach));
  return sentences(said);
}

std::string skew_text(const ScenarioTables& tables) {
  const SheetRow& row = tables.summary;
  if (!tables.is_trace() || !row.has("zipf_exponent")) return "";
  std::vector<std::string> tops;
  for (const int rank : {10, 100, 1000}) {
    if (const std::string column = fmt::format("top_{}_share", rank); row.has(column))
      tops.push_back(fmt::format("the top {} take {}", whole(rank), percent(row[column])));
  }
  return fmt::format("Of all requests, {}. Zipf exponent {:.2f}, fitted to ranks 1 to {}.",
                     joined(tops, ", "), row["zipf_exponent"], whole(row["zipf_ranks"]));
}

std::string speed_text(const ScenarioTables& tables) {
  const Rows& timed = tables.rows("throughput");
  if (timed.empty() || !timed[0].has("lookup_ns")) return "";
  const SheetRow& row = timed[0];
  return fmt::format(
      "{} lookups a second in batches, {:.1f} ns each one at a time; the table takes {} and {:.2f} "
      "ms to build.",
      readable_count(row["lookups_per_s"]), row["lookup_ns"], readable_bytes(row["table_bytes"]),
      row["build_ms"]);
}

}  // namespace

bool shows_timeline(const ScenarioTables& tables) {
  return tables.is_trace() || tables.summary.has("resize_at") || tables.run.option("--config") ||
         tables.run.option("--window") || tables.summary.is("cause", "bursts");
}

std::string slo_in(const SheetRow& summary) {
  const double slo = summary.has("slo") ? summary["slo"] : kUsualSlo;
  const std::string text = fmt::format("{:.4g} service times", slo);
  if (!summary.has("service_seconds")) return text;
  return fmt::format("{} ({})", text, readable_seconds(slo * summary["service_seconds"]));
}

Rows full_windows(const ScenarioTables& tables) {
  Rows windows = tables.rows("timeline");
  if (!windows.empty() && 2 * windows.back()["requests"] < windows[0]["requests"])
    windows.pop_back();
  return windows;
}

std::vector<std::string> costs_in(const SheetRow& summary) {
  std::vector<std::string> costs;
  for (const CostInfo& cost : cost_table()) {
    // Advice may move keys without any mitigation.
    if (summary.is("mitigation", "none") && cost.column != "moved_keys") continue;
    if (!cost.phrase.empty() && summary[cost.column] > 0)
      costs.push_back(fmt::format("{} {}", cost.text(summary[cost.column]), cost.phrase));
  }
  return costs;
}

Findings scenario_findings(const ScenarioTables& tables) {
  const SheetRow& row = tables.summary;
  Findings found{{"title", setting_text(tables)},
                 {"title", size_text(tables)},
                 {"headline", headline_text(tables), printable(row.cell("hottest_node"))}};
  std::ranges::move(cause_findings(tables), std::back_inserter(found));
  std::ranges::move(remedy_findings(tables), std::back_inserter(found));
  found.insert(found.end(), {{"costs", costs_text(tables)},
                             {"latency", latency_text(tables)},
                             {"keys", skew_text(tables)},
                             {"time", timeline_text(tables)},
                             {"time", burst_text(tables)}});
  for (const SheetRow& step : tables.rows("movement"))
    found.push_back({"resize", step_text(step, tables.system()), name_in(step, "change")});
  std::ranges::move(transition_findings(tables), std::back_inserter(found));
  found.push_back({"speed", speed_text(tables)});

  std::erase_if(found, [](const Finding& finding) { return finding.text.empty(); });
  for (Finding& finding : found) finding.scenario = row.scenario();
  return found;
}

}  // namespace skewbench::findings
