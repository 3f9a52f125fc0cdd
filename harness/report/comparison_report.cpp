#include <skewbench/harness/findings/words.h>
#include <skewbench/harness/report/costs.h>
#include <skewbench/harness/report/grid.h>
#include <skewbench/harness/report/report.h>
#include <skewbench/harness/study/axes.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace skewbench {
namespace {

using findings::Case;
using findings::Cases;
using findings::RunTables;
using findings::two_decimals;

/// A column of the summary, or of the first step in `movement`.
struct ComparedFigure {
  std::string_view heading;
  std::string_view table;
  std::string_view column;
  std::string (*text)(double value);

  const findings::SheetRow* row_for(const findings::SheetRow& summary, const RunTables& run) const {
    const findings::Rows& rows = run[table].rows_of(summary.scenario());
    return rows.empty() || !rows[0].has(column) ? nullptr : rows.data();
  }

  /// Nothing where it does not apply.
  std::optional<double> median(const Case& one, const RunTables& run) const {
    if (row_for(one.example(), run) == nullptr) return std::nullopt;
    return one.median([&](const findings::SheetRow& summary) {
      const findings::SheetRow* const row = row_for(summary, run);
      return row == nullptr ? 0 : (*row)[column];
    });
  }
};

std::string one_decimal(double value) { return fmt::format("{:.1f}", value); }
std::string signed_whole(double value) {
  return (value < 0 ? "-" : "") + findings::whole(std::abs(value));
}
std::string miss_change_text(double factor) {
  return std::isinf(factor) ? "from 0" : change_text(factor);
}
std::string millions(double value) { return one_decimal(value / 1e6); }

/// Those that any case has.
std::vector<ComparedFigure> figures_for(const RunTables& run, const Cases& cases, bool with_costs) {
  std::vector<ComparedFigure> figures{{"tier", "summary", "tier_load", two_decimals}};
  if (cases.is_judged_by_windows())
    figures.insert(figures.begin(), {"window", "summary", "window_peak_load", two_decimals});
  for (const CostInfo& cost : weighed_costs()) {
    if (with_costs && !cost.is_minor)
      figures.push_back({cost.heading, "summary", cost.column, cost.text});
  }
  // A mitigation's resize is simulated only on request, so a sweep's default step is not shown.
  const bool is_replayed = with_costs || cases.subject().example().has("p99");
  if (!is_replayed || run.option("--resize") || run.option("--resize-at") ||
      run.option("--config")) {
    figures.insert(figures.end(), {{"moved", "movement", "moved_key_share", percent},
                                   {"optimum", "movement", "optimal_share", percent},
                                   {"peak after", "movement", "peak_load_after", two_decimals},
                                   {"busiest", "movement", "peak_change", change_text},
                                   {"unavailable", "movement", "unavailable_share", percent},
                                   {"extra misses", "movement", "extra_misses", signed_whole},
                                   {"worst", "movement", "miss_change", miss_change_text},
                                   {"copy ops", "movement", "migration_ops", findings::whole}});
  }
  figures.insert(figures.end(), {{"misses", "summary", "miss_share", percent},
                                 {"p99", "summary", "p99", one_decimal},
                                 {"slo load", "summary", "slo_load", two_decimals}});
  if (!with_costs) figures.push_back({"Mlookups/s", "summary", "lookups_per_s", millions});
  std::erase_if(figures, [&](const ComparedFigure& figure) {
    return std::ranges::none_of(cases.all(), [&](const Case& one) {
      const auto value = figure.median(one, run);
      return value && (*value > 0 || figure.heading != "unavailable");
    });
  });
  return figures;
}

std::string commonest_cause(const Case& one) {
  std::map<std::string, int> votes;
  for (const findings::SheetRow& row : one.runs) ++votes[findings::name_in(row, "cause")];
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

std::string comparison_grid(const RunTables& run, const Cases& cases,
                            const std::vector<ComparedFigure>& figures, bool with_costs) {
  const std::vector<std::size_t>& varied = cases.varied();
  const bool with_range = cases.all().size() < run["summary"].rows().size();
  std::vector<std::string> cells;
  cells.reserve(varied.size());
  for (const std::size_t axis : varied) cells.emplace_back(study_axes()[axis].option);
  cells.insert(cells.end(), {"peak load", with_range ? "range" : "", with_costs ? "" : "cause"});
  for (const ComparedFigure& figure : figures) cells.emplace_back(figure.heading);

  Grid grid(std::string(varied.size(), 'l') + "rll" + std::string(figures.size(), 'r'));
  grid.add(cells);
  for (const Case* before = nullptr; const Case& one : cases.all()) {
    const bool same_group = before != nullptr && before->group == one.group;
    if (before != nullptr && !same_group && varied.size() > 1 && with_costs) grid.add_line("");
    if (one.is_free() && !(same_group && before->is_free()))
      grid.add_line("Best cases, with copying taken as free; not ranked with the others:");
    cells.clear();
    for (const std::size_t axis : varied) cells.push_back(one.axes[axis]);
    cells.push_back(two_decimals(one.peak_load));
    cells.push_back(with_range ? fmt::format("{:.2f}–{:.2f}", one.runs.front()["peak_load"],
                                             one.runs.back()["peak_load"])
                               : "");
    cells.push_back(with_costs ? "" : commonest_cause(one));
    for (const ComparedFigure& figure : figures) {
      const auto median = figure.median(one, run);
      cells.push_back(median ? figure.text(*median) : "");
    }
    grid.add(cells);
    before = &one;
  }
  return grid.fitted("  ", varied.size());
}

std::string comparison_legend(const findings::ScenarioTables& subject,
                              const std::vector<ComparedFigure>& figures) {
  const auto if_shown = [&](std::string_view heading, const std::string& text) {
    return std::ranges::count(figures, heading, &ComparedFigure::heading) > 0 ? text : "";
  };
  const findings::Rows& steps = subject.rows("movement");
  return findings::sentences(
      {fmt::format("Peak load is the busiest node's work over its fair share of the {}.",
                   subject.by().noun),
       if_shown("window", "Window is the same in the worst window of requests."),
       if_shown("tier", "Tier is the same for the busiest server in front of the nodes."),
       steps.empty()
           ? ""
           : if_shown("moved",
                      fmt::format("Moved is the share of keys that change node at --resize {}{}.",
                                  printable(steps[0].text("change")),
                                  steps.size() > 1 ? "; --table movement has every step" : "")),
       if_shown("busiest", "Busiest is the change in the most that any node then does."),
       if_shown("extra misses",
                "Extra misses are those that the run would not have without the step; worst is the "
                "change in the window with the most of them."),
       if_shown("copy ops", "Copy ops are what senders and receivers did to move the keys."),
       if_shown("misses", "Misses are per read, over the whole run."),
       if_shown("ops/req",
                "Ops/req counts node operations, copies and fills included; copies are values held "
                "beyond one a key."),
       if_shown("slo load",
                fmt::format("Slo load is the most offered load that keeps p99 within {}.",
                            findings::slo_in(subject.summary)))});
}

}  // namespace

std::string comparison_report(RunTables& run) {
  const Cases cases(run);
  const bool with_costs = std::ranges::any_of(cases.all(), &Case::is_mitigated);
  const std::vector<ComparedFigure> figures = figures_for(run, cases, with_costs);
  const findings::Findings found = findings::comparison_findings(run, cases);
  const findings::ScenarioTables subject{run, cases.subject().example()};
  run.focus_on({subject.summary.scenario()});

  std::vector<std::string> constants = cases.constants();
  for (std::size_t i = 1; i < constants.size(); ++i) constants[i - 1] += ',';
  std::vector<std::string> where{cases.label(cases.subject())};
  if (cases.subject().runs.size() > 1)
    where.push_back("seed " + findings::name_in(subject.summary, "seed"));
  std::erase(where, "");
  const std::string terms = paragraphs(findings::about_findings(run), {"about"}, "  ");
  return wrapped_items({constants.begin(), constants.end()}) + "\n" +
         comparison_grid(run, cases, figures, with_costs) + "\n" +
         paragraphs(found, {"headline", "comparison", "cause", "latency"}) + "\n" +
         wrapped(where.empty() ? "In each" : "With " + joined(where, ", ")) +
         paragraphs(findings::scenario_findings(subject), {"headline", "cause", "measure"}, "  ") +
         "\n" + wrapped(comparison_legend(subject, figures)) +
         (terms.empty() ? "" : "\nTerms\n" + terms);
}

}  // namespace skewbench
