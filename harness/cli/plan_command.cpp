#include <skewbench/core/numbers.h>
#include <skewbench/harness/cli/options.h>
#include <skewbench/harness/cli/read_study.h>
#include <skewbench/harness/plan/cure.h>
#include <skewbench/harness/plan/plan_job.h>

#include <algorithm>

namespace skewbench {
namespace {

PlanGoal read_plan_goal(const Arguments& arguments) {
  PlanGoal goal;
  for (const auto& [name, target] :
       {std::pair("target", &goal.target), {"stored-target", &goal.stored_target}}) {
    *target = arguments.parse_one(name, fmt::format("{}", *target),
                                  [](const auto& text) { return parse_real(text, 1, 1e6); });
  }
  if (arguments.has("max-moves")) goal.max_moves = arguments.count("max-moves", 0, 0, UINT32_MAX);
  return goal;
}

std::optional<Emit> read_emit(const Arguments& arguments) {
  if (!arguments.has("emit")) return std::nullopt;
  arguments.refuse({"format"}, "and --emit both say what to print; drop one of them");
  return arguments.parse_one("emit", "", one_of<Emit>(kEmitNames));
}

void run_plan(Call& call) {
  const Arguments& arguments = call.arguments;
  refuse_sweep(arguments);
  Output out = Output::standard();
  PlanJob job{.goal = read_plan_goal(arguments),
              .emit = read_emit(arguments),
              .format = read_format(arguments, out)};
  Study study = read_study(call, {.step = "none"});
  check_steps_of_plan(study.steps);
  check_simulation_options(study, call);
  if (!study.cluster && study.strategies.empty() && study.partitions.empty() &&
      job.emit != Emit::kWeights) {
    study.strategies = {{call.catalogs.strategies.choose("slots")}};
  }
  job.file = study.cluster;
  job.scenario = scenarios_of(std::move(study), call).at(0);
  if (job.scenario.course->stages[0].dealt_partitions() == 0) {
    arguments.refuse({"max-moves", "stored-target"},
                     "is for partitions, and here only weights can be tuned");
  }

  const PlanOutput plan =
      run_plan_job(job, Progress(read_resources(arguments), arguments.has("quiet")).resources());
  call.notes.add(plan.notes);
  out.write(plan.text);
  out.flush();
}

}  // namespace

Command plan_command() {
  const OptionGroup own{
      "Plan",
      {{"target", OptionInfo::kOne, "LOAD", "the most load that a node may have (default 1.05)"},
       {"stored-target", OptionInfo::kOne, "LOAD", "the same for what it stores (default 1.1)"},
       {"max-moves", OptionInfo::kOne, "N", "come as close as this many moves can"},
       {"resize", OptionInfo::kList, "STEP",
        "plan for other nodes: N, +N, -N, add=NAME, remove=NAME or weight=NAME=W"},
       {"emit", OptionInfo::kOne, "WHAT",
        "print what to run: a redis or valkey script, kafka JSON, or a ring's weights"}}};
  const OptionGroup placement =
      reworded(without(placement_options(), {"resize"}),
               {{"strategy", "how keys get their nodes (default: as --cluster says, or slots)"}});
  return {.name = "plan",
          .summary = "the cheapest moves that even out load, and a script that makes them",
          .options = {own, without(workload_options(), {"seeds"}),
                      only(measure_options(), {"by", "stats", "stats-before"}), placement,
                      replication_options(), only(output_options(), {"format"}), general_options()},
          .examples = {{"What it takes to cure an observed cluster",
                        "plan --cluster today/nodes.txt --stats today/stats.csv"},
                       {"The script that does it",
                        "plan --cluster today/nodes.txt --stats today/stats.csv --emit valkey"},
                       {"Zipf traffic on 8 masters that grow to 10", "plan --nodes 8 --resize +2"}},
          .run = run_plan};
}

}  // namespace skewbench
