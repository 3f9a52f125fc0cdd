#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/engine/coverage.h>
#include <skewbench/harness/report/result_notes.h>
#include <skewbench/workloads/stats/stats.h>

#include <algorithm>

namespace skewbench {
namespace {

void note_coverage(const Result& result, std::vector<std::string>& notes) {
  const SystemRules& system = result.course().stages[0].strategy->system;
  const auto& stats = result.scenario.source->stats;
  std::vector<std::string> names;
  for (const NodeId node : unobserved_nodes(result))
    names.push_back(result.course().cluster()[node].name);
  if (!names.empty()) {
    notes.push_back(fmt::format(
        "there {} for {} {}, so its load is unknown; the others are compared among themselves",
        stats ? "are no statistics" : "is no capture", system.node, joined(names, ", ")));
  }
  if (result.unavailable_share(0) > 0) {
    notes.push_back(fmt::format("{} of the load is for keys whose every copy is down",
                                percent(result.unavailable_share(0))));
  }
  const PartitionId partitions = result.course().stages[0].dealt_partitions();
  if (stats && names.empty() && stats->listed.size() < partitions) {
    notes.push_back(
        fmt::format("--stats lists {} of the {} {}s; the others count as idle and empty",
                    with_commas(stats->listed.size()), with_commas(partitions), system.partition));
  }
}

void note_offer(const Result& result, bool taken_unasked, std::vector<std::string>& notes) {
  const auto offer = result.costs().offer;
  if (!offer) return;
  const MitigationTraits traits = result.scenario.mitigation->traits();
  if (offer->has_own_clients && traits.uses_clients) {
    notes.push_back(
        fmt::format("the requests come from the trace's own clients, of which it has {}; --clients "
                    "N deals them out at random",
                    with_commas(offer->clients)));
  }
  const bool has_clock = result.scenario.settings.latency || traits.clock != routing::Clock::kNone;
  if (offer->recorded_rate && has_clock && taken_unasked) {
    notes.emplace_back(
        "the requests come at the trace's own times, scaled to the offered load; "
        "--arrivals poisson evens them out");
  }
}

}  // namespace

std::vector<std::string> notes_on(const Result& result, bool taken_unasked) {
  const Scenario& scenario = result.scenario;
  std::vector<std::string> notes = result.totals().notes;
  notes.insert(notes.end(), result.notes.begin(), result.notes.end());
  if (scenario.is_simulated && result.costs().hot_recall == 0.0) {
    notes.push_back(
        fmt::format("{} found no hot key in time, since it acts one detection window late. For a "
                    "short run add --warmup or --requests; where the hot keys change, lower "
                    "window=; or set detect=oracle",
                    scenario.mitigation->short_spec()));
  }
  note_coverage(result, notes);
  note_offer(result, taken_unasked, notes);
  if (scenario.is_simulated && scenario.source->is_trace() && !result.totals().has_order)
    notes.emplace_back(
        "the trace is a table of counts, with no order, so it was shuffled by the seed");
  return notes;
}

std::string start_up_note(std::span<const Result> results, bool shows_windows) {
  constexpr double kRaised = 1.03;
  std::vector<std::string> names;
  std::string example;
  std::uint64_t warmup = 0;
  for (const Result& result : results) {
    const Costs costs = result.costs();
    if (!costs.settled) continue;
    const double peak = result.evenness(0, Measure::kRequests).peak_load;
    const bool raises_peak = peak > kRaised * costs.settled->peak_load;
    if (!raises_peak && !shows_windows && !costs.p99) continue;
    const std::string name = result.scenario.mitigation->short_spec();
    if (std::ranges::count(names, name) == 0) names.push_back(name);
    warmup = std::max(warmup, result.scenario.source->warmup + result.offered() / 2);
    if (!example.empty()) continue;
    example = fmt::format("{} has {} {:.2f} over the run, but {:.2f} in its second half", name,
                          raises_peak ? "peak load" : "a worst window of",
                          raises_peak ? peak : *costs.window_peak_load,
                          raises_peak ? costs.settled->peak_load : costs.settled->window_peak_load);
  }
  if (names.empty()) return "";
  names.erase(names.begin());
  return fmt::format("start-up decided a figure: {}{}. For the steady state, use --warmup {}",
                     example, names.empty() ? "" : "; so too for " + joined(names, ", "), warmup);
}

}  // namespace skewbench
