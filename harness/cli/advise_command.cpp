#include <skewbench/core/numbers.h>
#include <skewbench/core/shell_word.h>
#include <skewbench/harness/advise/advice_report.h>
#include <skewbench/harness/cli/options.h>
#include <skewbench/harness/cli/read_study.h>
#include <skewbench/harness/report/summary_table.h>

#include <algorithm>

namespace skewbench {
namespace {

/// The options that say what the traffic and the cluster are. A choice's command repeats them.
std::vector<OptionGroup> situation_options() {
  const OptionGroup requests =
      reworded(without(workload_options(), {"exact"}),
               {{"requests", "number of requests (default 1e6)"},
                {"seeds", "seeds that must hold (default 5, or 3 for a trace)"}});
  OptionGroup cluster =
      reworded(with(without(placement_options(), {"strategy", "hash"}), {kLayoutsOption}),
               {{"resize", "steps after each of which the target must hold too"}});
  OptionGroup traffic = reworded(
      only(mitigation_options(), {"warmup", "clients", "rho"}),
      {{"warmup", "requests before mitigations are measured (default: enough to settle)"}});
  cluster.title = "Cluster";
  traffic.title = "Traffic";
  return {requests, cluster, replication_options(),
          only(measure_options(), {"by", "stats", "stats-before"}), traffic};
}

/// A choice's command repeats these, since the main job has other defaults.
StudyDefaults advise_defaults(const Arguments& arguments) {
  constexpr std::uint64_t kMostAdvisedSeeds = 1000;
  return {.generator = {.requests = 1'000'000},
          .step = "none",
          .seeds = arguments.count("seeds",
                                   arguments.has("stats")   ? 1
                                   : arguments.has("trace") ? 3
                                                            : 5,
                                   1, kMostAdvisedSeeds)};
}

advise::Question read_question(Call& call) {
  const Arguments& arguments = call.arguments;
  for (const OptionGroup& group : situation_options()) {
    for (const OptionInfo& option : group.options) {
      if (option.kind == OptionInfo::kList && option.name != "resize" && option.name != "cluster")
        arguments.one(option.name);  // Refuses a sweep.
    }
  }
  advise::Question question{
      .study = read_study(call, advise_defaults(arguments)),
      .target = arguments.parse_one("target", "1.25",
                                    [](const auto& text) { return parse_real(text, 0.001, 1e6); }),
      .chooses_warmup = !arguments.has("warmup")};
  auto& mitigations = question.study.mitigations;
  if (std::ranges::count(arguments.all("mitigation"), "all") > 0) {
    if (arguments.all("mitigation").size() > 1)
      throw UsageError("--mitigation: all stands alone here");
    mitigations.clear();
  }
  for (const auto& [stack, is_optional] : mitigations) {
    if (stack.traits().state != DataPath::kFree) continue;
    throw UsageError(
        "--mitigation {}: state=free takes copying as free, which is never advised; leave it out",
        stack.short_spec());
  }
  if (!question.may_mitigate()) {
    check_simulation_options(question.study, call);
  } else if (arguments.has("stats") && !mitigations.empty()) {
    throw UsageError("--stats has no requests to replay, which mitigations need");
  }
  return question;
}

/// Spells out the situation, with the defaults that are not those of other commands.
class CommandLine {
 public:
  CommandLine(std::string_view start, const Arguments& arguments, OptionNames left_out)
      : text_(start), arguments_(arguments) {
    for (const OptionGroup& group : situation_options()) {
      const OptionGroup kept = without(group, left_out);
      for (const OptionInfo& option : kept.options) add_option(option.name);
    }
    if (const auto memory = arguments.one("memory")) add("memory", *memory);
  }

  void add(std::string_view name, const std::string& value) { text_ += shell_option(name, value); }

  void add_placement(const Stage& stage) {
    add("strategy", stage.strategy.short_spec());
    if (arguments_.has("hash") && stage.strategy->pinned_hash == nullptr)
      add("hash", stage.hash.short_spec());
  }

  const std::string& text() const { return text_; }

 private:
  void add_option(std::string_view name) {
    for (const std::string& value : arguments_.all(name)) add(name, value);
    if (arguments_.has(name) || arguments_.has("stats")) return;
    if (name == "requests" && !arguments_.has("trace")) add(name, "1e6");
    if (name == "seeds") add(name, std::to_string(advise_defaults(arguments_).seeds));
  }

  std::string text_;
  const Arguments& arguments_;
};

std::string command_for(const advise::Setting& setting, const advise::Advice& advice,
                        const Arguments& arguments) {
  const advise::Placing& placing = *setting.placing;
  CommandLine line("skewbench", arguments, {"warmup", "resize", "layouts"});
  if (const auto layouts = arguments.one("layouts");
      layouts && hashes_names(placing.stage().strategy))
    line.add("layouts", *layouts);
  for (const Step& step : placing.steps) line.add("resize", step.text);
  if (!setting.stack.is_none() || (arguments.has("warmup") && arguments.has("trace")))
    line.add("warmup", std::to_string(advice.warmup));
  line.add_placement(placing.stage());
  line.add("mitigation", setting.stack.short_spec());
  line.add("table", placing.added_nodes > 0 ? "movement" : "summary");
  return line.text();
}

std::string plan_command_for(const advise::MoveOffer& move, const advise::Advice& advice,
                             const Arguments& arguments) {
  CommandLine line("skewbench plan", arguments,
                   {"seed", "seeds", "layouts", "resize", "warmup", "clients", "rho"});
  if (advice.standing.scenario.source->generator) line.add("seed", std::to_string(move.seed));
  line.add_placement(advice.now.setting.placing->stage());
  line.add("target", fmt::format("{}", advice.target));
  return line.text();
}

void note_on_requests(const Result& standing, Notes& notes) {
  constexpr std::uint64_t kSteadyRequestsPerNode = 5000;
  const WorkloadTotals& totals = standing.totals();
  notes.add(totals.notes);
  if (standing.scenario.source->generator) {
    const std::uint64_t per_node = totals.requests / standing.course().cluster().member_count();
    if (per_node >= kSteadyRequestsPerNode) return;
    notes.add(
        fmt::format("requests are few, about {} a node, so chance adds to its peak load; "
                    "raise --requests for a surer answer",
                    with_commas(per_node)));
  } else if (!totals.has_order && standing.scenario.source->is_trace()) {
    notes.add("the trace is a table of counts, with no order, so mitigations see it shuffled");
  }
}

void note_idle_options(const advise::Advice& advice, Call& call) {
  for (const auto& [name, mattered] :
       {std::pair("clients", advice.clients_mattered), std::pair("rho", advice.rho_mattered)}) {
    if (mattered || !call.arguments.has(name)) continue;
    call.notes.add(fmt::format("--{} changes nothing in the settings that were tried", name));
  }
}

void run_advise(Call& call) {
  const Arguments& arguments = call.arguments;
  Output out = Output::standard();
  const Format format = read_format(arguments, out);
  const Resources resources = read_resources(arguments);
  advise::Question question = read_question(call);
  const std::optional<ResultsFolder> folder = read_results_folder(arguments, {"summary.csv"});
  if (folder || format != Format::kText) {
    question.rows = summary_table().needs;
    question.rows->lookup_rate = !arguments.has("no-timing");
  }

  const advise::Advice advice = advise::find_advice(
      question, call.catalogs, Progress(resources, arguments.has("quiet")).resources());
  const advise::Commands commands{
      [&](const auto& setting) { return command_for(setting, advice, arguments); },
      [&](const auto& move) { return plan_command_for(move, advice, arguments); }};
  call.notes.add(advice.notes);
  note_on_requests(advice.standing, call.notes);
  if (question.may_mitigate()) note_idle_options(advice, call);
  Notes with_remarks = call.notes;
  with_remarks.add(advise::remarks(advice, commands));

  if (folder) {
    const auto write = [&](Output& file) {
      advise::write_choices(advice, commands, true, Format::kCsv, file);
    };
    folder->write({{"summary", write}},
                  {.command = call.command_line,
                   .sweep = sweep_digest({&advice.standing.scenario, 1}, {}, {&advice.standing, 1}),
                   .scenarios = advice.rows.size(),
                   .notes = with_remarks.all()});
  }
  if (format == Format::kText) {
    out.write(advise::advice_report(advice, commands));
    out.flush();
  } else {
    call.notes = with_remarks;
    advise::write_choices(advice, commands, false, format, out);
  }
}

}  // namespace

Command advise_command() {
  std::vector<OptionGroup> options{
      {"Search",
       {{"target", OptionInfo::kOne, "LOAD",
         "the most peak load that any seed may have (default 1.25)"},
        {"strategy", OptionInfo::kList, "SPEC",
         "yours, then any others to consider; parameters left out are searched (default ring)"},
        {"hash", OptionInfo::kList, "NAME", "yours, then any others to consider (default xxh3)"},
        {"mitigation", OptionInfo::kList, "SPEC",
         "consider only these; parameters left out are searched (default: all that the system "
         "admits)"}}}};
  std::ranges::copy(situation_options(), std::back_inserter(options));
  const OptionGroup output =
      reworded(only(output_options(), {"format", "out", "force", "no-timing"}),
               {{"out", "also write summary.csv and run.json there"}});
  options.insert(options.end(), {output, general_options()});
  return {.name = "advise",
          .summary = "the cheapest settings that hold the peak load under a target",
          .options = options,
          .examples = {{"Skewed traffic with a tenth of it writes",
                        "advise --target 1.25 --workload zipf:alpha=1.2 --writes 0.1"},
                       {"How many virtual nodes 100 nodes need",
                        "advise --target 1.1 --workload uniform --nodes 100"},
                       {"Your own traffic, with only what you could deploy",
                        "advise --trace monitor.log --cluster nodes.conf --mitigation "
                        "cache:scope=client,replicate"}},
          .run = run_advise};
}

}  // namespace skewbench
