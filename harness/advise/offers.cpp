#include <skewbench/harness/advise/offers.h>
#include <skewbench/harness/advise/placements.h>
#include <skewbench/harness/advise/proof.h>
#include <skewbench/harness/plan/cure.h>
#include <skewbench/strategies/mitigations/admission.h>

#include <cmath>

namespace skewbench::advise {

std::vector<PlacingPtr> grown_placings(const Placing& standing) {
  const NodeId members = standing.course->stages.back().cluster->member_count();
  std::vector<PlacingPtr> grown;
  for (const double part : {0.25, 0.5, 1.0, 3.0}) {
    const auto added = static_cast<NodeId>(std::ceil(part * members));
    if (!grown.empty() && grown.back()->added_nodes == added) continue;
    std::vector<Step> steps = standing.steps;
    steps.push_back({fmt::format("+{}", added), change::Resize{added, true}});
    const auto placing = placing_of(standing.stage(), std::move(steps));
    if (!placing) continue;
    placing->added_nodes = added;
    grown.push_back(placing);
  }
  return grown;
}

std::optional<Choice> offer_more_nodes(std::span<const PlacingPtr> grown, const Choice& now,
                                       const Trials& trials, double target) {
  Proof proof(trials, target);
  std::optional<Choice> last;
  for (const PlacingPtr& placing : grown) {
    const Setting setting{placing, trials.none()};
    last = {setting,
            *proof.run(setting, now.record.hardest_first(trials.traffic().asked(false)), true)};
    if (last->load() > target) continue;
    last = proof.prove(setting, placing != grown.back());
    if (!proof.refutation(*last)) break;
  }
  return last;
}

std::optional<MoveOffer> offer_moves(const Choice& now, const Trials& trials, double target) {
  const Placing& placing = *now.setting.placing;
  const TrialCase where = now.record.worst().where;
  if (placing.stage().dealt_partitions() == 0 || !placing.steps.empty() || where.layout != 1 ||
      target < 1 || trials.traffic().is_moving() ||
      why_not_admitted(placing.stage(), Ability::kMovePartitions))
    return std::nullopt;
  BuiltCourses built{{placing.course, trials.built(now.setting.placing)}};
  const Result counted = trials.count(built, {&placing.course, 1}, where, {.partitions = true})[0];
  if (is_too_small_to_plan(counted, nullptr)) return std::nullopt;
  const Cure cure = plan_cure(counted, {.target = target});
  if (cure.plan.moves.empty()) return std::nullopt;
  return MoveOffer{where.seed, cure.planned.peak, cure.plan.moves.size(),
                   static_cast<double>(cure.plan.moved_size) /
                       static_cast<double>(std::max<std::uint64_t>(1, cure.plan.total_size))};
}

}  // namespace skewbench::advise
