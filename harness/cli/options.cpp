#include <skewbench/core/machine.h>
#include <skewbench/core/numbers.h>
#include <skewbench/harness/cli/options.h>
#include <skewbench/harness/report/tables.h>
#include <skewbench/harness/study/steps.h>

#include <algorithm>
#include <array>

namespace skewbench {
namespace {

using enum OptionInfo::Kind;

bool is_among(const OptionInfo& option, OptionNames names) {
  return std::ranges::find(names, option.name) != names.end();
}

}  // namespace

OptionGroup workload_options() {
  return {
      "Requests",
      {{"workload", kList, "SPEC", "a generator, or several joined by + (default zipf:alpha=0.99)"},
       {"keys", kList, "N", "size of the key space (default 1e6)"},
       {"requests", kList, "N", "number of requests (default 1e7)"},
       {"writes", kList, "SHARE", "share of requests that are writes (default 0)"},
       {"key-template", kOne, "TEXT",
        "%d is a key's id, %u a UUID made from it, %t its tenant (default user:%d)"},
       {"sizes", kOne, "SPEC", "gives keys sizes: fixed, lognormal or pareto"},
       {"exact", kFlag, "", "no sampling: each key carries its expected share"},
       {"seed", kOne, "N", "deals ranks to keys and draws requests (default 1)"},
       {"seeds", kOne, "N", "run N seeds in a row (default 1)"},
       {"trace", kWords, "FILE", "real requests, plain, gzip or zstd; - is standard input"},
       {"trace-format", kOne, "SPEC", "how to read the trace (default auto)"},
       {"log-format", kOne, "TEXT", "the trace's nginx log_format, LogFormat or kcat -f"}}};
}

OptionGroup placement_options() {
  static const std::string steps =
      "successive steps: " + step_forms() + "; or none (the main job's default is +1)";
  return {
      "Placement",
      {{"strategy", kList, "SPEC", "how keys get their nodes, or all (default ring)"},
       {"hash", kList, "NAME", "the keys' hash (default xxh3)"},
       {"key-encoding", kOne, "NAME", "hash keys as text (the default), int32, int64, uuid or hex"},
       {"nodes", kList, "N", "nodes named node-0, node-1, ... (default 16)"},
       {"cluster", kEach, "FILE",
        "your nodes: a CSV, a system's layout or a proxy's configuration; give it again with a "
        "CSV that adds zones, weights and nodes"},
       {"cluster-format", kOne, "SPEC", "how to read it, and which pool or topic (default auto)"},
       {"resize", kList, "STEP", steps}}};
}

OptionGroup replication_options() {
  return {"Partitions and copies",
          {{"partitions", kList, "N",
            "the strategy picks one of N partitions, which are dealt to the nodes"},
           {"assign", kList, "RULE",
            "how they are dealt: round-robin (the default), range, sticky or keep"},
           {"copies", kList, "N", "copies of each key (default: as the cluster file says, or 1)"},
           {"reads", kList, "FROM",
            "primary, any, replica, quorum or all (default: as the system does)"},
           {"zones", kOne, "N", "deal --nodes round to zone-0, zone-1, ..."}}};
}

OptionGroup measure_options() {
  return {"What load measures",
          {{"by", kOne, "MEASURE",
            "requests, bytes, cpu, keys or stored (default: the first that the input has)"},
           {"stats", kWords, "FILE",
            "load by slot or partition, in place of requests: CLUSTER SLOT-STATS or a CSV"},
           {"stats-before", kWords, "FILE", "an earlier snapshot, which is taken off its counters"},
           {"rate", kOne, "N", "requests a second, such as 400k (default: from the trace's times)"},
           {"node-rate", kOne, "N", "requests a second that one node can serve"},
           {"node-memory", kOne, "SIZE", "what one node can store, such as 16G"}}};
}

OptionGroup mitigation_options() {
  return {
      "Hot keys",
      {{"mitigation", kList, "SPEC", "a remedy, a stack joined by +, or all (default none)"},
       {"warmup", kOne, "N", "requests served before measuring starts (default 0)"},
       {"clients", kList, "N", "clients that send the requests (default: a trace's own, or 16)"},
       {"rho", kList, "LOAD", "offered load, as a share of capacity (default 0.5)"},
       {"latency", kFlag, "", "run queues, for p50, p99, p999 and slo_load"}}};
}

OptionGroup time_options() {
  return {
      "Time",
      {{"service", kOne, "LAW", "service times in queues: exponential (the default) or constant"},
       {"arrivals", kOne, "LAW", "recorded (the default, where a trace has times) or poisson"},
       {"slo", kOne, "TIME", "the target for p99: mean service times (default 20), or such as 5ms"},
       {"fanout", kList, "N", "a user's request reads N keys and waits for the slowest"},
       {"node-cache", kList, "N", "each node is an LRU cache of N keys, which a miss fills"},
       {"resize-at", kList, "SHARE", "the first step comes that far into one run, such as 0.5"},
       {"migration-load", kOne, "LOAD",
        "what copying then adds to the node with most to copy (default 0.25)"}}};
}

OptionGroup output_options() {
  return {"Output",
          {{"table", kOne, "NAME",
            "load (the default), movement, summary, remedies, or another of `list tables`"},
           {"format", kOne, "FORMAT", "csv, json or text (default text on a terminal, else csv)"},
           {"out", kOne, "DIR", "also write every table and run.json there"},
           {"force", kFlag, "", "let --out replace earlier results"},
           {"no-timing", kFlag, "", "leave timings empty, so that output repeats byte for byte"},
           {"window", kOne, "N",
            "a timeline window: requests, or a time such as 10s (default: up to 128 windows)"},
           {"part", kOne, "I/N", "run only the I-th of N shares of the scenarios"}}};
}

OptionGroup general_options() {
  return {"General",
          {{"threads", kOne, "N", "default: all cores"},
           {"memory", kOne, "SIZE",
            "for keys, placements and results, such as 2G (default half of what there is)"},
           {"config", kOne, "FILE", "options as name = value lines; the command line wins"},
           {"quiet", kFlag, "", "no progress and no notes"}}};
}

OptionGroup only(OptionGroup group, OptionNames names) {
  std::erase_if(group.options, [&](const OptionInfo& option) { return !is_among(option, names); });
  return group;
}

OptionGroup without(OptionGroup group, OptionNames names) {
  std::erase_if(group.options, [&](const OptionInfo& option) { return is_among(option, names); });
  return group;
}

OptionGroup with(OptionGroup group, std::initializer_list<OptionInfo> more) {
  group.options.insert(group.options.end(), more);
  return group;
}

OptionGroup reworded(OptionGroup group, const OptionHelps& helps) {
  for (OptionInfo& option : group.options) {
    if (const auto help = helps.find(option.name); help != helps.end()) option.help = help->second;
  }
  return group;
}

Resources read_resources(const Arguments& arguments) {
  constexpr std::uint64_t kMostThreads = 1024;
  return {
      .threads = static_cast<unsigned>(arguments.count("threads", usable_cores(), 1, kMostThreads)),
      .memory = arguments.parse_one("memory", std::to_string(usable_memory() / 2), parse_bytes)};
}

Format read_format(const Arguments& arguments, const Output& out) {
  return arguments.parse_one("format", out.is_terminal() ? "text" : "csv",
                             one_of<Format>(std::array{"csv", "json", "text"}));
}

std::optional<ResultsFolder> read_results_folder(const Arguments& arguments,
                                                 std::vector<std::string> files) {
  const auto path = arguments.one("out");
  if (!path) {
    arguments.refuse({"force"}, "only lets --out replace earlier results; add --out DIR");
    return std::nullopt;
  }
  if (files.empty()) {
    for (const std::string& table : result_tables().names()) files.push_back(table + ".csv");
  }
  return ResultsFolder(*path, arguments.has("force"), files);
}

}  // namespace skewbench
