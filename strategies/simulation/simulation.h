#pragma once

#include <skewbench/core/parallel.h>
#include <skewbench/model/window.h>
#include <skewbench/strategies/layout.h>
#include <skewbench/strategies/mitigations/mitigation.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace skewbench {

class Replay;

/// The default target for p99, in mean service times.
inline constexpr double kUsualSlo = 20;

/// Node caches' misses have settled once no window has more than this part of the most extra ones.
inline constexpr double kSettledMisses = 0.1;

inline constexpr std::string_view kSecondsNeedRate =
    "a time in seconds needs a trace that has times, or --rate";

/// The step that comes SimulationSettings::resize_at into a run.
struct TimedStep {
  const Layout* layout = nullptr;             ///< After it.
  std::optional<std::uint64_t> moved_copies;  ///< If they were counted.
  bool wants_steady_misses = false;           ///< Takes a second pass, and needs a timeline.
};

struct SimulationSettings {
  double writes = 0;  ///< The share of writes, unless the replay records its own.
  std::uint32_t clients = 16;
  double rho = 0.5;  ///< The offered load: requests over what all nodes could serve, an op each.
  bool latency = false;
  bool find_slo_load = false;  ///< Takes several more passes, over a part of the requests.
  bool find_capacity = false;  ///< The same, where routing looks at queues.
  std::uint64_t seed = 1;
  std::uint64_t timeline_window = 0;  ///< Requests in each window; 0 for no timeline.
  bool constant_service = false;      ///< Service times are exponential otherwise.
  /// The workload's keys, if the replay lacks some. Copies and moves of every key count them too.
  std::uint64_t stored_keys = 0;
  bool wants_layout = false;

  double timeline_seconds = 0;  ///< If not 0, windows are this long in the replay's own time.
  double slo = kUsualSlo;       ///< `slo_load` is the largest offered load with p99 within it.
  bool slo_in_seconds = false;
  bool own_times = true;  ///< Requests come when and from whom the replay says, if it does.
  bool own_clients = true;
  std::optional<double> rate;       ///< Requests a second, in place of the replay's own.
  std::optional<double> node_rate;  ///< With a rate, it sets `rho`.
  std::uint32_t fanout = 1;         ///< Requests that come together, and are waited for together.

  std::uint64_t node_cache = 0;  ///< Entries in each node; 0 for a store.
  double resize_at = 0;          ///< A share of the measured requests.
  double migration_load = 0.25;  ///< What a store's copying adds to the node with most of it.
  std::optional<TimedStep> step;
};

/// How the requests were offered: the settings, with what the replay records.
struct Offer {
  double rho = 0;
  std::uint32_t clients = 0;
  bool has_own_clients = false;
  double slo = kUsualSlo;                 ///< In mean service times.
  std::optional<double> recorded_rate;    ///< If they come at the replay's own times.
  std::optional<double> rate;             ///< Requests a second.
  std::optional<double> service_seconds;  ///< The mean service time.
};

/// What the second half of a run shows, once a mitigation has got over its cold start.
struct Settled {
  double peak_load = 0;
  double window_peak_load = 0;
};

/// The cost and latency columns, over the measured requests. An empty one does not apply.
struct Costs {
  double amplification = 0;
  std::optional<double> read_amp;
  std::optional<double> write_amp;
  std::optional<double> window_peak_load;
  double off_owner = 0;
  double cold_misses = 0;
  std::optional<double> absorbed;
  std::optional<double> stale_reads;
  double invalidations = 0;
  std::uint64_t extra_copies = 0;
  std::uint64_t state_bytes = 0;
  std::uint64_t moved_keys = 0;  ///< Warm-up included.
  std::optional<double> detect_lag;
  std::optional<double> hot_precision;
  std::optional<double> hot_recall;
  // In mean service times; infinite where they reach the requests of an overloaded node.
  std::optional<double> p50;
  std::optional<double> p99;
  std::optional<double> p999;
  std::optional<std::uint64_t> overloaded_nodes;
  std::optional<double> overloaded_share;
  std::optional<double> slo_load;  ///< Infinite if no offered load breaks the objective.
  /// The load of the busiest server of a shared tier, on the scale of the peak load.
  std::optional<double> tier_load;
  /// Where routing looks at queues, and so changes with the load: the offered load at which the
  /// busiest node is full. Only with `find_capacity`.
  std::optional<double> capacity;
  std::optional<Settled> settled;    ///< If start-up raised a figure.
  std::optional<double> miss_share;  ///< Of the reads, with node caches.
  std::optional<Offer> offer;        ///< If it was simulated.
};

/// What the nodes of one cluster did.
struct Work {
  std::vector<std::uint64_t> ops;     ///< By node.
  std::vector<std::uint64_t> bytes;   ///< The same, at each key's mean size; none without sizes.
  std::vector<std::uint64_t> misses;  ///< The same; none without node caches.
  std::uint64_t requests = 0;
  std::uint64_t failed = 0;      ///< Those of them that had no live copy, nor one in a front cache.
  double requested_bytes = 0;    ///< Only with a timed step.
  std::optional<Layout> layout;  ///< If it was wanted, and the mitigation gave keys new owners.
};

/// What followed a timed step. Nodes that it took away come after the others, at their old ids.
struct Aftermath {
  std::uint64_t first_request = 0;  ///< The measured requests before it.
  Work work;
  std::vector<std::uint64_t> migration_ops;  ///< A part of those ops; none for caches.
  double copied_share = 1;
  std::optional<std::int64_t> extra_misses;
  /// In the window with the most of those: its misses over its steady ones.
  std::optional<double> miss_change;
  /// The requests until copying ended or misses settled; nothing if the run ended first.
  std::optional<std::uint64_t> settles_after;
};

/// Its Work is that before any timed step. The rest covers the whole run.
struct SimulationResult : Work {
  double peak_load = 0;  ///< The most ops of any node, over its fair share of the requests.
  Costs costs;
  std::vector<Window> timeline;
  std::optional<Aftermath> after;
};

/// Is told of each request, warm-up included, and then of each operation that it sets off, in
/// order. A request's key is a KeyIndex of the replay. Only the first two callbacks are needed.
struct SimulationObserver {
  std::function<void(const routing::Request& request)> on_request;
  std::function<void(const routing::Operation& operation)> on_operation;
  std::function<void(const routing::Reply& reply)> on_reply;
  /// Before the first request, with where the mitigation has the keys then. The pass outlives the
  /// other calls.
  std::function<void(const routing::Pass& pass, const Layout& homes)> on_start;
  /// After the operations that a timed step set off, with where the keys were and where they go.
  std::function<void(const routing::Handover& handover, const Layout& from, const Layout& to)>
      on_step;
};

/// Whether it starts cold: with empty caches, no keys known to be hot, or nothing moved yet.
bool learns(const MitigationStack& stack);

/// Throws UsageError if these are too many to go through one by one.
void check_replay_length(std::uint64_t requests);

/// Seconds from the first measured request to this one, counted from 0, if the replay has times.
std::optional<double> time_of_request(const Replay& replay, std::uint64_t request);

/// The measured requests that come before a timed step. Throws UsageError if a side has none.
std::uint64_t requests_before_step(const Replay& replay, const SimulationSettings& settings);

/// Replays the requests through the mitigations, on the calling thread. Throws, before the
/// first request, UsageError if they cannot serve the layout or OverBudget if they would not fit
/// `resources.memory`; and OverBudget later if the copies that they leave behind outgrow it.
SimulationResult simulate(const Replay& replay, const Layout& layout, const MitigationStack& stack,
                          const SimulationSettings& settings, const Resources& resources,
                          const SimulationObserver* observer = nullptr);

}  // namespace skewbench
