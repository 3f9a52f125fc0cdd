#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/cli/options.h>
#include <skewbench/harness/cli/read_study.h>
#include <skewbench/harness/size/size_report.h>

#include <algorithm>

namespace skewbench {
namespace {

SizeGoal read_size_goal(const Arguments& arguments) {
  if (!arguments.has("node-rate")) {
    if (!arguments.has("node-memory"))
      throw UsageError("size needs what one node can take: --node-rate, --node-memory or both");
    arguments.refuse({"rate"}, "changes nothing without --node-rate");
  }
  return {arguments.parse_one("utilization", fmt::format("{}", SizeGoal().utilization),
                              [](const auto& text) { return parse_real(text, 0.001, 1); }),
          arguments.parse_one("survive", kSurviveNames[0], one_of<Survive>(kSurviveNames))};
}

void run_size(Call& call) {
  const Arguments& arguments = call.arguments;
  refuse_sweep(arguments);
  Output out = Output::standard();
  const Format format = read_format(arguments, out);
  const SizeGoal goal = read_size_goal(arguments);
  Study study = read_study(call, {.step = "none"});
  check_simulation_options(study, call);

  const Sizing sizing =
      find_size(std::move(study), goal, call.catalogs,
                Progress(read_resources(arguments), arguments.has("quiet")).resources());
  call.notes.add(sizing.notes);
  if (format != Format::kText && !std::holds_alternative<EnoughNodes>(sizing.answer))
    call.notes.add(size_sentences(sizing)[0]);
  if (const std::string rush = rush_sentences(sizing); format != Format::kText && !rush.empty())
    call.notes.add(rush);
  write_sizing(sizing, format, out);
}

}  // namespace

Command size_command() {
  const OptionGroup own = with(
      {"Size", only(measure_options(), {"node-rate", "node-memory", "rate"}).options},
      {{"utilization", OptionInfo::kOne, "SHARE", "how much of those a node may use (default 0.7)"},
       {"survive", OptionInfo::kOne, "WHAT",
        "also through the loss of any one node or zone, or none (the default)"}});
  return {.name = "size",
          .summary = "the fewest nodes that can take the load, even through a failure",
          .options = {own, without(workload_options(), {"seeds"}),
                      only(measure_options(), {"stats", "stats-before"}),
                      without(placement_options(), {"nodes", "resize"}), replication_options(),
                      only(output_options(), {"format"}), general_options()},
          .examples = {{"Nodes of 100,000 requests a second, for Zipf traffic of 800,000",
                        "size --rate 800k --node-rate 100k"},
                       {"The same with three copies, through the loss of a zone",
                        "size --rate 800k --node-rate 100k --copies 3 --zones 3 --survive zone"},
                       {"How far your own cluster must grow, or may shrink",
                        "size --cluster nodes.conf --trace monitor.log --node-rate 80k"}},
          .run = run_size};
}

}  // namespace skewbench
