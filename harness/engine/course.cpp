#include <skewbench/core/limits.h>
#include <skewbench/harness/engine/course.h>
#include <skewbench/model/followers.h>

#include <algorithm>

namespace skewbench {
namespace {

constexpr double kBytesPerNode = 200;  // In a layout, and in the sums of one worker.

/// Gives the cluster the followers that the stage's system and copies call for.
void staff(Stage& stage, const Stage* before) {
  const auto has_followers = [](const Stage& any) { return any.strategy->system.has_followers; };
  const Cluster* const known =
      before != nullptr && has_followers(*before) ? before->cluster.get() : nullptr;
  if (auto staffed = with_followers(*stage.cluster, has_followers(stage) ? stage.copies : 1,
                                    stage.spreads_reads(), known)) {
    stage.cluster = std::make_shared<const Cluster>(*std::move(staffed));
  }
}

bool only_prepares_moves(const Step& step) {
  const auto* const resize = step.as<change::Resize>();
  return step.as<change::Add>() || step.as<change::Reweigh>() || (resize && resize->count > 0);
}

/// A plan does the rebalancing itself, so the steps that make room for it before, and those that
/// take away what it has emptied, only change the membership.
bool is_part_of_plan(const Stage& before, std::span<const Step> steps, std::size_t step) {
  const auto after_preparing = std::ranges::find_if_not(steps.subspan(step), only_prepares_moves);
  if (after_preparing != steps.end() && after_preparing->as<PlannedMoves>()) return true;
  const auto* const resize = steps[step].as<change::Resize>();
  const bool removes = steps[step].as<change::Remove>() ||
                       (resize && resize->members_after(before.cluster->member_count()) <
                                      before.cluster->member_count());
  return removes && before.holds_still && std::ranges::any_of(steps.first(step), [](const Step& s) {
           return s.as<PlannedMoves>() != nullptr;
         });
}

}  // namespace

std::uint64_t room_for_layouts(std::uint64_t memory) {
  return std::max<std::uint64_t>(memory, 32 << 20);
}

CourseMaker::CourseMaker(std::uint64_t memory)
    : memory_(room_for_layouts(memory), "the clusters and their placements need",
              "use fewer nodes, points or steps") {}

void CourseMaker::claim_clusters(std::uint64_t nodes, std::span<const Step> steps) {
  auto members = static_cast<std::int64_t>(nodes);
  double in_all = members;
  for (const Step& step : steps) {
    if (const auto* resize = step.as<change::Resize>()) members = resize->members_after(members);
    // A step past a limit is refused by its own message.
    if (step.as<ClusterChange>() && members <= std::int64_t{kMaxNodes})
      in_all += std::max(members, 0L);
  }
  memory_.claim(cluster_bytes(in_all));
  MemoryBudget(memory_).claim(kBytesPerNode * in_all);
}

Course CourseMaker::make(Stage start, std::span<const Step> steps) {
  Course course{.strategy = start.strategy.spec()};
  in_context("--strategy " + start.strategy.short_spec(), [&] {
    course.hash = start.hasher().name;
    add_stage(std::move(start), course);
  });
  return extended(std::move(course), steps);
}

Course CourseMaker::extended(Course course, std::span<const Step> steps) {
  course.pending.clear();
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (steps[step].as<WorstFailure>()) {
      course.pending.assign(steps.begin() + static_cast<std::ptrdiff_t>(step), steps.end());
      break;
    }
    in_context("--resize " + steps[step].text,
               [&] { add_stage(after(course.stages.back(), steps, step), course); });
  }
  return course;
}

Stage CourseMaker::after(const Stage& stage, std::span<const Step> steps, std::size_t step) {
  const Step& taken = steps[step];
  Stage next = stage;
  next.change = taken.text;
  next.moves = nullptr;
  next.is_failure = taken.as<change::Fail>() != nullptr;
  next.holds_still =
      next.is_failure || taken.as<change::Rename>() || is_part_of_plan(stage, steps, step);
  if (const auto* strategy = taken.as<StrategyChoice>()) next.strategy = *strategy;
  if (const auto* hash = taken.as<HashChoice>()) next.hash = *hash;
  if (const auto* repartition = taken.as<Repartition>()) next.partitions = repartition->partitions;
  if (const auto& anew = taken.reconfiguration;
      anew && anew->strategy->name == stage.strategy->name) {
    next.strategy = stage.strategy.overridden_by(anew->strategy.params);
    next.partitions = anew->partitions.value_or(stage.partitions);
    next.copies = anew->copies.value_or(stage.copies);
  }
  if (const auto* moves = taken.as<PlannedMoves>()) {
    next.moves = *moves;
    next.cluster =
        std::make_shared<const Cluster>(stage.cluster->succeeded_by(stage.cluster->nodes()));
  }
  if (const auto* change = taken.as<ClusterChange>()) {
    ClusterPtr& known = changed_[{stage.cluster, &taken}];
    if (!known) known = std::make_shared<const Cluster>(changed(*stage.cluster, *change));
    next.cluster = known;
  }
  return next;
}

void CourseMaker::add_stage(Stage stage, Course& course) {
  const Stage* const before = course.stages.empty() ? nullptr : &course.stages.back();
  MemoryBudget memory = memory_;
  memory.claim(course.bytes);
  const double copies = stage.copies;
  if (stage.strategy->system.has_followers)
    memory.claim(cluster_bytes((copies - 1) * stage.cluster->member_count()));
  staff(stage, before);
  memory.claim(kBytesPerNode * stage.cluster->size() * std::min(copies, 2.0) +
               sizeof(Load) * static_cast<double>(stage.dealt_partitions()));
  check_stage(stage, before, &memory);
  course.bytes = memory.claimed() - memory_.claimed();
  course.stages.push_back(std::move(stage));
}

void check_mitigations_on(const MitigationStack& stack, const Course& course) {
  for (const Stage& stage : course.stages) check_mitigations(stack, stage);
  if (course.pending.empty()) return;
  Stage failing = course.stages.back();
  failing.is_failure = true;
  check_mitigations(stack, failing);
}

}  // namespace skewbench
