#include <skewbench/harness/engine/coverage.h>
#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/plan/cure.h>
#include <skewbench/harness/remedies/remedies.h>
#include <skewbench/strategies/mitigations/admission.h>

#include <algorithm>
#include <set>

namespace skewbench {
namespace {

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
  return {remedy};
}

}  // namespace

std::optional<std::vector<Remedy>> find_remedies(const Patient& patient,
                                                 std::vector<std::string>& notes) {
  constexpr double kWorthOffering = 0.98;
  if (!unobserved_nodes(patient.result).empty() || patient.result.evenness().peak_load == 0)
    return std::nullopt;

  std::vector<Remedy> remedies = try_moves(patient);
  std::ranges::move(try_other_layouts(patient, notes), std::back_inserter(remedies));
  std::ranges::move(try_mitigations(patient, notes), std::back_inserter(remedies));

  std::ranges::stable_sort(remedies, {}, &Remedy::peak_change);
  std::set<std::string> kinds;
  std::erase_if(remedies, [&](const Remedy& remedy) {
    return !(remedy.peak_change < kWorthOffering) || !kinds.insert(remedy.name).second;
  });
  return remedies;
}

}  // namespace skewbench
