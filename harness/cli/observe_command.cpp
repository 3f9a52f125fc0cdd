#include <skewbench/core/numbers.h>
#include <skewbench/core/shell_word.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/cli/options.h>
#include <skewbench/harness/cli/read_access.h>
#include <skewbench/harness/observe/observation.h>
#include <skewbench/harness/report/grid.h>

namespace skewbench {
namespace {

/// The main job's report on the saved files, and the command that plans from them.
void print_observed_verdict(const observe::Observation& seen, Call& call) {
  Output out = Output::standard();
  const std::string by = seen.first_measure(/*loaded=*/true);
  const bool is_default = by == seen.first_measure(/*loaded=*/false);
  const std::string traffic = seen.unplaced_traffic.empty() ? "" : wrapped(seen.unplaced_traffic);
  if (by.empty()) {
    out.write(traffic.empty()
                  ? "The cluster is idle and holds no keys, so there is no load to judge.\n"
                  : traffic);
    return out.flush();
  }
  std::filesystem::path folder = call.arguments.all("out")[0];
  if (folder.string().starts_with('-')) folder = "." / folder;
  std::vector<std::string> inputs{"--cluster", folder / "nodes.txt", "--stats",
                                  folder / "stats.csv"};
  if (!is_default) inputs.insert(inputs.end(), {"--by", by});

  // The trace names the hot keys; a plan also needs to know of the keys that nobody asked for.
  std::vector<std::string> words = inputs;
  if (seen.trace && is_default) {
    words = {"--cluster",      folder / "nodes.txt",
             "--trace",        folder / "trace.csv.zst",
             "--trace-format", "csv"};
  }
  words.insert(words.end(), {"--resize", "none", "--no-timing", "--format", "text", "--quiet"});
  const Command main_job = run_command();
  Call report{call.catalogs, Arguments(words, main_job.options, /*takes_words=*/false), {}};
  // First, or keys that are even would read as good news about the load.
  if (!traffic.empty()) out.write("Traffic\n" + wrapped(seen.unplaced_traffic, "  ") + "\n");
  out.flush();
  main_job.run(report);

  std::string command = "skewbench plan";
  for (const std::string& word : inputs) command += " " + shell_word(word);
  out.write(fmt::format("\nTo plan moves that even out the {}\n  {}\n",
                        traffic.empty() ? "load" : "keys", escaped(command)));
  out.flush();
}

void run_observe(Call& call) {
  const Arguments& arguments = call.arguments;
  if (!arguments.has("server") || !arguments.has("out")) {
    throw UsageError(
        "observe needs a node of the cluster and a folder: --server HOST:PORT --out DIR");
  }
  const std::vector<Address> addresses = read_addresses(arguments);
  if (addresses.size() > 1) throw UsageError("--server takes one node, which names the others");
  const ServerAccess access = read_access(arguments);
  const Seconds length(arguments.parse_one(
      "for", "10", [](const auto& text) { return parse_real(text, 0.1, 86'400); }));
  const bool with_capture = arguments.has("monitor");
  std::vector<std::string> files{"nodes.txt", "stats.csv"};
  if (with_capture) files.emplace_back("trace.csv.zst");
  const std::optional<ResultsFolder> folder = read_results_folder(arguments, files);

  const observe::Observation seen = observe::observe_cluster(
      addresses[0], access, length, with_capture, Progress({}, arguments.has("quiet")).resources());
  call.notes.add(seen.notes);
  Notes saved = call.notes;
  if (!seen.unplaced_traffic.empty()) saved.add(seen.unplaced_traffic);
  folder->write(seen.files(), {.command = call.command_line, .notes = saved.all()});
  print_observed_verdict(seen, call);
}

}  // namespace

Command observe_command() {
  const OptionGroup own{
      "Observation",
      {{"server", OptionInfo::kOne, "HOST:PORT", "any node of a Valkey or Redis cluster"},
       {"for", OptionInfo::kOne, "SECONDS", "how long to watch (default 10)"},
       {"monitor", OptionInfo::kFlag, "",
        "also capture each request's key with MONITOR, which can halve a server's throughput"},
       {"out", OptionInfo::kOne, "DIR", "where nodes.txt, stats.csv and trace.csv.zst go"},
       {"force", OptionInfo::kFlag, "", "let --out replace earlier results"}}};
  return {.name = "observe",
          .summary = "measure the load on each slot of a running cluster; only reads",
          .options = {own, access_options(), only(general_options(), {"config", "quiet"})},
          .examples = {{"A minute of slot statistics",
                        "observe --server 192.0.2.1:6379 --for 60 --out today"},
                       {"With the hot keys, on a managed cluster",
                        "observe --server cache.example:6379 --tls --user observer --monitor --out "
                        "today"}},
          .run = run_observe};
}

}  // namespace skewbench
