#pragma once

#include <skewbench/harness/engine/scenario.h>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace skewbench {

/// Takes stages through steps. Courses that go through the same steps share their clusters, so the
/// steps must outlive it. Its functions throw UsageError for a step that cannot be taken or a stage
/// that cannot be served, and OverBudget before the clusters or one course outgrow the memory.
class CourseMaker {
 public:
  explicit CourseMaker(std::uint64_t memory);

  /// Counts a cluster of this many nodes, and what `steps` will make of it, before any is built.
  void claim_clusters(std::uint64_t nodes, std::span<const Step> steps);

  Course make(Stage start, std::span<const Step> steps);
  Course extended(Course course, std::span<const Step> steps);

 private:
  using ClusterPtr = std::shared_ptr<const Cluster>;

  Stage after(const Stage& stage, std::span<const Step> steps, std::size_t step);
  void add_stage(Stage stage, Course& course);

  MemoryBudget memory_;
  std::map<std::pair<ClusterPtr, const Step*>, ClusterPtr> changed_;
};

/// Throws UsageError if the stack cannot serve a stage of the course, or a failure that is pending.
void check_mitigations_on(const MitigationStack& stack, const Course& course);

/// What `make` returns, or nothing if it throws UsageError: for searches, to which a setting that
/// cannot serve the cluster is simply no candidate.
template <class Make>
auto unless_refused(const Make& make) -> std::optional<decltype(make())> {
  try {
    return make();
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

/// What placements, steps and results may take. --memory is also a way to make a trace's table of
/// keys tiny, so they always get as much as the program itself takes.
std::uint64_t room_for_layouts(std::uint64_t memory);

}  // namespace skewbench
