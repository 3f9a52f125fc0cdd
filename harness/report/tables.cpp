#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/report/diagnosis_tables.h>
#include <skewbench/harness/report/summary_table.h>
#include <skewbench/harness/report/tables.h>

#include <cmath>
#include <numeric>

namespace skewbench {
namespace {

/// Three decimals are more than a timing can be trusted for.
Cell timing_cell(std::optional<double> time) {
  return time ? Cell(std::round(*time * 1000) / 1000) : Cell();
}

/// One node's row of the `load` table.
struct LoadRow {
  std::uint64_t step = 0;
  const Node* node = nullptr;
  double weight = 0;
  Load load;
  double share = 0;
  double fair_share = 0;
  std::uint64_t replicated = 0;
  std::uint64_t keys_in = 0;
  std::uint64_t keys_out = 0;
  std::optional<double> utilization;
  std::string_view status;
  std::optional<std::uint64_t> misses;
  std::optional<std::uint64_t> migration_ops;

  /// Takes what only a simulation counts. `id` is as an Aftermath has it.
  void add_simulated(const StepResult& at, NodeId id) {
    if (id < at.misses.size()) misses = at.misses[id];
    if (at.aftermath && !at.aftermath->migration_ops.empty())
      migration_ops = at.aftermath->migration_ops[id];
  }

  void write(const Result& result, TableWriter& writer) const {
    const auto amount = [&](Measure measure) { return amount_cell(result, load, measure); };
    const auto moved = [&](std::uint64_t keys) {
      return step == 0 ? Cell() : amount_cell(result, {.keys = keys}, Measure::kKeys);
    };
    const auto rate = result.rate();
    const double offered = std::max(1.0, static_cast<double>(result.offered_at(step)));
    writer.add({step,
                node->name,
                weight,
                amount(Measure::kRequests),
                share,
                fair_share > 0 ? Cell(load_of(share, 1, fair_share)) : Cell(),
                amount(Measure::kKeys),
                amount(Measure::kBytes),
                moved(keys_in),
                moved(keys_out),
                lookup_rate_cell(result),
                text_cell(node->zone),
                result.course().stages[step].copies > 1
                    ? amount_cell(result, {.requests = replicated}, Measure::kRequests)
                    : Cell(),
                amount(Measure::kStored),
                amount(Measure::kCpu),
                rate ? Cell(result.scaled(load, Measure::kRequests) / offered * *rate) : Cell(),
                cell_of(utilization),
                text_cell(status),
                cell_of(misses),
                cell_of(migration_ops)});
  }
};

std::string_view why_no_load(const Cluster& cluster, NodeId node) {
  if (cluster[node].health != Health::kUp)
    return cluster[node].health == Health::kDown ? "down" : "joining";
  return cluster.serves(node) ? "unobserved" : "drained";
}

void write_load_rows(const Result& result, TableWriter& writer) {
  for (std::uint64_t number = 0; number < result.steps.size(); ++number) {
    const Cluster& cluster = result.course().cluster(number);
    const Cluster& before = result.course().cluster(number == 0 ? 0 : number - 1);
    const StepResult& step = result.step(number);
    const Migration& migration = step.migration;
    const std::vector<double> shares = result.shares(number, result.by);
    const std::vector<double> used = result.utilization(number);
    const std::vector<NodeId> earlier =
        number == 0 ? std::vector<NodeId>() : cluster.ids_in(before);

    std::vector<bool> has_row(migration.keys_out.size());
    for (NodeId node = 0; node < cluster.size(); ++node) {
      if (cluster[node].stands_by()) continue;
      LoadRow row{number,
                  &cluster[node],
                  cluster[node].health == Health::kUp ? cluster[node].weight : 0,
                  step.loads.served[node],
                  shares[node],
                  step.fair_shares[node],
                  step.loads.replicated[node]};
      if (number > 0) row.keys_in = migration.keys_in[node];
      if (number > 0 && earlier[node] != kNoNode) {
        has_row[earlier[node]] = true;
        row.keys_out = migration.keys_out[earlier[node]];
      }
      if (!used.empty() && row.fair_share > 0) row.utilization = used[node];
      if (row.fair_share == 0) row.status = why_no_load(cluster, node);
      row.add_simulated(step, node);
      row.write(result, writer);
    }
    for (NodeId node = 0; node < has_row.size(); ++node) {
      if (has_row[node] || before[node].stands_by()) continue;
      LoadRow row{.step = number, .node = &before[node], .keys_out = migration.keys_out[node]};
      if (step.aftermath) {
        // It serves its keys until it has handed them over.
        const Work& work = step.aftermath->work;
        const NodeId id = cluster.size() + node;
        row.load = {.requests = work.ops[id], .bytes = work.bytes.empty() ? 0 : work.bytes[id]};
        row.share = result.scaled(row.load, result.by) /
                    std::max(1.0, result.scaled(step.offered, result.by));
        row.add_simulated(step, id);
      }
      row.write(result, writer);
    }
  }
}

void write_movement_rows(const Result& result, TableWriter& writer) {
  const Course& course = result.course();
  for (std::uint64_t step = 1; step < course.stages.size(); ++step) {
    const Movement moved = result.movement(step);
    const std::optional<Aftermath>& after = result.step(step).aftermath;
    const bool copies = after && !after->migration_ops.empty();
    writer.add({step,
                course.stages[step].change,
                std::uint64_t{members_up(course.cluster(step - 1))},
                std::uint64_t{members_up(course.cluster(step))},
                cell_of(moved.keys),
                cell_of(moved.key_share),
                cell_of(moved.request_share),
                cell_of(moved.byte_share),
                moved.optimal_share,
                cell_of(moved.needless_share),
                result.evenness(step).peak_load,
                cell_of(result.peak_change(step)),
                result.unavailable_share(step),
                cell_of(moved.stored_bytes),
                after ? Cell(after->first_request) : Cell(),
                after ? cell_of(after->extra_misses) : Cell(),
                after ? cell_of(after->miss_change) : Cell(),
                copies ? Cell(std::reduce(after->migration_ops.begin(), after->migration_ops.end()))
                       : Cell(),
                copies ? Cell(after->copied_share) : Cell(),
                after ? cell_of(after->settles_after) : Cell()});
  }
}

void write_flow_rows(const Result& result, TableWriter& writer) {
  const Course& course = result.course();
  for (std::uint64_t step = 1; step < course.stages.size(); ++step) {
    for (const Flow& flow : result.step(step).migration.flows) {
      const auto amount = [&](Measure measure) { return amount_cell(result, flow.moved, measure); };
      writer.add({step, course.cluster(step - 1)[flow.from].name,
                  course.cluster(step)[flow.to].name, amount(Measure::kKeys),
                  amount(Measure::kRequests), amount(Measure::kBytes), amount(Measure::kStored)});
    }
  }
}

void write_throughput_row(const Result& result, TableWriter& writer) {
  const Throughput& timed = result.throughput;
  writer.add({lookup_rate_cell(result), timing_cell(timed.lookup_ns), timing_cell(timed.hash_ns),
              timing_cell(timed.build_ms), timed.table_bytes});
}

void write_hot_key_rows(const Result& result, TableWriter& writer) {
  const Measure measure = result.key_measure();
  for (std::uint64_t i = 0; const TopKey& top : result.workload->profiles[measure].shown()) {
    const auto amount = [&](Measure any) { return amount_cell(result, top.load, any); };
    writer.add({i + 1, top.key, amount(Measure::kRequests), result.share_of(top.load, measure),
                node_cell(result.course().cluster(), result.start->hot_key_owners[measure][i]),
                amount(Measure::kBytes), amount(Measure::kStored)});
    ++i;
  }
}

/// As recorded, or else at the rate that was given.
Cell time_cell(const Result& result, std::optional<double> recorded, std::uint64_t served) {
  const auto rate = result.scenario.units.rate;
  return recorded || !rate ? cell_of(recorded) : Cell(static_cast<double>(served) / *rate);
}

Cell step_cell(const Result& result, const Window& window) {
  return result.scenario.is_timed() ? Cell(std::uint64_t{window.is_after_step}) : Cell();
}

void write_timeline_rows(const Result& result, TableWriter& writer) {
  const Cluster& first = result.course().cluster();
  const bool migrates = result.scenario.is_timed() && result.scenario.settings.node_cache == 0;
  std::uint64_t number = 0;
  std::uint64_t served = 0;
  for (const Window& window : result.step().timeline) {
    const NodeId node = window.hottest_node;
    writer.add({++number, window.peak_load,
                node < first.size() ? first[node].name
                                    : result.course().cluster(1)[node - first.size()].name,
                served + 1, window.requests, time_cell(result, window.time, served),
                cell_of(window.misses), step_cell(result, window),
                migrates ? Cell(window.migration_ops) : Cell()});
    served += window.requests;
  }
}

void write_miss_rows(const Result& result, TableWriter& writer) {
  std::uint64_t number = 0;
  std::uint64_t served = 0;
  for (const Window& window : result.step().timeline) {
    if (!window.misses) return;
    writer.add({++number, served + 1, window.requests, time_cell(result, window.time, served),
                step_cell(result, window), *window.misses, cell_of(window.steady_misses),
                window.steady_misses ? Cell(window.extra_misses()) : Cell()});
    served += window.requests;
  }
}

void write_heat_rows(const Result& result, TableWriter& writer) {
  std::uint64_t served = 0;
  std::uint64_t number = 1;
  for (std::size_t step = 0; step < result.steps.size(); ++step) {
    for (const HeatWindow& window : result.step(step).heat) {
      for (const HeatCell& cell : window.busiest) {
        writer.add({number, served + 1, time_cell(result, window.time, served),
                    std::uint64_t{cell.partition},
                    node_cell(result.course().cluster(step), cell.node), cell.requests,
                    static_cast<double>(cell.requests) / static_cast<double>(window.requests)});
      }
      served += window.requests;
      ++number;
    }
  }
}

void write_partition_rows(const Result& result, TableWriter& writer) {
  const Whereabouts& start = *result.start;
  const Layout& layout = *start.layout;
  for (PartitionId partition = 0; partition < start.partitions.size(); ++partition) {
    const Load& load = start.partitions[partition];
    const auto amount = [&](Measure measure) { return amount_cell(result, load, measure); };
    const std::string replicas =
        layout.has_assignment() ? node_names(layout.cluster(), layout.live_assignment()[partition])
                                : "";
    // A sample that can tell a node's keys may still be too small for a slot's.
    const bool tells_keys = supports_key_figures(result.totals(), start.partitions.size());
    writer.add({std::uint64_t{partition},
                node_cell(layout.cluster(), layout.live_assignment().row(partition)[0]),
                text_cell(replicas), amount(Measure::kRequests), result.share_of(load, result.by),
                amount(Measure::kBytes), amount(Measure::kCpu),
                tells_keys ? amount(Measure::kKeys) : Cell(), amount(Measure::kStored),
                cell_of(start.top_keys[partition])});
  }
}

void write_remedy_rows(const Result& result, TableWriter& writer) {
  for (const Remedy& remedy : result.remedies.value()) {
    writer.add({remedy.name, remedy.peak_change, cell_of(remedy.moved_key_share),
                text_cell(remedy.command), remedy.change, cell_of(remedy.window_change)});
  }
}

/// The axes that a table starts with, or those that it ends with and has no column for already.
std::vector<const Axis*> axes_of(const TableInfo& table, bool leading) {
  std::vector<const Axis*> axes;
  for (const Axis& axis : study_axes()) {
    if (axis.leads == leading && std::ranges::count(table.columns, axis.column) == 0)
      axes.push_back(&axis);
  }
  return axes;
}

}  // namespace

Cell amount_cell(const Result& result, const Load& load, Measure measure) {
  if (!result.has(measure)) return {};
  const bool is_scaled = (measure == Measure::kKeys && result.totals().key_sample != 1) ||
                         (measure == Measure::kRequests && result.totals().request_unit != 1);
  return is_scaled ? Cell(result.scaled(load, measure)) : Cell(amount_of(load, measure));
}

Cell axis_cell(const AxisValue& value) {
  return std::visit([](const auto& held) { return Cell(held); }, value);
}

Cell lookup_rate_cell(const Result& result) {
  const auto rate = result.throughput.lookups_per_s;
  return rate ? Cell(std::round(*rate)) : Cell();
}

std::string node_names(const Cluster& cluster, std::span<const NodeId> nodes) {
  std::string names;
  for (const NodeId node : nodes) names.append(names.empty() ? "" : " ").append(cluster[node].name);
  return names;
}

std::vector<std::string_view> TableInfo::all_columns() const {
  std::vector<std::string_view> all{"scenario"};
  for (const Axis* axis : axes_of(*this, true)) all.push_back(axis->column);
  all.insert(all.end(), columns.begin(), columns.end());
  for (const Axis* axis : axes_of(*this, false)) all.push_back(axis->column);
  return all;
}

const Catalog<TableInfo>& result_tables() {
  static const Catalog<TableInfo> tables(
      "table",
      {{.name = "load",
        .summary = "a row per step and node: its requests, load and keys",
        .needs = {.later_steps = true, .lookup_rate = true},
        .columns = {"step",           "node",        "weight",     "requests",     "share",
                    "load",           "keys",        "bytes",      "keys_in",      "keys_out",
                    "lookups_per_s",  "zone",        "replicated", "stored_bytes", "cpu_us",
                    "requests_per_s", "utilization", "status",     "misses",       "migration_ops"},
        .write_rows = write_load_rows,
        .text_columns = {"node", "zone", "status"}},
       {.name = "movement",
        .summary = "a row per resize step: what moves, and what the busiest node then does",
        .needs = {.later_steps = true, .steady_misses = true},
        .columns = {"step",
                    "change",
                    "nodes_before",
                    "nodes_after",
                    "moved_keys",
                    "moved_key_share",
                    "moved_request_share",
                    "moved_byte_share",
                    "optimal_share",
                    "needless_share",
                    "peak_load_after",
                    "peak_change",
                    "unavailable_share",
                    "moved_stored_bytes",
                    "at_request",
                    "extra_misses",
                    "miss_change",
                    "migration_ops",
                    "copied_share",
                    "settles_after"},
        .write_rows = write_movement_rows,
        .text_columns = {"change"}},
       {.name = "flows",
        .summary = "a row per step and pair of nodes: who sends what to whom",
        .needs = {.flows = true},
        .columns = {"step", "from", "to", "keys", "requests", "bytes", "stored_bytes"},
        .write_rows = write_flow_rows},
       {.name = "throughput",
        .summary = "a row per scenario: lookup speed, build time and table size",
        .needs = {.lookup_rate = true, .lookup_times = true},
        .columns = {"lookups_per_s", "lookup_ns", "hash_ns", "build_ms", "table_bytes"},
        .write_rows = write_throughput_row},
       {.name = "hotkeys",
        .summary = "the 20 hottest keys and their nodes",
        .needs = {.hot_keys = true},
        .columns = {"rank", "key", "requests", "share", "node", "bytes", "stored_bytes"},
        .write_rows = write_hot_key_rows},
       {.name = "timeline",
        .summary = "a row per window of requests: bursts that the total hides",
        .needs = {.timeline = true},
        .columns = {"window", "peak_load", "hottest_node", "first_request", "requests", "time",
                    "misses", "step", "migration_ops"},
        .write_rows = write_timeline_rows},
       {.name = "misses",
        .summary = "a row per window: what node caches miss, with a timed step and without",
        .needs = {.timeline = true, .steady_misses = true},
        .columns = {"window", "first_request", "requests", "time", "step", "misses",
                    "steady_misses", "extra_misses"},
        .write_rows = write_miss_rows},
       {.name = "heat",
        .summary = "the 32 busiest slots, partitions or nodes of each window",
        .needs = {.heat = true},
        .columns = {"window", "first_request", "time", "partition", "node", "requests", "share"},
        .write_rows = write_heat_rows},
       summary_table(),
       {.name = "partitions",
        .summary = "a row per slot or partition: its nodes, load and heaviest key",
        .needs = {.partitions = true},
        .columns = {"partition", "node", "replicas", "requests", "share", "bytes", "cpu_us", "keys",
                    "stored_bytes", "top_key"},
        .write_rows = write_partition_rows},
       patterns_table(),
       hotspots_table(),
       bursts_table(),
       {.name = "remedies",
        .summary = "what was tried on this input and helps, the best first, with its command",
        .needs = {.diagnosis = true, .bursts = true, .remedies = true},
        .columns = {"remedy", "peak_change", "moved_key_share", "command", "change",
                    "window_change"},
        .write_rows = write_remedy_rows}});
  return tables;
}

void write_table(const TableInfo& table, std::span<const Result> results, Format format,
                 Output& out) {
  TableWriter writer(out, format, table.all_columns());
  for (const Result& result : results) {
    for (const bool leading : {true, false}) {
      std::vector<AxisValue> values;
      if (leading) values.emplace_back(result.scenario.number);
      for (const Axis* axis : axes_of(table, leading)) values.push_back(axis->value(result));
      std::vector<Cell> cells(values.size());
      std::ranges::transform(values, cells.begin(), axis_cell);
      leading ? writer.start_rows_with(cells) : writer.end_rows_with(cells);
    }
    table.write_rows(result, writer);
  }
  writer.finish();
}

std::vector<FolderTable> folder_tables(std::span<const Result> results, const Needs& needs) {
  std::vector<FolderTable> files;
  for (const auto& table : result_tables().entries()) {
    // An empty table would say that nothing helps.
    if (table->needs.remedies && !needs.remedies) continue;
    files.push_back({std::string(table->name),
                     [=](Output& out) { write_table(*table, results, Format::kCsv, out); }});
  }
  return files;
}

}  // namespace skewbench
