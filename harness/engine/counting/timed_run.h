#pragma once

#include <skewbench/harness/engine/source_run.h>
#include <skewbench/model/replay.h>

#include <span>

namespace skewbench {

/// The requests on either side of a timed step. What is said of one side is counted on that alone.
class TimedRun {
 public:
  /// `counted` is a timed result of the source. The replay must outlive it.
  TimedRun(const OpenSource& source, const Replay& replay, const Result& counted);

  OpenSource& after_step() { return after_; }

  /// Diagnoses the requests before the step, on the layout without a mitigation.
  void add_diagnosis(Result& result, const Layout& plain, const Needs& needs,
                     const Resources& resources);
  /// Each side's, on its own layout.
  void add_heat(Result& result, std::span<const Layout> layouts, const Needs& needs,
                const Resources& resources);
  /// Weighs what the step moves by the requests that follow it.
  void weigh_moves(Result& result, std::span<const Layout> layouts, const Needs& needs,
                   const Resources& resources);

 private:
  const Replay& replay_;
  std::uint64_t step_;  // The measured requests before it.
  OpenSource before_;
  OpenSource after_;
};

}  // namespace skewbench
