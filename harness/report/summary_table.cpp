#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/report/costs.h>
#include <skewbench/harness/report/summary_table.h>

namespace skewbench {
namespace {

/// What the many cells of a summary row are drawn from.
struct SummaryFacts {
  const Result& result;
  Evenness evenness = result.evenness();
  const Diagnosis& diagnosis = *result.diagnosis;
  Costs costs = result.costs();
  std::optional<Movement> moved = result.steps.size() > 1 ? std::optional(result.movement(1))
                                                          : std::nullopt;
  const KeyProfile& profile = result.workload->profiles[Measure::kRequests];
  std::optional<ZipfFit> fit = result.scenario.source->is_trace() && result.has(Measure::kRequests)
                                   ? profile.fit_zipf()
                                   : std::nullopt;

  Cell total(Measure measure) const {
    return result.has(measure) ? Cell(amount_of(result.step().loads.once, measure)) : Cell();
  }
  Cell top_share(std::size_t keys) const {
    if (!fit || profile.top.size() < keys) return {};
    Load sum;
    for (const TopKey& top : std::span(profile.top).first(keys)) sum += top.load;
    return result.share_of(sum, Measure::kRequests);
  }
  Cell if_any_work(Cell cell) const { return evenness.peak_load > 0 ? cell : Cell(); }
  Cell peak_by(Measure measure) const {
    return result.has(measure) ? Cell(result.evenness(0, measure).peak_load) : Cell();
  }
};

struct SummaryColumn {
  std::string_view name;
  std::function<Cell(const SummaryFacts& row)> cell;
  bool holds_text = false;
};

constexpr bool kTextColumn = true;

SummaryColumn axis_column(std::string_view name) {
  const Axis& axis = *std::ranges::find(study_axes(), name, &Axis::column);
  // These are numbers, so the cell keeps no view.
  return {name, [&axis](const SummaryFacts& row) { return axis_cell(axis.value(row.result)); }};
}

std::vector<SummaryColumn> first_summary_columns() {
  std::vector<SummaryColumn> columns{
      {"peak_load", [](const SummaryFacts& r) -> Cell { return r.evenness.peak_load; }},
      {"peak_to_mean",
       [](const SummaryFacts& r) { return r.if_any_work(r.evenness.peak_to_mean); }},
      {"cv", [](const SummaryFacts& r) { return r.if_any_work(r.evenness.cv); }},
      {"hottest_node",
       [](const SummaryFacts& r) {
         return r.if_any_work(r.result.course().cluster()[r.evenness.hottest_node].name);
       },
       kTextColumn},
      {"usable_capacity", [](const SummaryFacts& r) -> Cell { return r.result.usable_capacity(); }},
      {"key_peak", [](const SummaryFacts& r) { return cell_of(r.diagnosis.key_peak); }},
      {"floor_load", [](const SummaryFacts& r) -> Cell { return r.diagnosis.floor_load; }},
      {"ideal_low", [](const SummaryFacts& r) -> Cell { return r.diagnosis.ideal.low; }},
      {"ideal_high", [](const SummaryFacts& r) -> Cell { return r.diagnosis.ideal.high; }},
      {"cause", [](const SummaryFacts& r) -> Cell { return cause_name(r.diagnosis.cause); },
       kTextColumn},
      {"key_sample", [](const SummaryFacts& r) -> Cell { return r.result.totals().key_sample; }},
      {"moved_key_share",
       [](const SummaryFacts& r) { return r.moved ? cell_of(r.moved->key_share) : Cell(); }},
      {"moved_request_share",
       [](const SummaryFacts& r) { return r.moved ? cell_of(r.moved->request_share) : Cell(); }},
      {"optimal_share",
       [](const SummaryFacts& r) { return r.moved ? Cell(r.moved->optimal_share) : Cell(); }},
      {"lookups_per_s", [](const SummaryFacts& r) { return lookup_rate_cell(r.result); }},
      {"state",
       [](const SummaryFacts& r) {
         return text_cell(name_of(r.result.scenario.mitigation->traits().state));
       },
       kTextColumn},
      {"detector",
       [](const SummaryFacts& r) {
         return text_cell(name_of(r.result.scenario.mitigation->traits().detector));
       },
       kTextColumn},
      axis_column("rho"),
      axis_column("clients")};
  for (const CostInfo& cost : cost_table()) {
    columns.push_back({cost.column, [&cost](const SummaryFacts& r) {
                         return r.result.has(Measure::kRequests) ? cell_of(cost.value(r.costs))
                                                                 : Cell();
                       }});
  }
  return columns;
}

std::vector<SummaryColumn> last_summary_columns() {
  return {
      {"by", [](const SummaryFacts& r) -> Cell { return info_of(r.result.by).name; }, kTextColumn},
      {"byte_peak", [](const SummaryFacts& r) { return r.peak_by(Measure::kBytes); }},
      {"cpu_peak", [](const SummaryFacts& r) { return r.peak_by(Measure::kCpu); }},
      {"stored_peak", [](const SummaryFacts& r) { return r.peak_by(Measure::kStored); }},
      {"tier_load", [](const SummaryFacts& r) { return cell_of(r.costs.tier_load); }}};
}

/// What findings need to know besides.
std::vector<SummaryColumn> described_columns() {
  return {
      {"plain_peak", [](const SummaryFacts& r) -> Cell { return r.diagnosis.peak_load; }},
      {"requests_per_s", [](const SummaryFacts& r) { return cell_of(r.result.rate()); }},
      {"total_bytes", [](const SummaryFacts& r) { return r.total(Measure::kBytes); }},
      {"total_stored_bytes", [](const SummaryFacts& r) { return r.total(Measure::kStored); }},
      {"top_10_share", [](const SummaryFacts& r) { return r.top_share(10); }},
      {"top_100_share", [](const SummaryFacts& r) { return r.top_share(100); }},
      {"top_1000_share", [](const SummaryFacts& r) { return r.top_share(1000); }},
      {"zipf_exponent", [](const SummaryFacts& r) { return r.fit ? Cell(r.fit->alpha) : Cell(); }},
      {"zipf_ranks",
       [](const SummaryFacts& r) { return r.fit ? Cell(std::uint64_t{r.fit->ranks}) : Cell(); }},
      {"miss_share", [](const SummaryFacts& r) { return cell_of(r.costs.miss_share); }},
      {"slo",
       [](const SummaryFacts& r) { return r.costs.p99 ? Cell(r.costs.offer->slo) : Cell(); }},
      {"service_seconds",
       [](const SummaryFacts& r) {
         return r.costs.offer ? cell_of(r.costs.offer->service_seconds) : Cell();
       }},
      {"arrivals",
       [](const SummaryFacts& r) {
         return text_cell(!r.costs.offer                 ? ""
                          : r.costs.offer->recorded_rate ? "recorded"
                                                         : "poisson");
       },
       kTextColumn},
      {"is_exact",
       [](const SummaryFacts& r) -> Cell { return r.result.scenario.source->options.exact; },
       kTextColumn},
      {"is_strategy_assumed",
       [](const SummaryFacts& r) -> Cell { return r.result.scenario.assumes_strategy; },
       kTextColumn}};
}

}  // namespace

TableInfo summary_table(const MoreColumns& more) {
  TableInfo table{.name = "summary",
                  .summary = "a row per scenario: peak load, its cause, movement and costs",
                  .needs = {.diagnosis = true,
                            .window_peak = true,
                            .slo_load = true,
                            .lookup_rate = true,
                            .bursts = true}};
  const std::vector<SummaryColumn> first = first_summary_columns();
  std::vector<SummaryColumn> last = last_summary_columns();
  std::ranges::move(described_columns(), std::back_inserter(last));
  const auto add = [&](const SummaryColumn& column) {
    table.columns.push_back(column.name);
    if (column.holds_text) table.text_columns.push_back(column.name);
  };
  std::ranges::for_each(first, add);
  table.columns.insert(table.columns.end(), more.names.begin(), more.names.end());
  std::ranges::for_each(last, add);

  table.write_rows = [=](const Result& result, TableWriter& writer) {
    const SummaryFacts facts{result};
    const std::vector<AxisValue> values =
        more.values ? more.values(result) : std::vector<AxisValue>();
    std::vector<Cell> cells;
    cells.reserve(first.size() + values.size() + last.size());
    for (const SummaryColumn& column : first) cells.push_back(column.cell(facts));
    std::ranges::transform(values, std::back_inserter(cells), axis_cell);
    for (const SummaryColumn& column : last) cells.push_back(column.cell(facts));
    writer.add(cells);
  };
  return table;
}

}  // namespace skewbench
