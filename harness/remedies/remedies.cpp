#include <skewbench/harness/engine/counting/interval.h>
#include <skewbench/harness/engine/course.h>
#include <skewbench/harness/engine/coverage.h>
#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/plan/cure.h>
#include <skewbench/harness/remedies/remedies.h>
#include <skewbench/strategies/mitigations/admission.h>

#include <algorithm>
#include <set>

namespace skewbench {
namespace {

Layout layout_after(const Cure& cure, const Patient& patient) {
  std::vector<NamedMove> moves;
  moves.reserve(cure.plan.moves.size());
  for (const Move& move : cure.plan.moves)
    moves.push_back(
        {move.partition, cure.nodes[move.from].name, cure.nodes[move.to].name, move.kind});
  const Step step{"moves", std::make_shared<const std::vector<NamedMove>>(std::move(moves))};
  const Course course = CourseMaker(UINT64_MAX).make(patient.layout.stage(), {&step, 1});
  return Layout(course.stages[1], &patient.layout);
}

std::vector<Remedy> try_moves(const Patient& patient) {
  const Stage& stage = patient.layout.stage();
  if (stage.dealt_partitions() == 0 || why_not_admitted(stage, Ability::kMovePartitions) ||
      std::ranges::count(patient.layout.live_assignment().places, kNoNode) >
          std::ranges::count(patient.layout.assignment().places, kNoNode)) {
    return {};
  }
  Result counted = patient.result;
  counted.scenario.course = std::make_shared<const Course>(Course{.stages = {stage}});
  counted.start =
      std::make_shared<const Whereabouts>(Whereabouts{patient.layout, counted.start->partitions});
  // `plan` would decline, or might once it has tried its moves on the later part of the trace.
  if (scant_requests(counted) && counted.totals().has_order) return {};

  const Cure cure = plan_cure(counted);
  Load moved;
  for (const Move& move : cure.plan.moves) {
    if (move.kind == Move::Kind::kReplica) moved += counted.start->partitions[move.partition];
  }
  const std::size_t moves = cure.plan.moves.size();
  Remedy remedy{.name = "move",
                .change = fmt::format("{} planned move{} of {}s", with_commas(moves),
                                      moves == 1 ? "" : "s", stage.strategy->system.partition),
                .peak_change = cure.planned.peak / cure.now.peak,
                .job = "plan",
                .options = {{"target", fmt::format("{}", cure.goal.target)}}};
  if (const auto keys = static_cast<double>(counted.step().offered.keys); keys > 0) {
    remedy.moved_key_share = static_cast<double>(moved.keys) / keys;
  }
  if (patient.burst() != nullptr && moves > 0)
    judge_windows(patient, {&remedy, 1}, {layout_after(cure, patient)});
  return {remedy};
}

}  // namespace

double worst_window_load(std::span<const Window> windows, const Burst& burst) {
  double worst = 0;
  for (const Window& window : windows) {
    if (4 * window.requests >= burst.window_requests) worst = std::max(worst, window.peak_load);
  }
  return worst;
}

void judge_windows(const Patient& patient, std::span<Remedy> remedies,
                   std::vector<Layout> layouts) {
  const Burst* const burst = patient.burst();
  if (burst == nullptr) return;
  const Result& result = patient.result;
  const Resources resources = patient.resources.portion(0);
  const auto replay = reads_pipe(*result.scenario.source)
                          ? patient.source.workload->replay(0, 0, resources)
                          : nullptr;
  OpenSource source =
      replay ? traffic_during({0, replay->measured()}, *replay, result) : patient.source;
  layouts.push_back(patient.layout);
  const std::vector<Result> runs = count_layouts(
      source, result.scenario, layouts,
      {.timeline = true,
       .window = std::max(burst->window_requests, result.totals().requests / kMaxWindows + 1)},
      resources);
  const auto over_mean = [&](const Result& run) {
    return worst_window_load(run.step().timeline, *burst) / run.evenness().peak_load;
  };
  for (std::size_t i = 0; i < remedies.size(); ++i)
    remedies[i].window_change =
        remedies[i].peak_change * over_mean(runs[i]) / over_mean(runs.back());
}

std::optional<std::vector<Remedy>> find_remedies(const Patient& patient,
                                                 std::vector<std::string>& notes) {
  constexpr double kWorthOffering = 0.98;
  if (!unobserved_nodes(patient.result).empty() || patient.result.evenness().peak_load == 0)
    return std::nullopt;

  std::vector<Remedy> remedies = try_moves(patient);
  std::ranges::move(try_other_layouts(patient, notes), std::back_inserter(remedies));
  std::ranges::move(try_mitigations(patient, notes), std::back_inserter(remedies));

  const auto effect = [](const Remedy& remedy) {
    return remedy.window_change.value_or(remedy.peak_change);
  };
  std::ranges::stable_sort(remedies, {}, effect);
  std::set<std::string> kinds;
  std::erase_if(remedies, [&](const Remedy& remedy) {
    return !(effect(remedy) < kWorthOffering) || !kinds.insert(remedy.name).second;
  });
  return remedies;
}

}  // namespace skewbench
