#include <skewbench/core/numbers.h>
#include <skewbench/harness/live/interrupts.h>
#include <skewbench/harness/live/live_run.h>
#include <skewbench/harness/live/own_servers.h>

#include <numeric>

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

NodeTiming timing_of(const SiteTally& tally, Seconds duration) {
  if (tally.requests == 0) return {0};
  return {static_cast<double>(tally.requests) / duration.count(),
          1000 * tally.latencies.exceeded_by(2), 1000 * tally.latencies.exceeded_by(100)};
}

}  // namespace

LiveRun::LiveRun(const Scenario& scenario, const KeySet& keys, Fleet& fleet,
                 SpawnedCluster* cluster, const LiveSettings& settings)
    : scenario_(scenario),
      keys_(keys),
      fleet_(fleet),
      cluster_(cluster),
      settings_(settings),
      planned_sites_(fleet.sites().size()),
      store_(fleet, keys, settings) {
  layouts_.reserve(scenario.course->stages.size());
}

StepOutcome LiveRun::next_step(const Resources& resources) {
  const Resources work = interruptible(resources);
  const std::size_t step = layouts_.size();
  StepOutcome outcome{.change = scenario_.course->stages[step].change};
  if (step > 0) store_.drop_copies();
  const std::uint64_t arrivals_before = step > 0 ? count_arrivals(fleet_) : 0;
  reshape(step);
  const Layout& layout = layouts_.back();
  const Forecast forecast = forecast_step(scenario_, keys_, layouts_, work.portion(0.02));
  store_.arrange(layout, *scenario_.mitigation, forecast, work.portion(0.08));
  if (step > 0)
    outcome.moved_keys = {forecast.moved_keys, count_arrivals(fleet_) - arrivals_before};

  Replayed replayed =
      replay_step(scenario_, keys_.replay(), layout, fleet_, store_, settings_, work.portion(0.9));
  const std::vector<std::uint64_t> held = store_.count();
  replayed.by_site.resize(fleet_.sites().size());
  replayed.by_server.resize(fleet_.servers().size());
  check_counters(replayed, outcome);
  add_caveats(replayed, outcome);

  const bool shares_counters = fleet_.kind() == Fleet::Kind::kLab;
  if (shares_counters) {
    outcome.all_requests = {std::reduce(forecast.requests.begin(), forecast.requests.end()),
                            replayed.by_server[0]};
  }
  std::vector<NodeOutcome> by_site(fleet_.sites().size());
  for (NodeId node = 0; const SiteId site : fleet_.sites_of(layout.cluster())) {
    by_site[site] = {.requests = {forecast.requests[node]}, .keys = {forecast.keys[node]}};
    ++node;
  }
  for (const SiteId site : sites_to_report(step)) {
    NodeOutcome& row = outcome.nodes.emplace_back(by_site[site]);
    row.node = fleet_.sites()[site].node;
    if (!shares_counters) row.requests.measured = replayed.by_server[fleet_.sites()[site].server];
    row.keys.measured = held[site];
    row.timing = timing_of(replayed.by_site[site], replayed.duration);
  }
  return outcome;
}

/// Adds the step's layout, and brings a real cluster into that shape by its own means.
void LiveRun::reshape(std::size_t step) {
  Stage stage = scenario_.course->stages[step];
  if (cluster_ != nullptr && step > 0) {
    stage.cluster = std::make_shared<const Cluster>(cluster_->admit(*stage.cluster));
    cluster_->rebalance(*stage.cluster);
  }
  layouts_.emplace_back(std::move(stage), step > 0 ? &layouts_.back() : nullptr);
  if (cluster_ != nullptr && step == 0) cluster_->form(layouts_[0]);
}

std::vector<SiteId> LiveRun::sites_to_report(std::size_t step) const {
  const Cluster& now = scenario_.course->cluster(step);
  const Cluster& before = scenario_.course->cluster(step > 0 ? step - 1 : 0);
  std::vector<SiteId> sites = fleet_.sites_of(now);
  const std::vector<NodeId> later_ids = before.ids_in(now);
  for (NodeId node = 0; node < before.size(); ++node) {
    if (later_ids[node] == kNoNode) sites.push_back(fleet_.site_of(before[node].name));
  }
  for (SiteId site = planned_sites_; site < fleet_.sites().size(); ++site) sites.push_back(site);
  return sites;
}

/// Sets each server's counters against the replies that it gave us.
void LiveRun::check_counters(Replayed& replayed, StepOutcome& outcome) const {
  std::vector<std::uint64_t> answered(fleet_.servers().size());
  for (SiteId site = 0; site < fleet_.sites().size(); ++site) {
    answered[fleet_.sites()[site].server] += replayed.by_site[site].requests;
  }
  for (std::size_t server = 0; server < answered.size(); ++server) {
    std::optional<std::uint64_t>& counted = replayed.by_server[server];
    const std::string address = fleet_.servers()[server].text();
    if (!counted || *counted < answered[server]) {
      counted.reset();
      outcome.caveats.push_back(fmt::format(
          "the counters of {} do not cover the {} requests that it answered: they were reset, "
          "are switched off, or it joined midway",
          address, with_commas(answered[server])));
    } else if (*counted > answered[server]) {
      outcome.caveats.push_back(
          fmt::format("{} also counted {} GETs and SETs of other clients, which are part of its "
                      "measured requests",
                      address, with_commas(*counted - answered[server])));
    }
  }
}

void LiveRun::add_caveats(const Replayed& replayed, StepOutcome& outcome) const {
  constexpr double kTolerableDelay = 1.1;
  constexpr Seconds kLastReplies{0.1};
  std::vector<std::string>& caveats = outcome.caveats;
  if (store_.misplaced_slots() > 0) {
    caveats.push_back(fmt::format("{} slots were not on the node that was predicted",
                                  with_commas(store_.misplaced_slots())));
  }
  if (replayed.redirects > 0) {
    caveats.push_back(fmt::format("the cluster was moving slots, and redirected {} requests",
                                  with_commas(replayed.redirects)));
  }
  if (fleet_.is_borrowed() && SteadyClock::now() - start_ > Seconds(settings_.expiry)) {
    caveats.emplace_back("the run outlasted --expiry, so some of its keys may have expired");
  }
  const auto requests = static_cast<double>(keys_.replay().measured());
  if (settings_.rate &&
      replayed.duration > kTolerableDelay * Seconds(requests / *settings_.rate) + kLastReplies) {
    caveats.push_back(
        fmt::format("the run fell behind --rate and served {} requests a second; its latencies "
                    "include the wait",
                    with_commas(std::llround(requests / replayed.duration.count()))));
  }
}

}  // namespace skewbench::live
