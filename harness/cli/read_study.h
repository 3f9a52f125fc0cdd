#pragma once

#include <skewbench/harness/cli/command.h>
#include <skewbench/harness/study/study.h>

#include <map>
#include <string>
#include <vector>

// From the options of a call to the Study that they describe. Options that a command does not have
// keep their defaults.

namespace skewbench {

/// Where a command's defaults are not the main job's.
struct StudyDefaults {
  GeneratorOptions generator;
  std::string_view step = "+1";  ///< Or `none`.
  std::uint64_t seeds = 1;
};

Study read_study(const Call& call, const StudyDefaults& defaults = {});

/// A source for each combination of --workload, --keys and --requests; or the one --trace or
/// --stats.
std::vector<Source> read_sources(const Call& call, const GeneratorOptions& defaults = {});

/// The option's choices, each once. `all` stands for each of `every()`, which are optional unless
/// they are also named.
template <class Choose, class Every>
auto read_candidates(const Arguments& arguments, std::string_view name, const Choose& choose,
                     const Every& every) {
  std::vector<Candidate<decltype(choose(""))>> candidates;
  if (!arguments.has(name)) return candidates;
  std::map<std::string, std::size_t> places;
  arguments.parse_all(name, "", [&](const std::string& spec) {
    for (auto& choice : spec == "all" ? every() : std::vector{choose(spec)}) {
      const auto [place, is_new] = places.emplace(choice.spec(), candidates.size());
      if (is_new) candidates.push_back({std::move(choice), true});
      candidates[place->second].is_optional &= spec == "all";
    }
    return true;
  });
  return candidates;
}

/// --cluster, if it was given.
std::optional<ClusterFile> read_cluster(const Call& call);

/// The study's scenarios, within --memory. Its notes go to the call's.
std::vector<Scenario> scenarios_of(Study study, Call& call);

/// An option of the simulation that would change nothing is refused. If the call names mitigations,
/// it only gets a note, so that a script can give every mitigation the same options.
void check_simulation_options(const Study& study, Call& call, bool sends_requests = false);

/// Throws if any option that makes a sweep has several values.
void refuse_sweep(const Arguments& arguments);

}  // namespace skewbench
