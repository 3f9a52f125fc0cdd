#include <skewbench/harness/engine/counting/interval.h>
#include <skewbench/harness/engine/counting/timed_run.h>
#include <skewbench/harness/engine/counting/workload_pass.h>
#include <skewbench/harness/engine/diagnosis/timeline.h>

#include <utility>

namespace skewbench {

TimedRun::TimedRun(const OpenSource& source, const Replay& replay, const Result& counted)
    : replay_(replay),
      step_(requests_before_step(replay, counted.scenario.settings)),
      before_(traffic_during({0, step_}, replay, counted, &source)),
      after_(traffic_during({step_, replay.measured() - step_}, replay, counted, &source)) {}

void TimedRun::add_diagnosis(Result& result, const Layout& plain, const Needs& needs,
                             const Resources& resources) {
  result.diagnosis = count_layouts(before_, result.scenario, {&plain, 1},
                                   {.diagnosis = true, .bursts = needs.bursts}, resources)[0]
                         .diagnosis;
}

void TimedRun::add_heat(Result& result, std::span<const Layout> layouts, const Needs& needs,
                        const Resources& resources) {
  const Needs heat{.window = doubled_window(replay_.measured(), needs.window), .heat = true};
  for (const std::size_t side : {0, 1}) {
    const PassJob job{.layouts = layouts.subspan(side, 1), .in_order = true};
    PassOutcome outcome = run_pass(side == 0 ? before_ : after_, {&job, 1}, heat, {}, resources);
    StepResult step = result.step(side);
    step.heat = std::move(outcome.jobs[0].steps[0].heat);
    for (HeatWindow& window : step.heat) {
      if (window.time) *window.time += *time_of_request(replay_, side * step_);
    }
    result.steps[side] = std::make_shared<const StepResult>(std::move(step));
  }
}

void TimedRun::weigh_moves(Result& result, std::span<const Layout> layouts, const Needs& needs,
                           const Resources& resources) {
  const PassJob job{layouts.first(2), result.scenario.settings.writes};
  PassOutcome outcome = run_pass(after_, {&job, 1}, {.flows = needs.flows}, {}, resources);
  StepResult& later = outcome.jobs[0].steps[1];
  StepResult step = result.step(1);
  step.migration = std::move(later.migration);
  step.loads.all_copies = later.loads.all_copies;
  step.loads.unavailable = later.loads.unavailable;
  step.loads.once = later.loads.once;
  result.steps[1] = std::make_shared<const StepResult>(std::move(step));
}

}  // namespace skewbench
