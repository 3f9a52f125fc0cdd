#include <skewbench/core/numbers.h>
#include <skewbench/core/shell_word.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/cli/options.h>
#include <skewbench/harness/cli/read_access.h>
#include <skewbench/harness/observe/observation.h>
#include <skewbench/harness/report/grid.h>

#include <algorithm>

namespace skewbench {
namespace {

void save_observation(const observe::Observation& seen, const ResultsFolder& folder,
                      const Call& call) {
  std::vector<FolderTable> files{
      {"nodes", [&](Output& out) { out.write(seen.node_list); }, ".txt"},
      {"stats", [&](Output& out) { observe::write_slot_table(seen.by_slot, out); }}};
  if (seen.trace) {
    files.push_back({"trace", [&](Output& out) { seen.trace->copy_to(out); }, ".csv.zst"});
  }
  std::vector<std::string> notes = seen.notes;
  if (!seen.unplaced_traffic.empty()) notes.push_back(seen.unplaced_traffic);
  folder.write(files, {.command = call.command_line, .notes = notes});
}

/// The words that choose the first measure with any load: none if that is the default anyway, and
/// nothing for a cluster that is idle and empty.
std::optional<std::vector<std::string>> choose_loaded_measure(const observe::SlotTable& by_slot) {
  bool is_default = true;
  for (const char* measure : {"requests", "bytes", "keys"}) {  // Their columns have these names.
    if (!by_slot.contains(measure)) continue;
    if (std::ranges::max(by_slot.at(measure)) > 0) {
      return is_default ? std::vector<std::string>() : std::vector<std::string>{"--by", measure};
    }
    is_default = false;
  }
  return std::nullopt;
}

/// The main job's report on the saved files, and the command that plans from them.
void print_observed_verdict(const observe::Observation& seen, Call& call) {
  Output out = Output::standard();
  const auto by = choose_loaded_measure(seen.by_slot);
  const std::string traffic = seen.unplaced_traffic.empty() ? "" : wrapped(seen.unplaced_traffic);
  if (!by) {
    out.write(traffic.empty()
                  ? "The cluster is idle and holds no keys, so there is no load to judge.\n"
                  : traffic);
    return out.flush();
  }
  std::filesystem::path folder = call.arguments.all("out")[0];
  if (folder.string().starts_with('-')) folder = "." / folder;
  std::vector<std::string> inputs{"--cluster", folder / "nodes.txt", "--stats",
                                  folder / "stats.csv"};
  inputs.insert(inputs.end(), by->begin(), by->end());

  // The trace names the hot keys; a plan also needs to know of the keys that nobody asked for.
  std::vector<std::string> words = inputs;
  if (seen.trace && by->empty()) {
    words = {"--cluster",      folder / "nodes.txt",
             "--trace",        folder / "trace.csv.zst",
             "--trace-format", "csv"};
  }
  words.insert(words.end(), {"--resize", "none", "--no-timing", "--format", "text", "--quiet"});
  const Command main_job = run_command();
  Call report{call.catalogs, Arguments(words, main_job.options, /*takes_words=*/false), {}};
  main_job.run(report);

  std::string command = "skewbench plan";
  for (const std::string& word : inputs) command += " " + shell_word(word);
  if (!traffic.empty()) out.write("\nTraffic\n" + wrapped(seen.unplaced_traffic, "  "));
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
  save_observation(seen, *folder, call);
  call.notes.add(seen.notes);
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
