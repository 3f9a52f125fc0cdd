#include <skewbench/harness/cli/options.h>
#include <skewbench/harness/cli/read_study.h>
#include <skewbench/harness/cli/remedy_commands.h>
#include <skewbench/harness/engine/diagnosis/timeline.h>
#include <skewbench/harness/engine/engine.h>
#include <skewbench/harness/findings/words.h>
#include <skewbench/harness/report/report.h>
#include <skewbench/harness/report/requirement.h>
#include <skewbench/harness/report/result_notes.h>
#include <skewbench/harness/report/tables.h>
#include <skewbench/workloads/stats/stats.h>

#include <cmath>

namespace skewbench {
namespace {

/// A scenario has up to 4,128 rows of `heat`, which would be most of a large sweep's folder.
constexpr std::size_t kMostScenariosWithHeat = 64;

/// The table for standard output; null for the readable report.
std::shared_ptr<const TableInfo> read_table(const Arguments& arguments, Format format) {
  if (format == Format::kText && !arguments.has("table")) return nullptr;
  return arguments.parse_one("table", "load",
                             [](const auto& name) { return result_tables().choose(name).info; });
}

/// A time is so many requests at --rate, or else goes by the trace's own clock.
void read_window(const Arguments& arguments, const TableInfo* table, Needs& needs) {
  const auto seconds = arguments.parse_one("window", "", seconds_in);
  if (!seconds) {
    needs.window = arguments.count("window", 0, 1, UINT64_MAX);
  } else if (arguments.has("rate")) {
    const double requests = std::round(*seconds * arguments.parse_one("rate", "", parse_rate));
    needs.window = static_cast<std::uint64_t>(std::clamp(requests, 1.0, 1e18));
  } else if (!arguments.has("trace")) {
    throw UsageError("--window: {}", kSecondsNeedRate);
  } else if (table != nullptr && table->needs.heat) {
    throw UsageError("--window: heat has windows of equal requests; give their number, or --rate");
  } else {
    needs.window_seconds = *seconds;
  }
}

Needs read_needs(const Arguments& arguments, const TableInfo* table,
                 std::span<const Scenario> scenarios, std::span<const Requirement> required) {
  Needs needs = table != nullptr ? table->needs : report_needs(scenarios);
  if (table == nullptr && arguments.has("resize")) needs.later_steps = true;
  if (table != nullptr && needs.has_windows()) {
    arguments.refuse({"exact", "stats"}, "has no order of requests, which the timeline needs");
  }
  for (const Requirement& requirement : required) requirement.add_to(needs);
  if (arguments.has("out")) needs = kEveryNeed;
  if (arguments.has("no-timing")) needs.lookup_rate = needs.lookup_times = false;
  if (arguments.has("window")) {
    arguments.refuse({"exact", "stats"}, "has no order of requests, which --window needs");
    if (table == nullptr && scenarios.size() == 1) needs.timeline = true;
    // The height of a step's misses is that of a window.
    if (needs.steady_misses && arguments.has("resize-at") && arguments.has("node-cache"))
      needs.timeline = true;
    if (!needs.has_windows()) {
      throw UsageError("--window sets the timeline's window; add --table timeline or --out DIR");
    }
    read_window(arguments, table, needs);
    for (const Scenario& scenario : scenarios) {
      if (scenario.source->generator) window_for(scenario.source->options.requests, needs.window);
    }
  }
  return needs;
}

/// Options that are sound, but whose effect the chosen output does not show.
void note_unseen_options(Call& call, const Needs& needs, SweepPart part,
                         std::span<const Scenario> sweep) {
  const std::size_t scenarios = sweep.size();
  const bool replays = sweep[0].is_simulated;
  if (call.arguments.has("latency") && !needs.slo_load) {
    call.notes.add("--latency fills columns of --table summary, which was not chosen");
  }
  const std::vector<std::string>& steps = call.arguments.all("resize");
  if (!steps.empty() && steps[0] != "none" && !call.arguments.has("resize-at") &&
      !(needs.later_steps || needs.flows || needs.diagnosis)) {
    call.notes.add("--resize does not show in this table, which describes step 0");
  }
  if (call.arguments.has("mitigation") && !needs.shows_operations()) {
    call.notes.add("--mitigation changes this table only where it copies or moves every key");
  }
  for (const std::string_view option : {"node-cache", "resize-at"}) {
    if (option == "resize-at" && (needs.heat || needs.flows)) continue;
    if (call.arguments.has(option) && !needs.shows_operations())
      call.notes.add(fmt::format("--{} does not show in this table; try --table timeline", option));
  }
  // Rates also set the clock of a simulation and of a timeline.
  const bool has_clock = needs.has_windows() || (replays && needs.shows_operations());
  for (const std::string_view unit : {"rate", "node-rate", "node-memory"}) {
    if (has_clock && (unit == "rate" || (unit == "node-rate" && replays))) continue;
    if (call.arguments.has(unit) && call.arguments.one("table").value_or("load") != "load" &&
        !call.arguments.has("out") && !call.arguments.has("require")) {
      call.notes.add(fmt::format("--{} fills columns of --table load, which was not chosen", unit));
    }
  }
  if (call.arguments.one("table") == "misses" && !call.arguments.has("node-cache"))
    call.notes.add("--table misses has rows only with --node-cache");
  if (part.count > scenarios) {
    call.notes.add(fmt::format("--part: the sweep has only {}, so some parts are empty",
                               findings::counted(static_cast<double>(scenarios), "scenario")));
  }
}

/// Whether some options can be met is known only once the input has been read.
void check_options_against(const Result& result, const TableInfo* table, Call& call) {
  const Arguments& arguments = call.arguments;
  const Scenario& scenario = result.scenario;
  if (table != nullptr && table->needs.remedies && !result.remedies)
    throw UsageError("--table remedies: the input must give some load, and that of every node");
  if (result.totals().writes && arguments.has("writes"))
    call.notes.add("--writes changes nothing: the trace records its own reads and writes");
  if (const auto offer = result.costs().offer;
      offer && !offer->recorded_rate && arguments.one("arrivals") == "recorded")
    throw UsageError("--arrivals recorded: the trace has no times, or only one");
  const bool wants_order =
      arguments.has("window") || (table != nullptr && table->needs.has_windows());
  if (wants_order && scenario.source->is_trace() && !scenario.is_simulated &&
      !result.totals().has_order)
    throw UsageError(
        "the trace is a table of counts, with no order for a timeline or its --window");
}

void note_idle_zones(const Study& study, Call& call) {
  const auto fails_zone = [](const Step& step) {
    const auto* const worst = step.as<WorstFailure>();
    const auto* const named = step.as<change::Fail>();
    return (worst != nullptr && worst->is_zone) || (named != nullptr && named->is_zone);
  };
  const auto makes_copies = [](const auto& any) { return any.choice.traits().copies > 1; };
  if (study.zones > 0 && study.copies.empty() && std::ranges::none_of(study.steps, fails_zone) &&
      std::ranges::none_of(study.mitigations, makes_copies))
    call.notes.add("--zones only labels the nodes, without --copies or a zone that fails");
}

void run_sweep(Call& call) {
  const Arguments& arguments = call.arguments;
  Output out = Output::standard();
  const Format format = read_format(arguments, out);
  const auto table = read_table(arguments, format);
  const Resources resources = read_resources(arguments);
  const SweepPart part = arguments.parse_one("part", "1/1", parse_part);
  Study study = read_study(call);
  check_simulation_options(study, call);
  note_idle_zones(study, call);
  const bool tries_remedies = study.keeps_order = wants_remedies(study, table.get(), call);
  const std::vector<Scenario> sweep = scenarios_of(std::move(study), call);
  std::vector<Scenario> scenarios = scenarios_of_part(sweep, part);
  std::vector<Requirement> required;
  for (const std::string& text : arguments.all("require"))
    in_context("--require " + in_quotes(text), [&] { required.emplace_back(text, sweep); });
  Needs needs = read_needs(arguments, table.get(), scenarios, required);
  needs.remedies = tries_remedies;
  needs.heat = (table && table->needs.heat) ||
               (arguments.has("out") && sweep.size() <= kMostScenariosWithHeat);
  const std::optional<ResultsFolder> folder = read_results_folder(arguments);
  note_unseen_options(call, needs, part, sweep);
  spare_unseen_replays(scenarios, needs);

  const std::vector<Result> results =
      run_scenarios(scenarios, needs, Progress(resources, arguments.has("quiet")).resources(),
                    tries_remedies ? remedy_follow_up(call) : FollowUp());
  for (const Result& result : results) {
    call.notes.add(notes_on(result, !arguments.has("arrivals")));
    check_options_against(result, table.get(), call);
  }
  needs.remedies &=
      std::ranges::all_of(results, [](const Result& any) { return any.remedies.has_value(); });
  if (const std::string note = start_up_note(results, needs.window_peak); !note.empty())
    call.notes.add(note);
  for (const Requirement& requirement : required) {
    if (const auto failure = requirement.failure(results)) call.unmet.push_back(*failure);
  }

  if (folder) {
    folder->write(folder_tables(results, needs),
                  {call.command_line, sweep_digest(sweep, needs, results), sweep.size(), part,
                   call.notes.all()});
  }
  if (table) {
    write_table(*table, results, format, out);
  } else {
    findings::RunTables tables(results, needs, call.command_line, call.catalogs);
    out.write(text_report(tables));
    out.flush();
  }
}

}  // namespace

Command run_command() {
  return {
      .summary = "which node is hot, why, what a resize moves, and what fixes it",
      .options = {workload_options(), with(placement_options(), {kLayoutsOption}),
                  replication_options(), measure_options(), mitigation_options(), time_options(),
                  with(output_options(),
                       {{"require", OptionInfo::kWords, "BOUND",
                         "exit with status 3 unless each row meets it, such as 'peak_load<=1.1'"}}),
                  general_options()},
      .examples = {{"Zipf traffic on a ring of 16 nodes", "--workload zipf --strategy ring"},
                   {"12 nodes growing to 16, under every algorithm, over 20 seeds",
                    "--nodes 12 --resize 16 --strategy all --seeds 20"},
                   {"Every hot-key remedy, with its costs",
                    "--workload zipf:alpha=1.2 --writes 0.1 --mitigation all"},
                   {"Your own traffic on your own Redis cluster",
                    "--trace monitor.log --cluster nodes.conf"},
                   {"What the loss of a zone does to three copies on a ring",
                    "--nodes 12 --zones 3 --copies 3 --resize fail=any-zone"},
                   {"The misses that two more cache servers cause, as it happens",
                    "--nodes 6 --resize +2 --resize-at 0.5 --node-cache 100000"},
                   {"A sweep, saved for skewbench-plot",
                    "--strategy 'ring:vnodes={10,40,160}' --nodes 8,64 --out vnodes"}},
      .run = run_sweep};
}

}  // namespace skewbench
