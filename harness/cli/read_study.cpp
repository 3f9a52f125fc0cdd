#include <skewbench/core/limits.h>
#include <skewbench/core/numbers.h>
#include <skewbench/harness/cli/options.h>
#include <skewbench/harness/cli/read_study.h>
#include <skewbench/harness/study/axes.h>
#include <skewbench/harness/study/steps.h>
#include <skewbench/model/dealing.h>
#include <skewbench/workloads/stats/stats.h>

#include <algorithm>
#include <set>

namespace skewbench {
namespace {

/// Each value of an axis, or else `fallback`. One that is given twice would only repeat its rows.
template <class Parse>
auto read_axis(const Arguments& arguments, std::string_view name, std::string_view fallback,
               const Parse& parse) {
  const auto identity = [](const auto& value) {
    if constexpr (requires { value.spec(); }) {
      return value.spec();
    } else {
      return value;
    }
  };
  auto values = arguments.parse_all(name, fallback, parse);
  std::set<decltype(identity(values[0]))> seen;
  std::erase_if(values, [&](const auto& value) { return !seen.insert(identity(value)).second; });
  return values;
}

/// The same, but none if the option was not given.
template <class Parse>
auto read_list(const Arguments& arguments, std::string_view name, const Parse& parse) {
  return arguments.has(name) ? read_axis(arguments, name, "", parse)
                             : std::vector<decltype(parse(""))>();
}

template <class Parse>
auto read_optional(const Arguments& arguments, std::string_view name, const Parse& parse) {
  return arguments.has(name) ? std::optional(arguments.parse_one(name, "", parse)) : std::nullopt;
}

template <class Count>
auto count_up_to(std::uint64_t max) {
  return [max](const std::string& text) { return static_cast<Count>(parse_count(text, 1, max)); };
}

auto real_within(double min, double max) {
  return [=](const std::string& text) { return parse_real(text, min, max); };
}

Source read_recorded_source(const Call& call) {
  const Arguments& arguments = call.arguments;
  const bool is_trace = arguments.has("trace");
  arguments.refuse(
      {"workload", "keys", "requests", "key-template", "sizes", "exact"},
      fmt::format("describes generated requests, and --{} gives real ones; drop one of them",
                  is_trace ? "trace" : "stats"));
  std::ptrdiff_t from_input = 0;
  for (const char* name : {"trace", "stats", "stats-before", "cluster"})
    from_input += std::ranges::count(arguments.all(name), "-");
  if (from_input > 1)
    throw UsageError("--{} -: standard input can be read only once", is_trace ? "trace" : "stats");

  if (!is_trace) {
    arguments.refuse({"seed", "seeds", "warmup", "key-encoding", "hash"},
                     "changes nothing in --stats, which has no keys");
    const std::vector<std::string>& paths = arguments.all("stats");
    // Apart from the initializer: if that throws, GCC 12 destroys members that it never made.
    const auto stats =
        std::make_shared<const PartitionStats>(read_stats(paths, arguments.all("stats-before")));
    return {.name = "stats:" + joined(paths, " "), .stats = stats};
  }
  arguments.refuse({"stats"}, "and --trace both give the load; drop one of them");
  const auto format = arguments.parse_one("trace-format", "auto", [&](const std::string& spec) {
    return choose_trace_format(call.catalogs.trace_formats, spec, arguments.one("log-format"));
  });
  const std::vector<std::string>& paths = arguments.all("trace");
  return {.name = "trace:" + joined(paths, " "), .trace = {paths, format}};
}

void read_placement(const Call& call, Study& study) {
  const Arguments& arguments = call.arguments;
  const Catalogs& catalogs = call.catalogs;
  const auto algorithms = [&] {
    std::vector<StrategyChoice> all;
    for (const auto& entry : catalogs.strategies.entries()) {
      if (entry->matches.empty() && entry->fitted_hash == nullptr)
        all.push_back(catalogs.strategies.choose(entry->name));
    }
    return all;
  };
  study.strategies = read_candidates(
      arguments, "strategy",
      [&](const std::string& spec) { return catalogs.strategies.choose(spec); }, algorithms);
  study.hashes = read_list(arguments, "hash",
                           [&](const std::string& spec) { return catalogs.hashes.choose(spec); });
  study.encoding = arguments.parse_one("key-encoding", "text", [&](const auto& spec) {
    return catalogs.encodings.choose(spec).info;
  });
  study.cluster = read_cluster(call);
  study.nodes = read_list(arguments, "nodes", count_up_to<std::uint64_t>(kMaxNodes));
  study.zones = arguments.count("zones", 0, 1, kMaxNodes);
  study.partitions = read_list(arguments, "partitions", count_up_to<PartitionId>(kMaxPartitions));
  study.dealings = read_list(arguments, "assign", one_of<Dealing>(kDealingNames));
  study.copies = read_list(arguments, "copies", count_up_to<std::uint32_t>(kMaxCopies));
  study.reads = read_list(arguments, "reads", one_of<Reads>(kReadsNames));
}

ClusterFormatChoice read_cluster_format(const Call& call) {
  return call.arguments.parse_one("cluster-format", "auto", [&](const std::string& spec) {
    return call.catalogs.cluster_formats.choose(spec);
  });
}

void read_steps(const Call& call, std::string_view fallback, Study& study) {
  const std::vector<std::string>& given = call.arguments.all("resize");
  if (given.empty() ? fallback == "none" : given == std::vector<std::string>{"none"}) return;
  study.steps = call.arguments.parse_all("resize", fallback, [&](const std::string& text) {
    return parse_step(text, call.catalogs, read_cluster_format(call));
  });
  study.steps_are_optional = given.empty();
}

void read_simulation(const Call& call, Study& study) {
  constexpr std::uint64_t kMostClients = 1'000'000;
  constexpr std::array kServiceLaws{"exponential", "constant"};
  const Arguments& arguments = call.arguments;
  const auto& catalog = call.catalogs.mitigations;
  study.mitigations = read_candidates(
      arguments, "mitigation",
      [&](const std::string& spec) { return choose_mitigations(catalog, spec); },
      [&] { return all_mitigations(catalog); });
  study.clients = read_list(arguments, "clients", count_up_to<std::uint32_t>(kMostClients));
  study.rhos = read_list(arguments, "rho", real_within(1e-3, 1e3));
  study.warmup = arguments.count("warmup", 0, 0, kMaxDrawnRequests);
  study.latency = arguments.has("latency");
  study.constant_service =
      arguments.parse_one("service", kServiceLaws[0], one_of<bool>(kServiceLaws));
}

void read_timing(const Arguments& arguments, Study& study) {
  constexpr std::uint64_t kWidestFanout = 100'000;
  constexpr std::array kArrivals{"poisson", "recorded"};
  SimulationSettings& settings = study.simulation;
  study.fanouts = read_list(arguments, "fanout", count_up_to<std::uint32_t>(kWidestFanout));
  study.node_caches = read_list(arguments, "node-cache", count_up_to<std::uint64_t>(kMaxKeys));
  study.resize_ats = read_list(arguments, "resize-at", [](const std::string& text) {
    const auto share = try_real(text);
    if (share && *share > 0 && *share < 1) return *share;
    throw UsageError("expected a share of the run between 0 and 1, such as 0.5");
  });
  read_optional(arguments, "slo", [&](const std::string& text) {
    const auto seconds = seconds_in(text);
    settings.slo_in_seconds = seconds.has_value();
    return settings.slo = seconds ? *seconds : parse_real(text, 1e-3, 1e9);
  });
  settings.own_times = arguments.parse_one("arrivals", kArrivals[1], one_of<bool>(kArrivals));
  settings.migration_load = read_optional(arguments, "migration-load", real_within(1e-3, 1e3))
                                .value_or(settings.migration_load);
  if (!arguments.has("trace"))
    arguments.refuse({"arrivals"}, "is for a trace; a generator's are always Poisson");
  if (study.resize_ats.empty() || !study.node_caches.empty())
    arguments.refuse({"migration-load"},
                     "paces the copying of a store; it needs --resize-at, without --node-cache");
  if (arguments.has("node-rate"))
    arguments.refuse({"rho"}, "and --node-rate both say how busy the nodes are; give one");
}

void read_measure(const Arguments& arguments, Study& study) {
  std::array<std::string_view, kMeasures.size()> names;
  std::ranges::transform(kMeasures, names.begin(), &MeasureInfo::name);
  study.by = read_optional(arguments, "by", one_of<Measure>(names));
  study.units = {read_optional(arguments, "rate", parse_rate),
                 read_optional(arguments, "node-rate", parse_rate),
                 read_optional(arguments, "node-memory", parse_bytes)};
}

}  // namespace

std::vector<Source> read_sources(const Call& call, const GeneratorOptions& defaults) {
  const Arguments& arguments = call.arguments;
  if (!arguments.has("trace"))
    arguments.refuse({"trace-format", "log-format"}, "says how to read a trace; add --trace FILE");
  if (!arguments.has("stats"))
    arguments.refuse({"stats-before"}, "is taken off later statistics; add --stats FILE");
  if (arguments.has("trace") || arguments.has("stats")) return {read_recorded_source(call)};

  const auto& catalog = call.catalogs.workloads;
  const auto generators =
      read_axis(arguments, "workload", catalog.entries()[0]->name,
                [&](const auto& spec) { return choose_mixture(catalog, spec); });
  if (std::ranges::any_of(generators, &Mixture::has_writes))
    arguments.refuse({"writes"},
                     "and writes= in --workload both give the writes; drop one of them");
  const auto all_keys = read_axis(arguments, "keys", std::to_string(defaults.keys),
                                  count_up_to<std::uint64_t>(kMaxKeys));
  const auto all_requests = read_axis(arguments, "requests", std::to_string(defaults.requests),
                                      count_up_to<std::uint64_t>(kMaxGeneratedRequests));
  check_scenario_limit(1.0 * generators.size() * all_keys.size() * all_requests.size());
  GeneratorOptions options{.seed = arguments.count("seed", 1, 0, UINT64_MAX),
                           .exact = arguments.has("exact")};
  options.key_template = arguments.parse_one("key-template", KeyTemplate::kDefault,
                                             [](const auto& text) { return KeyTemplate(text); });
  options.sizes = read_optional(arguments, "sizes", [&](const auto& spec) {
    auto law = call.catalogs.sizes.choose(spec);
    law->build(law.params);  // Checks its sizes.
    return law;
  });

  std::vector<Source> sources;
  for (const Mixture& generator : generators) {
    for (const std::uint64_t keys : all_keys) {
      for (const std::uint64_t requests : all_requests) {
        options.keys = keys;
        options.requests = requests;
        sources.push_back(generated_source(generator, options));
      }
    }
  }
  return sources;
}

std::optional<ClusterFile> read_cluster(const Call& call) {
  const std::vector<std::string>& paths = call.arguments.all("cluster");
  const auto reads_file = [](const std::string& step) { return step.starts_with("cluster="); };
  if (paths.empty() && std::ranges::none_of(call.arguments.all("resize"), reads_file))
    call.arguments.refuse({"cluster-format"}, "says how to read a cluster; add --cluster FILE");
  if (paths.empty()) return std::nullopt;
  call.arguments.refuse({"nodes"}, "and --cluster both say which nodes there are; give one");
  return read_cluster_files(paths, read_cluster_format(call), call.catalogs.cluster_formats);
}

Study read_study(const Call& call, const StudyDefaults& defaults) {
  const Arguments& arguments = call.arguments;
  Study study{
      .sources = read_sources(call, defaults.generator),
      .writes = read_list(arguments, "writes", real_within(0, 1)),
      .seed = arguments.count("seed", 1, 0, UINT64_MAX),
      .seeds = arguments.count("seeds", defaults.seeds, 1, kMaxScenarios),
      .layouts = static_cast<std::uint32_t>(arguments.count("layouts", 1, 1, kMaxScenarios))};
  read_placement(call, study);
  read_steps(call, defaults.step, study);
  read_simulation(call, study);
  read_timing(arguments, study);
  read_measure(arguments, study);
  return study;
}

std::vector<Scenario> scenarios_of(Study study, Call& call) {
  Sweep sweep = expand(std::move(study), call.catalogs, read_resources(call.arguments).memory);
  call.notes.add(sweep.notes);
  return std::move(sweep.scenarios);
}

void check_simulation_options(const Study& study, Call& call, bool sends_requests) {
  const Arguments& arguments = call.arguments;
  const auto any = [&](auto is_so) {
    return std::ranges::any_of(study.mitigations,
                               [&](const auto& m) { return is_so(m.choice.traits()); });
  };
  const auto idle = [&](std::string_view name, std::string_view unless) {
    if (!arguments.has(name)) return;
    const std::string message = fmt::format("--{} changes nothing without {}", name, unless);
    if (!arguments.has("mitigation") && !study.replays()) throw UsageError("{}", message);
    call.notes.add(message);
  };

  // A store's timed step is replayed, but has nothing to warm up.
  Study untimed = study;
  untimed.resize_ats.clear();
  if (!untimed.replays()) idle("warmup", "a mitigation or --latency");
  if (!any([](const MitigationTraits& traits) { return traits.uses_clients; })) {
    idle("clients", "a mitigation that has state in each client");
  }
  if (!study.latency &&
      !any([](const MitigationTraits& traits) { return traits.clock != routing::Clock::kNone; })) {
    for (const char* name : {"rho", "arrivals"})
      idle(name, "--latency or a mitigation that depends on time");
  }
  if (!study.latency) idle("slo", "--latency");
  if (!study.latency && !any([](const MitigationTraits& traits) {
        return traits.uses_clients || traits.clock != routing::Clock::kNone;
      })) {
    idle("fanout", "--latency");
  }
  if (!study.latency && !any([](const MitigationTraits& traits) {
        return traits.clock >= routing::Clock::kFinishes;
      })) {
    idle("service", "--latency or a mitigation that looks at queues");
  }
  if (arguments.has("trace") && !study.replays()) {
    if (study.seeds > 1) idle("seeds", "a generator or a mitigation");
    if (arguments.has("seed") && !sends_requests)
      call.notes.add("--seed changes nothing in a trace without a mitigation");
  }
}

void refuse_sweep(const Arguments& arguments) {
  for (const Axis& axis : study_axes()) {
    if (arguments.one(axis.option) == "all" && axis.option != "reads") {
      throw UsageError("--{} takes one value here, not all", axis.option);
    }
  }
}

}  // namespace skewbench
