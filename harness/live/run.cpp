#include <skewbench/core/numbers.h>
#include <skewbench/harness/live/replay_step.h>
#include <skewbench/harness/live/run.h>
#include <skewbench/harness/live/spawned/key_moves.h>
#include <skewbench/harness/live/spawned/spawned_cluster.h>
#include <skewbench/harness/report/tables.h>
#include <skewbench/strategies/systems/slots.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace skewbench::live {
namespace {

/// Long work that sends nothing still reports its progress, and can be interrupted there.
Resources interruptible(Resources resources) {
  resources.advance = [advance = resources.advance](double fraction) {
    throw_if_interrupted();
    advance(fraction);
  };
  return resources;
}

/// Takes a scenario through its steps. Its keys stay on the servers for as long as it lives.
class LiveRun {
 public:
  /// `cluster` is null unless the fleet is a cluster that is still to be formed.
  LiveRun(LiveJob& job, const KeySet& keys, SpawnedCluster* cluster, const LiveSettings& settings)
      : scenario_(job.scenario),
        keys_(keys),
        fleet_(job.fleet),
        cluster_(cluster),
        settings_(settings),
        planned_sites_(fleet_.nodes().size()),
        store_(fleet_, keys, settings) {
    layouts_.reserve(scenario_.course->stages.size());
  }

  /// Loads or moves the keys, serves the whole workload, and asks the servers what they saw.
  void take_step(const Resources& resources) {
    const bool is_first = layouts_.empty();
    if (!is_first) store_.drop_copies();
    const std::uint64_t arrivals_before = is_first ? 0 : count_arrivals(fleet_);
    const Layout& layout = reshape();
    store_.arrange(layout, *scenario_.mitigation,
                   forecast_step(scenario_, keys_, layouts_, resources.portion(0.02)),
                   resources.portion(0.08));
    const Cell arrivals = is_first ? Cell() : count_arrivals(fleet_) - arrivals_before;

    Replayed replayed = replay_step(scenario_, keys_.replay(), layout, fleet_, store_, settings_,
                                    resources.portion(0.9));
    const std::vector<std::uint64_t> held = store_.count();
    replayed.by_site.resize(fleet_.nodes().size());
    replayed.by_server.resize(fleet_.servers().size());
    check_counters(replayed);
    add_caveats(replayed);
    add_node_rows(replayed, held);
    add_step_row(replayed, arrivals);
  }

  const std::string& key_prefix() const { return store_.prefix(); }
  LiveTables& tables() { return tables_; }

 private:
  std::uint64_t step() const { return layouts_.size() - 1; }

  /// Adds the next layout, and brings a real cluster into that shape by its own means.
  const Layout& reshape() {
    const bool is_first = layouts_.empty();
    Stage stage = scenario_.course->stages[layouts_.size()];
    if (cluster_ != nullptr) {
      // A rule that the user chose stands, so that a wrong one can be seen to be wrong.
      stage.strategy = with_rebalance_of(stage.strategy, cluster_->rebalance_rule());
      if (!is_first)
        stage.cluster = std::make_shared<const Cluster>(cluster_->resize(*stage.cluster));
    }
    layouts_.emplace_back(std::move(stage), is_first ? nullptr : &layouts_.back());
    if (cluster_ != nullptr && is_first) cluster_->form(layouts_[0]);
    return layouts_.back();
  }

  /// The step's nodes, then those that it removed, then any that a cluster added by itself.
  std::vector<SiteId> sites_to_report() const {
    const Cluster& now = scenario_.course->cluster(step());
    std::vector<SiteId> sites = fleet_.sites_of(now);
    for (const Node& node : scenario_.course->cluster(step() > 0 ? step() - 1 : 0).nodes()) {
      if (now.find(node.name) == kNoNode) sites.push_back(fleet_.site_of(node.name));
    }
    for (SiteId site = planned_sites_; site < fleet_.nodes().size(); ++site) sites.push_back(site);
    return sites;
  }

  void add_node_rows(const Replayed& replayed, std::span<const std::uint64_t> held) {
    for (const SiteId site : sites_to_report()) {
      const std::string& name = fleet_.nodes()[site];
      const NodeId node = layouts_.back().cluster().find(name);
      const Load predicted = node == kNoNode ? Load() : store_.predicted().loads.served[node];
      const SiteTally& tally = replayed.by_site[site];
      const double per_second = static_cast<double>(tally.requests) / replayed.duration.count();
      const auto milliseconds = [&](std::uint64_t one_in) {
        if (!settings_.is_timed || tally.requests == 0) return Cell();
        return Cell(std::round(1e9 * tally.latencies.exceeded_by(one_in)) / 1e6);
      };
      // The lab's one server cannot tell its nodes' requests apart.
      tables_.nodes.add(
          {step(), name, predicted.requests,
           fleet_.kind() == FleetKind::kLab ? Cell() : cell_of(replayed.by_server[site]),
           predicted.keys, held[site],
           settings_.is_timed ? std::round(100 * per_second) / 100 : Cell(), milliseconds(2),
           milliseconds(100)});
    }
  }

  void add_step_row(const Replayed& replayed, Cell arrivals) {
    constexpr std::array<std::string_view, 3> kKindNames{"shards", "lab", "cluster"};
    const StepResult& predicted = store_.predicted();
    std::uint64_t requests = 0;
    for (const Load& load : predicted.loads.served) requests += load.requests;
    std::optional<std::uint64_t> counted = 0;
    for (const auto& more : replayed.by_server)
      counted = counted && more ? std::optional(*counted + *more) : std::nullopt;
    tables_.steps.add(
        {step(), text_cell(scenario_.course->stages[step()].change), scenario_.source->name,
         layouts_.back().stage().strategy.short_spec(), scenario_.mitigation->short_spec(),
         kKindNames[static_cast<std::size_t>(fleet_.kind())], requests, cell_of(counted),
         step() > 0 ? predicted.migration.moved.keys : Cell(), arrivals});
  }

  template <class... Args>
  void caution(fmt::format_string<Args...> format, Args&&... args) {
    tables_.caveats.push_back(
        fmt::format("step {}: {}", step(), fmt::format(format, std::forward<Args>(args)...)));
  }

  /// Sets each server's counters against the replies that it gave us.
  void check_counters(Replayed& replayed) {
    std::vector<std::uint64_t> answered(fleet_.servers().size());
    for (SiteId site = 0; site < fleet_.nodes().size(); ++site)
      answered[fleet_.server_of(site)] += replayed.by_site[site].requests;
    for (std::size_t server = 0; server < answered.size(); ++server) {
      std::optional<std::uint64_t>& counted = replayed.by_server[server];
      const std::string address = fleet_.servers()[server].text();
      if (!counted || *counted < answered[server]) {
        counted.reset();
        caution(
            "the counters of {} do not cover the {} requests that it answered: they were reset, "
            "are switched off, or it joined midway",
            address, with_commas(answered[server]));
      } else if (*counted > answered[server]) {
        caution(
            "{} also counted {} GETs and SETs of other clients, which are part of its "
            "measured requests",
            address, with_commas(*counted - answered[server]));
      }
    }
  }

  void add_caveats(const Replayed& replayed) {
    constexpr double kTolerableDelay = 1.1;
    constexpr Seconds kLastReplies{0.1};
    if (store_.misplaced_slots() > 0)
      caution("{} slots were not on the node that was predicted",
              with_commas(store_.misplaced_slots()));
    if (replayed.redirects > 0)
      caution("the cluster was moving slots, and redirected {} requests",
              with_commas(replayed.redirects));
    if (fleet_.is_borrowed() && SteadyClock::now() - start_ > Seconds(settings_.expiry))
      caution("the run outlasted --expiry, so some of its keys may have expired");
    const auto requests = static_cast<double>(keys_.replay().measured());
    if (settings_.rate &&
        replayed.duration > kTolerableDelay * Seconds(requests / *settings_.rate) + kLastReplies) {
      caution(
          "the run fell behind --rate and served {} requests a second; its latencies include the "
          "wait",
          with_commas(std::llround(requests / replayed.duration.count())));
    }
  }

  const Scenario& scenario_;
  const KeySet& keys_;
  Fleet& fleet_;
  SpawnedCluster* cluster_;
  const LiveSettings& settings_;
  std::size_t planned_sites_;
  SteadyClock::time_point start_ = SteadyClock::now();
  std::vector<Layout> layouts_;
  LiveTables tables_;
  KeyStore store_;
};

/// Those of later steps too, because a cluster node is of no use in its first two seconds.
void spawn_all(LiveJob& job, SpawnedServers& servers, const LiveSettings& settings) {
  Fleet& fleet = job.fleet;
  const bool is_lab = fleet.kind() == FleetKind::kLab;
  for (const Stage& stage : job.scenario.course->stages) {
    for (const Node& node : stage.cluster->nodes()) {
      if (fleet.has(node.name)) continue;
      const bool shares = is_lab && !fleet.servers().empty();
      const Address address =
          shares ? fleet.servers()[0] : servers.start(fleet.kind() == FleetKind::kCluster);
      fleet.add(node.name, address);
      if (shares) continue;
      settings.say(fmt::format("started {} on {} for {}", servers.program(), address.text(),
                               is_lab ? "all shards" : short_name(node.name)));
    }
  }
}

}  // namespace

LiveTables run_live_job(LiveJob& job, LiveSettings settings, const WithResources& with_resources) {
  const Source& source = *job.scenario.source;
  if (source.generator) {
    require_total_room(job.fleet, static_cast<double>(source.options.keys) *
                                      bytes_to_store(0, settings.value_size));
  }
  std::optional<KeySet> keys;
  with_resources([&](const Resources& resources) { keys.emplace(job.scenario, resources); });
  const WorkloadTotals& totals = keys->totals();
  job.notes.insert(job.notes.end(), totals.notes.begin(), totals.notes.end());
  if (!source.generator && !totals.has_order)
    job.notes.emplace_back("the trace only counts requests, so the seed gave them their order");
  if (totals.bytes)
    job.notes.emplace_back("every value has --value-size bytes, whatever sizes the workload has");

  constexpr double kSpareSeconds = 3600;
  const auto requests = static_cast<double>(keys->replay().warmup() + keys->replay().measured());
  const double paced = settings.rate ? std::min(requests / *settings.rate, 1e9) : 0;
  if (settings.expiry == 0)
    settings.expiry = std::llround(kSpareSeconds + paced + settings.hold.count());

  // In this order, so that each is cleaned up while those before it still stand.
  const InterruptGuard guard;
  std::optional<SpawnedServers> servers;
  std::optional<SpawnedCluster> cluster;
  if (!job.fleet.is_borrowed()) {
    servers.emplace();
    if (job.fleet.kind() == FleetKind::kCluster) cluster.emplace(job.fleet, *servers);
    spawn_all(job, *servers, settings);
  }
  LiveRun run(job, *keys, cluster ? &*cluster : nullptr, settings);
  for (std::size_t step = 0; step < job.scenario.course->stages.size(); ++step) {
    with_resources([&](const Resources& resources) { run.take_step(interruptible(resources)); });
    if (settings.hold.count() == 0) continue;
    const std::string& prefix = run.key_prefix();
    settings.say(fmt::format("step {} is done; holding its keys{} for {:g} s", step,
                             prefix.empty() ? "" : fmt::format(", named {}*,", prefix),
                             settings.hold.count()));
    wait_for_enter(settings.hold);
  }
  return std::move(run.tables());
}

}  // namespace skewbench::live
