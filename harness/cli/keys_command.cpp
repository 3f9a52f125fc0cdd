#include <skewbench/harness/cli/options.h>
#include <skewbench/harness/cli/read_study.h>
#include <skewbench/harness/report/key_listing.h>

namespace skewbench {
namespace {

void run_keys(Call& call) {
  const Arguments& arguments = call.arguments;
  refuse_sweep(arguments);
  if (arguments.has("trace")) arguments.refuse({"seed"}, "changes nothing in a trace");
  const Source source = read_sources(call)[0];
  const bool counts = arguments.has("counts");
  if (!counts && lists_bare_keys(source))
    arguments.refuse({"format"}, "applies to --counts; plain keys are printed one a line");
  Output out = counts || source.generator ? Output::standard() : Output::standard_when_whole();
  // Aligned columns would hold back every request.
  const Format format =
      counts || arguments.has("format") ? read_format(arguments, out) : Format::kCsv;
  // Progress must not be drawn over rows that go to the terminal.
  std::optional<Progress> progress(std::in_place, read_resources(arguments),
                                   arguments.has("quiet") || (!counts && out.is_terminal()));
  const Resources resources = progress->resources();
  const WorkloadTotals totals =
      counts ? list_counts(source, format, out, resources, [&] { progress.reset(); })
             : list_requests(source, format, out, resources);
  call.notes.add(totals.notes);
}

}  // namespace

Command keys_command() {
  return {
      .name = "keys",
      .summary = "print a workload's requests, one key a line, or its counts",
      .options = {without(workload_options(), {"writes", "exact", "seeds"}),
                  with(only(output_options(), {"format"}),
                       {{"counts", OptionInfo::kFlag, "",
                         "a key_escaped,count table, the hottest key first"}}),
                  general_options()},
      .examples = {{"Requests for another tool", "keys --workload zipf:alpha=1.2 --requests 1e6"},
                   {"Shrink a large trace to its counts", "keys --trace day.txt.zst --counts"}},
      .run = run_keys};
}

}  // namespace skewbench
