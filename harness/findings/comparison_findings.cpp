#include <skewbench/harness/findings/findings.h>
#include <skewbench/harness/findings/words.h>

namespace skewbench::findings {
namespace {

bool is_stale(const Case* one) {
  return std::ranges::any_of(one->runs, [](const SheetRow& row) { return row["stale_reads"] > 0; });
}

/// `0.59`, or `6.25 in its tier and 0.59 on the nodes`.
std::string load_text(const Case& one) {
  if (one.limiting_load <= one.peak_load) return two_decimals(one.peak_load);
  return fmt::format("{:.2f} in its tier and {:.2f} on the nodes", one.limiting_load,
                     one.peak_load);
}

bool varies_layout(const Case& subject) {
  return std::ranges::any_of(subject.runs, [](const SheetRow& run) { return run["layout"] > 1; });
}

std::string sweep_headline(const Cases& cases) {
  const Case& subject = cases.subject();
  if (cases.all().size() == 1) {
    return fmt::format(
        "Peak load is {:.2f}, as the median of {}, which give {}.", subject.peak_load,
        counted(subject.runs.size(), varies_layout(subject) ? "run" : "seed"),
        range_text(subject.runs.front()["peak_load"], subject.runs.back()["peak_load"]));
  }
  std::vector<double> peaks;
  for (const Case& one : cases.all()) peaks.push_back(one.peak_load);
  const auto [low, high] = std::ranges::minmax(peaks);
  return fmt::format("Peak load {} {} across {}.",
                     two_decimals(low) == two_decimals(high) ? "is" : "runs from",
                     range_text(low, high), counted(peaks.size(), "case"));
}

std::string ranking_text(const Cases& cases) {
  const std::vector<const Case*> rivals = cases.rivals();
  if (rivals.size() < 2) return "";
  const Case& best = *rivals[0];
  const Case& subject = cases.subject();
  if (two_decimals(best.limiting_load) == two_decimals(rivals.back()->limiting_load))
    return fmt::format("All {} choices give {}.", whole(rivals.size()), load_text(best));
  std::vector<std::string> said{fmt::format("Of {} choices the best is {}, at {}.",
                                            whole(rivals.size()), cases.label(best),
                                            load_text(best))};
  if (const auto fresh = std::ranges::find_if_not(rivals, is_stale);
      fresh != rivals.begin() && fresh != rivals.end()) {
    said.push_back(fmt::format("The best with no stale reads is {}, at {}.", cases.label(**fresh),
                               load_text(**fresh)));
  }
  const auto close = std::count_if(rivals.begin() + 1, rivals.end(), [&](const Case* one) {
    return one->runs.front()["peak_load"] <= best.runs.back()["peak_load"] &&
           one->runs.back()["peak_load"] >= best.runs.front()["peak_load"];
  });
  if (close > 0 && best.runs.size() > 1) {
    said.push_back(fmt::format("The range of {} over seeds overlaps that of {}.", cases.label(best),
                               counted(close, "other")));
  }
  if (const Case& worst = *rivals.back(); !subject.is_mitigated() && worst.is_mitigated() &&
                                          worst.limiting_load > kEvenLoad * subject.peak_load) {
    said.push_back(fmt::format("Beware of {}: at {} it is worse than doing nothing.",
                               cases.label(worst), load_text(worst)));
  }
  return sentences(said);
}

std::string window_ranking_text(const Cases& cases) {
  const std::vector<const Case*> rivals = cases.rivals();
  if (!cases.is_judged_by_windows() || rivals.size() < 2) return "";
  const auto limit_of = [](const Case* one) {
    return std::max(one->median("window_peak_load"), one->median("tier_load"));
  };
  const Case* const best = std::ranges::min(rivals, {}, limit_of);
  return fmt::format(
      "That is over the whole run, and this traffic has bursts. By the worst window, the best is "
      "{}, at {:.2f}.",
      cases.label(*best), limit_of(best));
}

std::string cause_tally(const Rows& summary) {
  std::map<std::string, double> votes;
  for (const SheetRow& row : summary) ++votes[name_in(row, "cause")];
  if (votes.size() < 2) return "";
  std::vector<std::string> parts;
  parts.reserve(votes.size());
  for (const auto& [cause, count] : votes) parts.push_back(cause + " in " + whole(count));
  return fmt::format("Across {} the cause is {}.", counted(summary.size(), "scenario"),
                     listed(parts));
}

/// The first step of a resize, over the cases that take it.
std::string moves_text(const RunTables& run, const Cases& cases) {
  std::vector<std::pair<double, const Case*>> moves;
  for (const Case& one : cases.all()) {
    const Rows& steps = run["movement"].rows_of(one.example().scenario());
    if (!steps.empty() && steps[0].has("moved_key_share"))
      moves.emplace_back(one.median("moved_key_share"), &one);
  }
  if (moves.empty()) return "";
  const auto [least, most] = std::ranges::minmax(moves);
  if (percent(least.first) == percent(most.first))
    return fmt::format("The first step of the resize moves {} of the keys.", percent(least.first));
  return fmt::format("The first step of the resize moves between {} of the keys ({}) and {} ({}).",
                     percent(least.first), cases.label(*least.second), percent(most.first),
                     cases.label(*most.second));
}

std::string slo_text(const Cases& cases) {
  const std::vector<const Case*> rivals = cases.rivals();
  if (rivals.size() < 2 || !rivals[0]->example().has("slo_load")) return "";
  const Case& best = **std::ranges::max_element(
      rivals, {}, [](const Case* one) { return one->median("slo_load"); });
  if (best.median("slo_load") == 0) return "";
  return fmt::format("p99 stays within {} longest with {}: up to offered load {:.2f}.",
                     slo_in(best.example()), cases.label(best), best.median("slo_load"));
}

std::string seeds_text(const RunTables& run, const Cases& cases) {
  const Case& subject = cases.subject();
  if (std::ranges::any_of(cases.all(), varies_layout))
    return "Figures are medians over seeds and, where node names are hashed, over layouts.";
  if (subject.runs.size() > 1) {
    return fmt::format(
        "Figures are medians over {}. Seeds vary the workload, not the layout, which node names "
        "fix (see --layouts).",
        counted(subject.runs.size(), "seed"));
  }
  const ScenarioTables tables{run, subject.example()};
  const bool is_luck = !tables.is_trace() && !tables.is_stats() &&
                       tables.summary.is("cause", "hot-keys") &&
                       std::ranges::none_of(cases.all(), &Case::is_mitigated);
  return is_luck ? "Peak load hangs on where the hottest keys happen to land: add --seeds 20 "
                   "before you rank."
                 : "";
}

}  // namespace

Findings comparison_findings(const RunTables& run, const Cases& cases) {
  Findings found{{"title", joined(cases.constants(), ", ")},
                 {"headline", sweep_headline(cases)},
                 {"comparison", ranking_text(cases)},
                 {"comparison", window_ranking_text(cases), "windows"},
                 {"comparison", seeds_text(run, cases), "seeds"},
                 {"cause", cause_tally(run["summary"].rows())},
                 {"resize", moves_text(run, cases)},
                 {"latency", slo_text(cases)}};
  std::erase_if(found, [](const Finding& finding) { return finding.text.empty(); });
  return found;
}

}  // namespace skewbench::findings
