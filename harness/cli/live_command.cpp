#include <skewbench/core/numbers.h>
#include <skewbench/harness/cli/options.h>
#include <skewbench/harness/cli/read_access.h>
#include <skewbench/harness/cli/read_study.h>
#include <skewbench/harness/live/run.h>
#include <skewbench/harness/report/report.h>

namespace skewbench {
namespace {

void say_now(const std::string& line) {
  std::fputs(fmt::format("skewbench: {}\n", printable(line)).c_str(), stderr);
}

live::LiveSettings read_live_settings(const Arguments& arguments, const Resources& resources) {
  constexpr std::uint64_t kLargestValue = std::uint64_t{64} << 20;
  constexpr std::uint64_t kLongestExpiry = 1'000'000'000;
  live::LiveSettings settings{.is_timed = !arguments.has("no-timing"), .warn = say_now};
  settings.say = [quiet = arguments.has("quiet")](const std::string& line) {
    if (!quiet) say_now(line);
  };
  settings.hold = Seconds(
      arguments.parse_one("hold", "0", [](const auto& text) { return parse_real(text, 0, 1e6); }));
  live::Concurrency& concurrency = settings.concurrency;
  concurrency.pipeline = arguments.count("pipeline", concurrency.pipeline, 1, 100'000);
  concurrency.connections = arguments.count("connections", concurrency.connections, 1, 1000);
  settings.expiry = arguments.count("expiry", 0, 1, kLongestExpiry);
  settings.value_size =
      arguments.parse_one("value-size", std::to_string(settings.value_size), [](const auto& text) {
        const std::uint64_t bytes = text == "0" ? 0 : parse_bytes(text);
        if (bytes > kLargestValue)
          throw UsageError("the limit is {}", readable_bytes(kLargestValue));
        return bytes;
      });
  if (arguments.has("rate")) {
    settings.rate = arguments.parse_one("rate", "", [](const auto& text) {
      const double rate = parse_rate(text);
      if (rate < 0.01) throw UsageError("the least is 0.01 requests a second");
      return rate;
    });
  }
  const double in_flight =
      1.0 * concurrency.pipeline * concurrency.connections * settings.value_size;
  if (in_flight > static_cast<double>(resources.memory)) {
    throw UsageError("--pipeline, --connections and --value-size put {} in flight, past --memory",
                     readable_bytes(in_flight));
  }
  return settings;
}

/// Servers that exist are only asked what they are.
live::LiveTarget read_live_target(const Arguments& arguments) {
  if (arguments.has("spawn") == arguments.has("server")) {
    throw UsageError(
        "live needs either --spawn N, for throwaway servers, or --server HOST:PORT, for your own");
  }
  if (arguments.has("spawn")) {
    arguments.refuse({"expiry"}, "is for servers that exist; see --server");
    return {arguments.count("spawn", 1, 1, live::kMaxServers), {}, read_access(arguments)};
  }
  if (arguments.all("resize") != std::vector<std::string>{"none"})
    arguments.refuse({"resize"}, "is only for --spawn: live never reshards servers that exist");
  live::LiveTarget target{.access = read_access(arguments)};
  target.survey = live::survey_servers(read_addresses(arguments), target.access);
  if (target.survey->is_cluster) {
    arguments.refuse({"nodes", "cluster", "cluster-format", "hash", "key-encoding"},
                     "does not apply: the server is in a cluster, which says where keys go");
  }
  return target;
}

live::LiveJob read_live_job(Call& call, const Resources& resources) {
  const Arguments& arguments = call.arguments;
  refuse_sweep(arguments);
  const live::LiveTarget target = read_live_target(arguments);
  // The lab stays as the lesson has it, unless a resize is asked for.
  const bool may_be_lab =
      target.spawned == 1 && (arguments.has("nodes") || arguments.has("cluster"));
  Study study = read_study(call, {.generator = {.keys = 10'000, .requests = 200'000},
                                  .step = target.survey || may_be_lab ? "none" : "+1"});
  // Real servers have latencies too, so a warm-up has a use even without a mitigation.
  study.always_replays = arguments.has("warmup");
  check_simulation_options(study, call, /*sends_requests=*/true);
  live::LiveJob job =
      live::make_live_job(std::move(study), target, call.catalogs, resources.memory);
  if (job.scenario.mitigation->traits().clock == routing::Clock::kNone)
    arguments.refuse({"rho"}, "is for a mitigation that depends on time; --rate sets the pace");
  if (job.fleet.kind() == live::FleetKind::kCluster)
    arguments.refuse({"key-encoding"},
                     "does not apply to a real cluster, which hashes keys as text");
  return job;
}

void run_live(Call& call) {
  const Arguments& arguments = call.arguments;
  Output out = Output::standard();
  const Format format = read_format(arguments, out);
  const auto folder = read_results_folder(arguments, {"live.csv", "live_steps.csv"});
  const Resources resources = read_resources(arguments);
  const live::LiveSettings settings = read_live_settings(arguments, resources);
  live::LiveJob job = read_live_job(call, resources);

  const live::LiveTables tables = live::run_live_job(job, settings, [&](const auto& work) {
    work(Progress(resources, arguments.has("quiet")).resources());
  });
  call.notes.add(job.notes);
  const std::vector files{tables.nodes.file(), tables.steps.file()};
  const findings::RunTables run(files, tables.caveats, call.catalogs);
  Notes with_remarks = call.notes;
  with_remarks.add(findings::live_remarks(findings::live_findings(run)));
  if (folder)
    folder->write(files,
                  {.command = call.command_line, .scenarios = 1, .notes = with_remarks.all()});
  if (format == Format::kText) {
    out.write(live_report(run));
    out.flush();
  } else {
    tables.nodes.write(format, out);
    call.notes = with_remarks;
  }
}

OptionGroup live_server_options() {
  return {"Servers",
          {{"spawn", OptionInfo::kOne, "N",
            "start N throwaway servers on loopback; with --strategy slots they form a cluster"},
           {"server", OptionInfo::kWords, "HOST:PORT",
            "use servers that exist: any node of a cluster, or shards, or one for all --nodes"},
           {"expiry", OptionInfo::kOne, "SECONDS",
            "of the keys on servers that exist (default an hour more than --rate and --hold take)"},
           {"hold", OptionInfo::kOne, "SECONDS",
            "pause after each step, to look at the servers; Enter goes on"}}};
}

OptionGroup live_traffic_options() {
  return {
      "Traffic",
      {{"pipeline", OptionInfo::kOne, "N", "commands sent at once on a connection (default 16)"},
       {"connections", OptionInfo::kOne, "N", "connections to each server (default 4)"},
       {"value-size", OptionInfo::kOne, "SIZE", "bytes in each value (default 64)"},
       {"rate", OptionInfo::kOne, "N",
        "requests a second, with latency from when each was due (default: flat out)"}}};
}

/// `group`, with other help for the options whose defaults differ here.
OptionGroup with_live_defaults(OptionGroup group) {
  const OptionHelps helps{
      {"keys", "size of the key space (default 1e4)"},
      {"requests", "number of requests in each step (default 2e5)"},
      {"strategy", "how keys get their nodes (default ring, or slots on a cluster that exists)"},
      {"nodes", "nodes named node-0, node-1, ... (default one for each server)"},
      {"resize",
       "steps as in the main job, on spawned servers only (default +1, or none if one server "
       "stands for all nodes)"},
      {"mitigation", "replicate, salt, cache or coalesce, or a stack joined by + (default none)"},
      {"out", "also write live.csv, live_steps.csv and run.json there"}};
  return reworded(std::move(group), helps);
}

}  // namespace

Command live_command() {
  return {
      .name = "live",
      .summary = "check the prediction on real Valkey or Redis servers",
      .options = {live_server_options(), access_options(), live_traffic_options(),
                  with_live_defaults(without(workload_options(), {"exact", "seeds"})),
                  with_live_defaults(placement_options()),
                  with_live_defaults(without(mitigation_options(), {"latency"})),
                  with_live_defaults(
                      only(output_options(), {"format", "out", "force", "no-timing"})),
                  general_options()},
      .examples = {{"Three throwaway shards, growing to four", "live --spawn 3"},
                   {"A real cluster and a real rebalance", "live --spawn 3 --strategy slots"},
                   {"One server as three shards, kept up for a minute",
                    "live --spawn 1 --nodes 3 --hash sum --strategy modulo --hold 60"},
                   {"Copies of hot keys, at a steady rate",
                    "live --spawn 4 --workload zipf:alpha=1.3 --mitigation replicate --rate 5e4"}},
      .run = run_live};
}

}  // namespace skewbench
