// Remedies that only a replay can judge. It is as short as tells their steady state.
#include <skewbench/harness/engine/course.h>
#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/remedies/remedies.h>
#include <skewbench/model/replay.h>
#include <skewbench/strategies/mitigations/admission.h>
#include <skewbench/strategies/mitigations/capacities.h>
#include <skewbench/strategies/mitigations/shared_params.h>

#include <algorithm>

namespace skewbench {
namespace {

struct Treatment {
  MitigationStack offered;
  std::optional<MitigationStack> shortcut;
};

/// A trace may end before a detector's usual window has. It then gets one that settles in the
/// warm-up.
std::string with_short_window(std::string spec, const MitigationInfo& mitigation,
                              const Patient& patient, std::uint64_t nodes) {
  constexpr std::uint64_t kShortest = 1000;
  const std::uint64_t tenth = patient.result.totals().requests / 10;
  const auto is_window = [](const Param& param) {
    return param_name(param) == routing::kWindow.name;
  };
  if (patient.result.scenario.source->generator || 2 * tenth >= routing::default_window(nodes) ||
      std::ranges::none_of(mitigation.params, is_window)) {
    return spec;
  }
  return fmt::format("{}:window={}", spec, std::max(kShortest, tenth / kShortest * kShortest));
}

std::vector<Treatment> first_aid_for(const Patient& patient) {
  const Stage& stage = patient.layout.stage();
  const Symptoms symptoms{patient.result.writes(), patient.result.totals().keys,
                          routing::serving_count(*stage.cluster)};
  std::vector<Treatment> treatments;
  for (const auto& entry : patient.catalogs.mitigations.entries()) {
    // Where there are partitions, a plan moves them.
    const bool is_planned =
        entry->needs == Ability::kMovePartitions && stage.dealt_partitions() > 0;
    if (entry->first_aid == nullptr || is_planned || why_not_admitted(stage, entry->needs))
      continue;
    for (const auto& aid : entry->first_aid(symptoms)) {
      const auto stack = unless_refused([&] {
        MitigationStack chosen =
            choose_mitigations(patient.catalogs.mitigations,
                               with_short_window(aid.spec, *entry, patient, symptoms.nodes));
        check_mitigations(chosen, stage);
        return chosen;
      });
      if (!stack) continue;
      treatments.push_back({*stack});
      if (!aid.shortcut.empty())
        treatments.back().shortcut = choose_mitigations(patient.catalogs.mitigations, aid.shortcut);
    }
  }
  return treatments;
}

/// The requests that the mitigations are judged on.
struct Rehearsal {
  std::unique_ptr<Workload> sample;
  std::unique_ptr<Replay> replay;
};

/// A steady generator's first requests tell as much as all of them. Nothing if the replay is too
/// long.
std::optional<Rehearsal> rehearsal_for(const Patient& patient) {
  constexpr std::uint64_t kWindowsToSettle = 12;
  constexpr std::uint64_t kWindowsToMeasure = 6;
  constexpr std::uint64_t kLongestReplay = 30'000'000;
  const WorkloadTotals& totals = patient.result.totals();
  const Scenario& scenario = patient.result.scenario;
  const std::uint64_t window =
      routing::default_window(routing::serving_count(patient.layout.cluster()));
  const std::uint64_t settled = kWindowsToSettle * window;
  std::uint64_t warmup =
      scenario.source->generator ? settled : std::min(settled, totals.requests / 5);
  // A trace's warm-up must not swallow its burst, nor shift the windows.
  if (const Burst* const burst = patient.burst(); burst != nullptr && !scenario.source->generator)
    warmup = std::min(warmup, burst->first_request - 1) / burst->window_requests *
             burst->window_requests;

  Source shortened = *scenario.source;
  shortened.options.requests =
      totals.is_steady ? std::min(kWindowsToMeasure * window, totals.requests) : totals.requests;
  if (warmup + shortened.options.requests > kLongestReplay) return std::nullopt;
  Rehearsal rehearsal{totals.is_steady ? shortened.open() : nullptr};
  const Workload& workload = rehearsal.sample ? *rehearsal.sample : *patient.source.workload;
  rehearsal.replay = workload.replay(warmup, scenario.settings.seed, patient.resources.portion(0));
  return rehearsal;
}

std::vector<Remedy> rehearse(const Patient& patient, std::span<const Treatment> treatments,
                             const Replay& replay) {
  constexpr std::uint64_t kSlowerToSettle = 10;
  const Result& result = patient.result;
  const auto takes_shortcut = [&](const Treatment& any) {
    return any.shortcut && result.totals().is_steady;
  };
  std::vector<MitigationStack> stacks;
  for (const Treatment& any : treatments)
    stacks.push_back(takes_shortcut(any) ? *any.shortcut : any.offered);
  // The same requests are also served without help, unless the count tells how that goes.
  const Burst* const burst = patient.burst();
  const bool replays_baseline =
      result.scenario.source->is_trace() || result.by == Measure::kBytes || burst != nullptr;
  if (replays_baseline) stacks.push_back(*result.scenario.mitigation);
  SimulationSettings settings = result.scenario.settings;
  if (burst != nullptr) settings.timeline_window = burst->window_requests;
  std::vector<SimulationResult> runs(stacks.size());
  parallel_within_memory(runs.size(), patient.resources.threads, patient.resources,
                         [&](std::size_t i, const Resources& own) {
                           runs[i] = simulate_after(result, replay, patient.layout, stacks[i],
                                                    settings, own.portion(0));
                         });

  const auto peak_in = [&](const SimulationResult& run) {
    return result.by == Measure::kBytes ? peak_of(run.bytes, 1, result.step().fair_shares).load
                                        : run.peak_load;
  };
  const double without = replays_baseline ? peak_in(runs.back()) : result.evenness().peak_load;
  std::vector<Remedy> remedies;
  for (std::size_t i = 0; i < treatments.size(); ++i) {
    const Costs& costs = runs[i].costs;
    // A tier that is busier than any node would only move the trouble.
    if (costs.tier_load > std::max(runs[i].peak_load, 1.0)) continue;
    const std::string spec = treatments[i].offered.short_spec();
    const std::uint64_t warmup =
        replay.warmup() * (takes_shortcut(treatments[i]) ? kSlowerToSettle : 1);
    remedies.push_back(
        {.name = std::string(stacks[i].layers[0]->name),
         .change = spec,
         .peak_change = peak_in(runs[i]) / without,
         .moved_key_share = std::min(1.0, static_cast<double>(costs.moved_keys) /
                                              static_cast<double>(result.totals().keys)),
         .options = {
             {"mitigation", spec}, {"warmup", std::to_string(warmup)}, {"resize", "none"}}});
    if (burst == nullptr) continue;
    remedies.back().window_change = worst_window_load(runs[i].timeline, *burst) /
                                    worst_window_load(runs.back().timeline, *burst);
  }
  return remedies;
}

}  // namespace

std::vector<Remedy> try_mitigations(const Patient& patient, std::vector<std::string>& notes) {
  const Result& result = patient.result;
  const Source& source = *result.scenario.source;
  if (source.stats || source.options.exact || !info_of(result.by).is_traffic) return {};
  const std::vector<Treatment> treatments = first_aid_for(patient);
  if (treatments.empty()) return {};

  std::string reason = "they do not fit in --memory";
  try {
    if (source.generator || result.totals().key_sample == 1) {
      if (const auto rehearsal = rehearsal_for(patient))
        return rehearse(patient, treatments, *rehearsal->replay);
      reason = "the replay would be long";
    }
  } catch (const OverBudget&) {  // NOLINT(bugprone-empty-catch): the note says so.
  }
  notes.push_back(fmt::format(
      "mitigations were not tried as remedies, since {}; `skewbench advise` searches them",
      reason));
  return {};
}

}  // namespace skewbench
