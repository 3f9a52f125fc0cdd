#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/report/diagnosis_tables.h>

#include <algorithm>
#include <numeric>

namespace skewbench {
namespace {

void write_pattern_rows(const Result& result, TableWriter& writer) {
  const Cluster& cluster = result.course().cluster();
  for (const PatternLoad& sums : result.start->patterns) {
    std::vector<NodeId> nodes(sums.by_node.size());
    std::iota(nodes.begin(), nodes.end(), 0);
    std::ranges::stable_sort(nodes, std::greater(),
                             [&](NodeId node) { return amount_of(sums.by_node[node], result.by); });
    for (const NodeId node : nodes) {
      const Load& load = sums.by_node[node];
      if (load == Load()) continue;
      const auto amount = [&](Measure measure) { return amount_cell(result, load, measure); };
      writer.add({sums.pattern, node_cell(cluster, node < cluster.size() ? node : kNoNode),
                  amount(Measure::kRequests), result.share_of(load, result.by),
                  amount(Measure::kKeys), amount(Measure::kBytes), amount(Measure::kStored)});
    }
  }
}

/// The diagnosis is of the cluster without any nodes that a mitigation adds for its copies.
Cell diagnosed_node(const Result& result, NodeId node) {
  return node_cell(result.scenario.plain_course->cluster(), node);
}

void write_hotspot_rows(const Result& result, TableWriter& writer) {
  for (const Hotspot& spot : result.diagnosis->hotspots) {
    writer.add({info_of(spot.by).name, diagnosed_node(result, spot.node), spot.kind,
                cell_of(spot.name), cell_of(spot.share), spot.load});
  }
}

void write_burst_row(const Result& result, TableWriter& writer) {
  const std::optional<Burst>& burst = result.diagnosis->burst;
  if (!burst) return;
  writer.add({diagnosed_node(result, burst->node), burst->peak_load, burst->first_request,
              burst->requests, cell_of(burst->time), cell_of(burst->key),
              burst->key ? Cell(burst->key_share) : Cell(), burst->chance_load,
              burst->window_requests, burst->windows, burst->windows_over, burst->lowest_load});
}

}  // namespace

TableInfo patterns_table() {
  return {.name = "patterns",
          .summary = "the 20 busiest shapes of key, such as user:*:cart, on each node",
          .needs = {.patterns = true},
          .columns = {"pattern", "node", "requests", "share", "keys", "bytes", "stored_bytes"},
          .write_rows = write_pattern_rows};
}

TableInfo hotspots_table() {
  return {.name = "hotspots",
          .summary = "what is on the busiest node: its largest keys, tags and partitions",
          .needs = {.diagnosis = true},
          .columns = {"by", "node", "kind", "name", "share", "load"},
          .write_rows = write_hotspot_rows};
}

TableInfo bursts_table() {
  return {.name = "bursts",
          .summary = "the worst window and its key, where windows are worse than chance",
          .needs = {.diagnosis = true, .bursts = true},
          .columns = {"node", "peak_load", "first_request", "requests", "time", "key", "key_share",
                      "chance_load", "window_requests", "windows", "windows_over", "lowest_load"},
          .write_rows = write_burst_row};
}

}  // namespace skewbench
