#include <skewbench/harness/findings/words.h>
#include <skewbench/harness/report/grid.h>
#include <skewbench/harness/report/report.h>
#include <skewbench/strategies/logs.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace skewbench {
namespace {

using findings::name_in;
using findings::Rows;
using findings::ScenarioTables;

constexpr std::string_view kIndent = "  ";

std::string section(std::string_view heading, const std::string& body) {
  return body.empty() ? "" : fmt::format("\n{}\n{}", heading, body);
}

/// The column of `load` and `hotkeys` that has the measure.
std::string_view column_of(const MeasureInfo& info) {
  return info.measure == Measure::kCpu      ? "cpu_us"
         : info.measure == Measure::kStored ? "stored_bytes"
                                            : info.name;
}

/// Light up to the fair share and solid beyond it, so that excess stands out without colour.
std::string load_bar(double load, double full_scale, long width) {
  const auto length = std::max<long>(load > 0, std::lround(load / full_scale * width));
  const auto fair = std::max(1L, std::lround(width / full_scale));
  std::string bar;
  for (int i = 0; i < std::max(length, fair); ++i) bar += i >= length ? "·" : i < fair ? "▒" : "█";
  return bar;
}

/// Short names, unless two would then read the same.
std::vector<std::string> distinct_names(const Rows& rows, std::string_view column) {
  std::vector<std::string> names;
  for (const findings::SheetRow& row : rows) names.push_back(name_in(row, column));
  if (std::set(names.begin(), names.end()).size() == names.size()) return names;
  for (std::size_t i = 0; i < rows.size(); ++i) names[i] = printable(rows[i].cell(column));
  return names;
}

/// The nodes that get a bar, and a line that stands for the others.
struct ShownNodes {
  static constexpr std::size_t kHottest = 10;

  Rows rows;
  std::string others;

  explicit ShownNodes(Rows all) : rows(std::move(all)) {
    constexpr std::size_t kMostBars = 32;
    constexpr std::size_t kColdest = 3;
    if (rows.size() > kMostBars)
      std::erase_if(rows, [](const findings::SheetRow& r) { return !r.has("load"); });
    if (rows.size() <= kMostBars) return;
    std::vector<std::pair<double, findings::SheetRow>> ranked;
    for (const findings::SheetRow& row : rows) ranked.emplace_back(row["load"], row);
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& node) { return node.first; });
    const auto hidden = std::span(ranked).subspan(kHottest, rows.size() - kHottest - kColdest);
    others = fmt::format("… {} more, from {:.2f} down to {:.2f}; the median node has {:.2f}",
                         with_commas(hidden.size()), hidden.front().first, hidden.back().first,
                         ranked[ranked.size() / 2].first);
    ranked.erase(ranked.begin() + kHottest, ranked.end() - kColdest);
    rows.clear();
    for (const auto& [load, row] : ranked) rows.push_back(row);
  }
};

/// What a measure of traffic is shown as a share of.
double traffic_total(const ScenarioTables& tables, const Rows& nodes, const MeasureInfo& info) {
  if (const std::string total = fmt::format("total_{}", info.name);
      tables.summary.has(total) && !tables.summary.has("resize_at"))
    return tables.summary[total];
  double sum = 0;
  for (const findings::SheetRow& node : nodes) sum += node[column_of(info)];
  return sum;
}

std::string load_grid(const ScenarioTables& tables) {
  constexpr long kWidestBar = 32;
  constexpr long kNarrowestBar = 12;
  constexpr long kBarWithLegend = 22;
  const Rows nodes = tables.nodes();
  if (nodes.empty()) return "";
  const ShownNodes shown(nodes);
  const auto any_has = [&](std::string_view column) {
    return std::ranges::any_of(shown.rows,
                               [&](const findings::SheetRow& row) { return row.has(column); });
  };

  std::vector<std::vector<std::string>> lines{
      {std::string(tables.system().node), any_has("zone") ? "zone" : "", "", "load"}};
  const std::vector<std::string> names = distinct_names(shown.rows, "node");
  for (std::size_t i = 0; i < names.size(); ++i) {
    const findings::SheetRow& row = shown.rows[i];
    lines.push_back({names[i], row.has("zone") ? name_in(row, "zone") : "", "",
                     row.has("load") ? findings::two_decimals(row["load"]) : ""});
  }
  const auto add_column = [&](std::string_view heading, std::string_view column, auto text) {
    if (!any_has(column)) return;
    lines[0].emplace_back(heading);
    for (std::size_t i = 0; i < names.size(); ++i)
      lines[i + 1].push_back(shown.rows[i].has(column) && !shown.rows[i].is("status", "unobserved")
                                 ? text(shown.rows[i][column])
                                 : "");
  };
  for (const MeasureInfo& info : kMeasures) {
    const double total = info.is_traffic ? traffic_total(tables, nodes, info) : 0;
    add_column(info.name, column_of(info), [&](double amount) {
      return info.is_traffic                  ? percent(total > 0 ? amount / total : 0)
             : info.measure == Measure::kKeys ? findings::whole(amount)
                                              : readable_bytes(amount);
    });
  }
  add_column("used", "utilization", percent);

  const auto grid_of_lines = [&] {
    Grid grid("lll" + std::string(lines[0].size() - 3, 'r'));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (i == ShownNodes::kHottest + 1 && !shown.others.empty()) grid.add_line(shown.others);
      grid.add(lines[i]);
    }
    return grid;
  };
  const long room = static_cast<long>(kLineWidth) - static_cast<long>(grid_of_lines().width()) - 4;
  const long width = std::clamp(room, kNarrowestBar, kWidestBar);
  lines[0][2] = width < kBarWithLegend ? "█ excess" : "▒ fair share  █ excess";
  for (std::size_t i = 0; i < names.size(); ++i) {
    const findings::SheetRow& row = shown.rows[i];
    lines[i + 1][2] = row.has("load")
                          ? load_bar(row["load"], std::max(tables.summary["peak_load"], 1.0), width)
                      : row.has("status") ? name_in(row, "status")
                                          : "drained";
  }
  return grid_of_lines().fitted(kIndent, 2) + "\n";
}

std::string owner_text(const findings::SheetRow& row) {
  return row.has("node") ? "on " + name_in(row, "node") : "unavailable";
}

std::string hot_key_section(const ScenarioTables& tables, const findings::Findings& found) {
  constexpr std::size_t kReportedKeys = 5;
  Rows keys = tables.rows("hotkeys");
  if (keys.empty()) return "";
  keys.erase(keys.begin() + std::min(keys.size(), kReportedKeys), keys.end());
  Measure measure = tables.by().measure;
  if (measure == Measure::kKeys)
    measure = keys[0].has("requests") ? Measure::kRequests : Measure::kStored;
  const std::string_view column = column_of(info_of(measure));
  if (!keys[0].has(column)) return "";

  Grid grid("lrrl");
  const std::vector<std::string> names = distinct_names(keys, "key");
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const double amount = keys[i][column];
    grid.add({names[i], percent(keys[i]["share"]),
              fmt::format("({})", measure == Measure::kRequests ? readable_count(amount)
                                                                : readable_bytes(amount)),
              owner_text(keys[i])});
  }
  return section(measure == Measure::kStored ? "Largest keys" : "Hottest keys",
                 grid.fitted(kIndent, 1) + paragraphs(found, {"keys"}, kIndent));
}

/// The few largest sums of `share` by a column.
std::vector<std::pair<double, findings::SheetRow>> largest_by(const Rows& rows,
                                                              std::string_view column) {
  constexpr std::size_t kReported = 3;
  std::vector<std::pair<double, findings::SheetRow>> sums;
  for (const findings::SheetRow& row : rows) {
    if (sums.empty() || sums.back().second.cell(column) != row.cell(column))
      sums.emplace_back(0, row);
    sums.back().first += row["share"];
  }
  std::erase_if(sums, [](const auto& sum) { return sum.first == 0; });
  std::ranges::stable_sort(sums, std::greater(), [](const auto& sum) { return sum.first; });
  sums.erase(sums.begin() + std::min(sums.size(), kReported), sums.end());
  return sums;
}

std::string hot_partition_section(const ScenarioTables& tables) {
  const std::string_view noun = tables.system().partition;
  Grid partitions("lrl");
  if (tables.summary.has("partitions")) {
    for (const auto& [share, row] : largest_by(tables.rows("partitions"), "partition"))
      partitions.add(
          {fmt::format("{} {}", noun, name_in(row, "partition")), percent(share), owner_text(row)});
  }
  Grid tags("lr");
  const Rows own = tables.hotspots("tag", tables.by());
  for (const findings::SheetRow& tag : own)
    tags.add({"tag {" + name_in(tag, "name") + "}", percent(tag["share"])});
  return section(fmt::format("Hottest {}s", noun), partitions.fitted(kIndent, 1)) +
         section(own.empty() ? "" : "Hash tags on " + name_in(own[0], "node"),
                 tags.fitted(kIndent, 1));
}

std::string pattern_section(const ScenarioTables& tables) {
  if (!tables.is_trace()) return "";
  const auto patterns = largest_by(tables.rows("patterns"), "pattern");
  if (patterns.size() < 2) return "";
  Grid grid("lrl");
  for (const auto& [share, row] : patterns) {
    grid.add({name_in(row, "pattern"), percent(share),
              fmt::format("{} of it {}", percent(row["share"] / share), owner_text(row))});
  }
  return section("Key patterns", grid.fitted(kIndent, 1));
}

std::string sparkline(const ScenarioTables& tables, std::string_view column) {
  constexpr std::array kHeights{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::size_t kMostMarks = 65;
  std::vector<double> peaks;
  for (const findings::SheetRow& window : findings::full_windows(tables))
    peaks.push_back(window[column]);
  if (peaks.size() < 2 || std::ranges::max(peaks) == 0 || !findings::shows_timeline(tables))
    return "";
  const double worst = std::ranges::max(peaks);
  std::string line(kIndent);
  const std::size_t per_mark = (peaks.size() + kMostMarks - 1) / kMostMarks;
  for (std::size_t first = 0; first < peaks.size(); first += per_mark) {
    const double peak =
        std::ranges::max(std::span(peaks).subspan(first, std::min(per_mark, peaks.size() - first)));
    line += kHeights[std::lround(std::clamp(peak / worst, 0.0, 1.0) * (kHeights.size() - 1))];
  }
  return line + "\n";
}

/// The figures of the `resize` findings, which are quicker to read as a grid.
std::string resize_grid(const ScenarioTables& tables) {
  const Rows& steps = tables.rows("movement");
  if (steps.empty()) return "";
  const bool loses_keys = std::ranges::any_of(
      steps, [](const findings::SheetRow& step) { return step["unavailable_share"] > 0; });
  struct Figure {
    std::string_view heading;
    std::string_view column;
    std::string (*text)(double value);
  };
  const std::array<Figure, 8> figures{
      {{"busiest", "peak_change", change_text},
       {"peak", "peak_load_after", findings::two_decimals},
       {"unavailable", loses_keys ? "unavailable_share" : "", percent},
       {"moved", "moved_key_share", percent},
       {"optimum", "optimal_share", percent},
       {"needless", "needless_share", percent},
       {"requests", "moved_request_share", percent},
       {"data", "moved_stored_bytes", readable_bytes}}};
  Grid grid("ll" + std::string(figures.size(), 'r'));
  std::vector<std::string> cells{"step", fmt::format("{}s", tables.system().node)};
  for (const Figure& figure : figures)
    cells.emplace_back(steps[0].has(figure.column) ? figure.heading : "");
  grid.add(cells);
  for (const findings::SheetRow& step : steps) {
    cells = {printable(step.text("change")),
             findings::whole(step["nodes_before"]) + " → " + findings::whole(step["nodes_after"])};
    for (const Figure& figure : figures)
      cells.push_back(step.has(figure.column) ? figure.text(step[figure.column]) : "");
    grid.add(cells);
  }
  const std::string meaning = findings::sentences(
      {steps[0].has("peak_change")
           ? fmt::format("Busiest is the change from the start in the most that any {} does.",
                         tables.system().node)
           : "",
       steps[0].has("moved_key_share") ? "Moved is the share of keys." : "",
       std::ranges::any_of(
           steps,
           [&](const auto& step) { return findings::repartitions_log(step, tables.system()); })
           ? fmt::format("A key that changes {} leaves its earlier records where they are.",
                         tables.system().partition)
           : "",
       std::string(loses_keys ? tables.system().outage : "")});
  return grid.fitted(kIndent, 1) + (meaning.empty() ? "" : wrapped(meaning, kIndent));
}

}  // namespace

std::string scenario_report(const ScenarioTables& tables) {
  const findings::Findings found = findings::scenario_findings(tables);
  const auto said = [&](std::string_view topic) { return paragraphs(found, {topic}, kIndent); };
  return paragraphs(found, {"title"}) + "\n" + load_grid(tables) +
         paragraphs(found, {"headline", "cause", "pattern", "measure"}) +
         section("What helps", said("remedy")) + section("Costs", said("costs")) +
         section("Latency", said("latency")) + hot_key_section(tables, found) +
         hot_partition_section(tables) + pattern_section(tables) +
         section("Over time", sparkline(tables, "peak_load") + said("time")) +
         section("Resize", resize_grid(tables)) +
         section(tables.summary.has("node_cache") ? "Misses" : "While keys move",
                 sparkline(tables, "misses") + said("misses") + said("transition")) +
         section("Terms", paragraphs(findings::about_findings(tables.run), {"about"}, kIndent)) +
         section("Throughput", said("speed"));
}

}  // namespace skewbench
