#include <skewbench/harness/live/replay_step.h>

#include <sys/prctl.h>

namespace skewbench::live {
namespace {

/// Turns what the simulation does into commands.
class StepReplayer {
 public:
  StepReplayer(const Fleet& fleet, KeyStore& store, const LiveSettings& settings,
               std::uint64_t warmup)
      : fleet_(fleet),
        store_(store),
        rate_(settings.rate),
        warmup_(warmup),
        driver_(store.driver(settings.concurrency)) {
    // The kernel would otherwise wake us up to 50 us late, which would count as latency.
    if (rate_) prctl(PR_SET_TIMERSLACK, 1);
    driver_.connect();
  }

  void start_request(std::uint64_t position) {
    if (!drops_.empty()) send_drops();
    if (position == warmup_) start_measuring();
    if (position == 0 || position == warmup_) start_ = SteadyClock::now();
    if (!rate_) return;
    const std::uint64_t since_start = position < warmup_ ? position : position - warmup_;
    due_ = time_after(Seconds(static_cast<double>(since_start) / *rate_), start_);
    driver_.wait_until(due_);
  }

  void perform(const routing::Operation& operation) {
    const KeyRef key = store_.key_for(operation);
    if (operation.kind == routing::OperationKind::kDrop) drops_.push_back(key);
    for (std::uint64_t i = 0; i < operation.cost; ++i) {
      driver_.send(stores_value(operation.kind) ? Verb::kSet : Verb::kGet, key, due_);
    }
  }

  Replayed finish() {
    send_drops();
    Replayed replayed{.duration = SteadyClock::now() - start_,
                      .by_site = driver_.take_tallies(),
                      .redirects = driver_.redirects()};
    const std::vector<std::uint64_t> counters = fleet_.calls({"get", "set"});
    replayed.by_server.resize(counters.size());
    for (std::size_t server = 0; server < counters_before_.size(); ++server) {
      if (counters[server] < counters_before_[server]) continue;
      replayed.by_server[server] = counters[server] - counters_before_[server];
    }
    return replayed;
  }

 private:
  void start_measuring() {
    driver_.drain();
    driver_.take_tallies();
    counters_before_ = fleet_.calls({"get", "set"});
  }

  /// A delete must neither overtake a write of its key nor be overtaken by one. They are rare.
  void send_drops() {
    driver_.drain();
    for (const KeyRef key : drops_) driver_.send(Verb::kDelete, key);
    drops_.clear();
    driver_.drain();
  }

  const Fleet& fleet_;
  KeyStore& store_;
  std::optional<double> rate_;
  std::uint64_t warmup_;
  Driver driver_;
  std::vector<KeyRef> drops_;
  std::vector<std::uint64_t> counters_before_;
  SteadyClock::time_point start_;
  SteadyClock::time_point due_;  // Of the current request; empty in a closed loop.
};

}  // namespace

Replayed replay_step(const Scenario& scenario, const Replay& replay, const Layout& layout,
                     const Fleet& fleet, KeyStore& store, const LiveSettings& settings,
                     const Resources& resources) {
  StepReplayer replayer(fleet, store, settings, replay.warmup());
  const SimulationObserver observer{
      [&](const routing::Request& request) { replayer.start_request(request.position); },
      [&](const routing::Operation& operation) { replayer.perform(operation); }};
  simulate(replay, layout, *scenario.mitigation, scenario.settings, resources, &observer);
  return replayer.finish();
}

}  // namespace skewbench::live
