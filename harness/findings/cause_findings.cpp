#include <skewbench/harness/findings/findings.h>
#include <skewbench/harness/findings/words.h>

#include <cmath>

namespace skewbench::findings {
namespace {

/// The node that is busiest by one measure, before any mitigation, and what it has.
struct BusiestNode {
  const ScenarioTables& tables;
  const MeasureInfo& measure;
  Rows whole_node = tables.hotspots("node", measure);

  std::string name() const {
    if (!whole_node.empty()) return node_in(whole_node[0], "node", tables.system());
    return tables.is_mitigated() ? fmt::format("the busiest {}", tables.system().node)
                                 : node_in(tables.summary, "hottest_node", tables.system());
  }

  Rows of(std::string_view kind) const { return tables.hotspots(kind, measure); }
  double part(const SheetRow& item) const {
    return std::min(1.0, item["load"] / whole_node[0]["load"]);
  }

  std::string item_name(const SheetRow& item) const {
    const std::string text = name_in(item, "name");
    if (item.is("kind", "tag")) return "tag {" + text + "}";
    return fmt::format("{} {}", item.is("kind", "key") ? "key" : tables.system().partition, text);
  }

  /// Its largest keys, tags or partitions, as far as they stand beside the first.
  std::string holds(std::string_view kind) const {
    const Rows items = of(kind);
    if (items.empty() || whole_node.empty()) return "";
    const std::string all = fmt::format("all {}{}", measure.noun,
                                        tables.summary.has("resize_at") ? " before the step" : "");
    std::vector<std::string> parts;
    for (const SheetRow& item : items) {
      if (4 * item["load"] < items[0]["load"]) break;
      parts.push_back(fmt::format("{} ({} of {})", item_name(item), percent(item["share"]),
                                  parts.empty() ? all : "them"));
    }
    double sum = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) sum += part(items[i]);
    return fmt::format("{} of the load on {} is {}.", percent(std::min(sum, 1.0)), name(),
                       listed(parts));
  }

  /// The narrowest kind of thing that accounts for nearly as much as any does.
  std::string_view telling_kind() const {
    std::string_view best = "key";
    double most = 0;
    for (const std::string_view kind : {"key", "tag", "partition"}) {
      const Rows items = of(kind);
      if (items.empty() || items[0]["load"] <= 1.5 * most) continue;
      best = kind;
      most = items[0]["load"];
    }
    return best;
  }
};

std::string chance_text(const SheetRow& row) {
  return range_text(row["ideal_low"], row["ideal_high"]);
}

std::string floor_text(const SheetRow& row) {
  return row["floor_load"] < 1.005
             ? ""
             : fmt::format("no placement gets below {:.2f}", row["floor_load"]);
}

std::string even_text(const ScenarioTables& tables) {
  const std::string_view node = tables.system().node;
  if (tables.plain_peak().value_or(1) > kEvenLoad) {
    return fmt::format(
        "The load is even: no {} is more than 5% over the mean. It is above 1 because a request "
        "may reach several copies.",
        node);
  }
  return fmt::format("The load is even: no {} is more than 5% over its share of the {}.", node,
                     tables.by().noun);
}

std::string few_keys_text(const ScenarioTables& tables) {
  const SheetRow& row = tables.summary;
  return fmt::format(
      "Too few keys. Chance does not spread {} evenly over {}: even a perfect hash would give {}.",
      counted(row["total_keys"], "key"), counted(row["nodes"], tables.system().node),
      chance_text(row));
}

std::string few_requests_text(const BusiestNode& node) {
  const ScenarioTables& tables = node.tables;
  const SheetRow& row = tables.summary;
  const bool is_generated = !tables.is_trace() && !tables.is_stats();
  const Rows noise = node.of("noise");
  const double high = noise.empty() ? row["ideal_high"] : noise[0]["load"];
  // An even load is above 1 where several copies serve each request.
  const double even = tables.is_mitigated() ? 1 : row["peak_load"] / row["peak_to_mean"];
  // What chance adds falls with the square root of the number of requests.
  const double enough = row["total_requests"] * std::pow((high / even - 1) / 0.05, 2);
  const double unit = std::pow(10, std::floor(std::log10(std::max(enough, 1.0))));
  return sentences(
      {fmt::format("Too few requests to tell. With only {} over {}, chance alone gives up to "
                   "{:.2f}, even if "
                   "the true load is even.",
                   counted(row["total_requests"], "request"),
                   counted(row["nodes"], tables.system().node), high),
       fmt::format("{}: about {} would bring that within 5%.",
                   is_generated ? "Use --exact, or more requests" : "Capture for longer",
                   counted(std::ceil(enough / unit) * unit, "request")),
       tables.is_trace() && row["total_keys"] == row["total_requests"]
           ? "No key comes twice; if this is a list of keys and not traffic, use --by keys."
           : ""});
}

/// Tables without `hotspots` know only the hottest keys of the whole cluster.
std::string own_hot_key_text(const ScenarioTables& tables) {
  if (tables.is_mitigated()) return "";
  for (const SheetRow& key : tables.rows("hotkeys")) {
    if (key.cell("node") != tables.summary.cell("hottest_node")) continue;
    return fmt::format("The hottest on {}, {}, takes {} of all {}.",
                       node_in(key, "node", tables.system()), name_in(key, "key"),
                       percent(key["share"]), tables.by().noun);
  }
  return "";
}

std::string hot_keys_text(const BusiestNode& node) {
  const SheetRow& row = node.tables.summary;
  const std::string floor = floor_text(row);
  return sentences({node.measure.measure == Measure::kStored ? "Large keys." : "Hot keys.",
                    node.whole_node.empty() ? own_hot_key_text(node.tables) : node.holds("key"),
                    fmt::format("With keys this uneven even a perfect hash would give {}{}.",
                                chance_text(row), floor.empty() ? "" : ", and " + floor)});
}

std::string hot_partition_text(const BusiestNode& node) {
  const SheetRow& row = node.tables.summary;
  const Rows tags = node.of("tag");
  const Rows partitions = node.of("partition");
  const bool by_tags =
      partitions.empty() || (!tags.empty() && 2 * tags[0]["load"] > partitions[0]["load"]);
  const std::string_view noun = by_tags ? "tag" : node.tables.system().partition;
  const Rows& items = by_tags ? tags : partitions;
  const bool is_one =
      !items.empty() && (items.size() == 1 || 4 * items[1]["load"] < items[0]["load"]);
  const std::string floor = floor_text(row);
  const bool sets_floor =
      !floor.empty() && !items.empty() && items[0]["load"] > row["floor_load"] - 0.005;
  return sentences(
      {is_one ? fmt::format("A hot {}.", noun) : fmt::format("Uneven {}s.", noun),
       node.holds(by_tags ? "tag" : "partition"),
       sets_floor ? fmt::format("The keys of a {} cannot be parted, so {}.", noun, floor) : ""});
}

std::string layout_text(const BusiestNode& node) {
  const SheetRow& row = node.tables.summary;
  const Rows space = node.of("space");
  return fmt::format(
      "The layout. Whatever the keys, {} owns {} its share of the {}{}.",
      space.empty() ? fmt::format("one {}", node.tables.system().node) : node.name(),
      space.empty() ? "more than" : two_decimals(space[0]["load"]) + " times",
      node.tables.system().partitions > 0 ? fmt::format("{}s", node.tables.system().partition)
                                          : "hash space",
      node.tables.is_stats() ? ""
                             : "; on an even layout a perfect hash would give " + chance_text(row));
}

std::string hash_text(const BusiestNode& node) {
  const SheetRow& row = node.tables.summary;
  const auto strategy =
      node.tables.run.catalogs().strategies.find(split(row.cell("strategy"), ':')[0]);
  if (strategy && strategy->fitted_hash != nullptr) {
    return fmt::format(
        "A hot range. Keys that sort together stay together, which overloads {}, where a perfect "
        "hash would give {}.",
        node.name(), chance_text(row));
  }
  const auto parts = split(row.cell("strategy"), ':');
  if (std::ranges::count(parts, "part=path") + std::ranges::count(parts, "part=uri") > 0) {
    return fmt::format(
        "The hash. {} leaves out the query, and bunches these keys on {}, where a perfect hash of "
        "whole keys would give {}.",
        name_in(row, "hash"), node.name(), chance_text(row));
  }
  return fmt::format("The hash. {} bunches these keys on {}, where a perfect hash would give {}.",
                     name_in(row, "hash"), node.name(), chance_text(row));
}

std::string worst_window_text(const ScenarioTables& tables) {
  const Rows& bursts = tables.rows("bursts");
  if (bursts.empty()) return "";
  const SheetRow& burst = bursts[0];
  const std::string time =
      burst.has("time") ? fmt::format(", {:.{}f} s in", burst["time"], burst["time"] < 10 ? 3 : 1)
                        : "";
  const std::string key = burst.has("key_share")
                              ? fmt::format(", and key {} takes {} of those requests",
                                            name_in(burst, "key"), percent(burst["key_share"]))
                              : ", though no one key stands out";
  return fmt::format("From request {} to {}{}, {} has {:.2f} times its share{}.",
                     whole(burst["first_request"]),
                     whole(burst["first_request"] + burst["requests"] - 1), time,
                     node_in(burst, "node", tables.system()), burst["peak_load"], key);
}

std::string cause_text(const ScenarioTables& tables) {
  const BusiestNode node{tables, tables.by()};
  const std::string_view cause = tables.summary.cell("cause");
  if (cause == "none") return even_text(tables);
  if (cause == "few-keys") return few_keys_text(tables);
  if (cause == "few-requests") return few_requests_text(node);
  if (cause == "hot-keys") return hot_keys_text(node);
  if (cause == "hot-partition") return hot_partition_text(node);
  if (cause == "layout") return layout_text(node);
  if (cause == "hash") return hash_text(node);
  if (cause == "bursts") return sentences({"Bursts.", worst_window_text(tables)});
  return "";
}

/// The measure that is clearly worse than the chosen one, if `hotspots` has one.
Finding measure_finding(const ScenarioTables& tables) {
  for (const MeasureInfo& measure : kMeasures) {
    const BusiestNode node{tables, measure};
    if (measure.measure == tables.by().measure || node.whole_node.empty()) continue;
    const Rows items = node.of(node.telling_kind());
    std::string text = fmt::format("{} worse by {}: {} has {:.2f} times its share",
                                   tables.is_mitigated() ? "Without the mitigation it is" : "It is",
                                   measure.noun, node.name(), node.whole_node[0]["load"]);
    if (!items.empty() && node.part(items[0]) > 0.1)
      text +=
          fmt::format(", {} of it in {}", percent(node.part(items[0])), node.item_name(items[0]));
    return {"measure", text + fmt::format(" (see --by {}).", measure.name),
            std::string(measure.name)};
  }
  return {};
}

/// The shape of key that does most to put the busiest node over its share, if one does much.
Finding pattern_finding(const ScenarioTables& tables) {
  const SheetRow& row = tables.summary;
  // Patterns are counted on the primary, which must then be where the load is.
  const bool is_on_primary =
      row["copies"] <= 1 || (row.is("reads", "primary") && tables.by().is_traffic);
  const Rows node = tables.hotspots("node", tables.by());
  if (!tables.is_trace() || tables.is_mitigated() || !is_on_primary || node.empty() ||
      row.is("cause", "none") || row.is("cause", "few-requests")) {
    return {};
  }
  std::map<std::string_view, double> everywhere;
  Rows own;
  for (const SheetRow& pattern : tables.rows("patterns")) {
    everywhere[pattern.cell("pattern")] += pattern["share"];
    if (pattern.cell("node") == node[0].cell("node")) own.push_back(pattern);
  }
  const double share = node[0]["share"];
  const double fair = share / node[0]["load"];
  const auto excess = [&](const SheetRow& pattern) {
    return pattern["share"] - fair * everywhere[pattern.cell("pattern")];
  };
  const auto most = std::ranges::max_element(own, {}, excess);
  if (most == own.end() || 2 * excess(*most) < share - fair) return {};
  const double here = (*most)["share"] / share;
  const double overall = everywhere[most->cell("pattern")];
  const Rows keys = tables.hotspots("key", tables.by());
  const bool is_top_key = !keys.empty() && keys[0].cell("name") == most->cell("pattern");
  if (here < 1.2 * overall || is_top_key) return {};
  return {"pattern",
          fmt::format("Keys like {} are {} of the load on {}, against {} in the whole cluster.",
                      name_in(*most, "pattern"), percent(std::min(here, 1.0)),
                      node_in(*most, "node", tables.system()), percent(overall)),
          printable(most->cell("pattern"))};
}

}  // namespace

std::string burst_text(const ScenarioTables& tables) {
  const Rows& bursts = tables.rows("bursts");
  if (bursts.empty() || tables.summary.has("resize_at")) return "";
  const SheetRow& burst = bursts[0];
  const std::string windows = fmt::format("{} windows of {} requests", whole(burst["windows"]),
                                          whole(burst["window_requests"]));
  const std::string spread =
      burst["windows_over"] == burst["windows"]
          ? fmt::format("all {} are above that, at {}", windows,
                        range_text(burst["lowest_load"], burst["peak_load"]))
          : fmt::format("{} of the {} {} above that", whole(burst["windows_over"]), windows,
                        burst["windows_over"] == 1 ? "is" : "are");
  return sentences(
      {fmt::format("{} a random order these requests would keep every window under {:.2f}, but {}.",
                   tables.is_mitigated() ? "Without the mitigation, in" : "In",
                   burst["chance_load"], spread),
       tables.summary.is("cause", "bursts") ? "" : worst_window_text(tables)});
}

Findings cause_findings(const ScenarioTables& tables) {
  std::string lead;
  if (tables.is_mitigated()) {
    lead = tables.plain_peak()
               ? fmt::format("Without the mitigation it is {:.2f}.", *tables.plain_peak())
               : "Without the mitigation, the cause is this.";
  }
  const bool is_idle = tables.plain_peak() == 0.0;
  return {{"cause", is_idle ? "" : sentences({lead, cause_text(tables)}),
           name_in(tables.summary, "cause")},
          pattern_finding(tables),
          measure_finding(tables)};
}

}  // namespace skewbench::findings
