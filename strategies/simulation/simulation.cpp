#include <skewbench/core/limits.h>
#include <skewbench/core/numbers.h>
#include <skewbench/strategies/mitigations/mitigations.h>
#include <skewbench/strategies/mitigations/shared_params.h>
#include <skewbench/strategies/simulation/load_search.h>
#include <skewbench/strategies/simulation/replay_pass.h>
#include <skewbench/strategies/simulation/simulation.h>
#include <skewbench/strategies/simulation/windows.h>

#include <algorithm>
#include <cmath>

namespace skewbench::simulation {
namespace {

class ReplayKeys final : public routing::KeySource {
 public:
  ReplayKeys(const Replay& replay, std::uint64_t stored) : replay_(replay), stored_(stored) {}

  routing::KeyId count() const override { return replay_.key_count(); }
  std::uint64_t stored() const override {
    return std::max<std::uint64_t>(stored_, replay_.distinct_keys());
  }

  std::span<const std::string_view> names(std::span<const routing::KeyId> keys) override {
    replay_.name_keys(keys, names_);
    return std::span(names_.keys).first(keys.size());
  }

  std::span<const std::string_view> stored_sample(std::size_t count) override {
    replay_.sample_stored_keys(count, names_);
    return names_.keys;
  }

  std::vector<routing::ShareOfKey> true_shares(std::uint64_t position,
                                               double least) const override {
    std::vector<routing::ShareOfKey> shares;
    for (const auto& [key, share] : replay_.true_shares(position, least))
      shares.push_back({key, share});
    return shares;
  }

  std::uint64_t phase_end(std::uint64_t position) const override {
    return replay_.phase_end(position);
  }

 private:
  const Replay& replay_;
  std::uint64_t stored_;
  KeyNames names_;
};

void check_simulation(const Replay& replay, const SimulationSettings& settings) {
  if (replay.measured() == 0) throw UsageError("no requests are left to measure after the warm-up");
  check_replay_length(replay.warmup() + replay.measured());
  if (settings.clients == 0) throw UsageError("a mitigation needs at least one client");
  if (2 * settings.fanout - 1 > replay.measured()) {
    throw UsageError("--fanout {} needs at least {} requests", settings.fanout,
                     with_commas(2 * settings.fanout - 1));
  }
  if (double time = 0; settings.timeline_seconds > 0 && !replay.read_times(0, {&time, 1}))
    throw UsageError("--window: {}", kSecondsNeedRate);
  if (!(settings.rho > 0))
    throw UsageError("the offered load is {}; it must be above 0", settings.rho);
}

routing::KeyNotes notes_for(const MitigationStack& stack, const Layout& layout) {
  for (const MitigationChoice& layer : stack.layers) {
    if (layer->notes != nullptr) return layer->notes(layer.params, layout);
  }
  const bool ends_in_baseline = stack.layers.empty() || stack.layers.back()->is_front;
  return ends_in_baseline ? routing::none_mitigation().notes({}, layout) : routing::KeyNotes();
}

/// Also gives the whole windows of the standard length.
SimulationResult measure_pass(const Setup& setup, ReplayPass& pass, std::vector<Window>& windows,
                              const Resources& resources) {
  constexpr std::uint64_t kRequestsBetweenReports = 1U << 18;
  const Replay& replay = setup.replay;
  const SimulationSettings& settings = setup.settings;
  const std::uint64_t end = replay.warmup() + replay.measured();
  const bool wants_timeline = settings.timeline_window > 0;
  WindowCutter whole(pass, replay, end);
  WindowCutter halves(pass, replay, end);
  WindowCutter standard(pass, replay, routing::default_window(setup.capacities.count()));
  WindowCutter timeline(pass, replay, wants_timeline ? settings.timeline_window : end,
                        settings.timeline_seconds);

  SimulationResult result;
  const std::uint64_t window_count = replay.measured() / (standard.window_end() - replay.warmup());
  while (pass.position() < end) {
    const std::uint64_t from = pass.position();
    const std::uint64_t to = std::min(
        {from + kRequestsBetweenReports, standard.window_end(), timeline.window_end(), end});
    pass.serve_until(to);
    if (to == standard.window_end()) {
      windows.push_back(standard.close());
      if (windows.size() == window_count / 2) halves.close();
    }
    if (wants_timeline && (to == timeline.window_end() || to == end)) {
      check_window_count(result.timeline.size());
      result.timeline.push_back(timeline.close());
    }
    resources.advance(static_cast<double>(to - from) / static_cast<double>(end));
  }
  pass.report(result);
  result.peak_load = whole.close().peak_load;
  const std::uint64_t length = windows[0].requests;
  result.costs.window_peak_load =
      std::max(worst_peak_in(windows),
               replay.measured() % length == 0 ? 0 : peak_over_length(standard.close(), length));
  if (learns(setup.stack) && !result.after)
    result.costs.settled = settled_after_start(windows, result.peak_load, halves.close().peak_load);
  return result;
}

/// Serves the same requests without the step.
void add_steady_misses(const Setup& setup, PassPlan plan, SimulationResult& result,
                       const Resources& resources) {
  plan.step = nullptr;
  plan.latency = false;
  ReplayPass pass(setup, plan);
  std::vector<Window> unused;
  const std::vector<Window> steady = measure_pass(setup, pass, unused, resources).timeline;
  for (std::size_t i = 0; i < steady.size(); ++i)
    result.timeline[i].steady_misses = steady[i].misses;
  sum_extra_misses(result.timeline, *result.after);
}

}  // namespace
}  // namespace skewbench::simulation

namespace skewbench {

bool learns(const MitigationStack& stack) {
  const MitigationTraits traits = stack.traits();
  return !stack.is_none() && (traits.copies == 0 || stack.layers.size() > 1);
}

void check_replay_length(std::uint64_t requests) {
  if (requests > kMaxDrawnRequests) {
    throw UsageError("{} requests would be taken one by one, past the limit of {}",
                     with_commas(requests), with_commas(kMaxDrawnRequests));
  }
}

std::optional<double> time_of_request(const Replay& replay, std::uint64_t request) {
  double first = 0;
  double time = 0;
  if (!replay.read_times(replay.warmup(), {&first, 1})) return std::nullopt;
  replay.read_times(replay.warmup() + request, {&time, 1});
  return std::round((time - first) * 1e9) / 1e9;
}

std::uint64_t requests_before_step(const Replay& replay, const SimulationSettings& settings) {
  const auto before = static_cast<std::uint64_t>(
      std::llround(settings.resize_at * static_cast<double>(replay.measured())));
  if (before == 0 || before == replay.measured()) {
    throw UsageError("--resize-at {} leaves none of the {} requests {} the step",
                     settings.resize_at, with_commas(replay.measured()),
                     before == 0 ? "before" : "after");
  }
  return before;
}

SimulationResult simulate(const Replay& replay, const Layout& layout, const MitigationStack& given,
                          const SimulationSettings& settings, const Resources& resources,
                          const SimulationObserver* observer) {
  using namespace simulation;
  check_simulation(replay, settings);
  check_mitigations(given, layout.stage());
  const Offer offer = offer_of(replay, layout.cluster(), settings);
  const MitigationStack stack = in_ticks(given, offer);

  MemoryBudget memory(resources.memory, "the mitigation needs", "use fewer keys or clients");
  if (settings.timeline_window > 0 && settings.timeline_seconds == 0) {
    const std::uint64_t windows = replay.measured() / settings.timeline_window;
    memory.claim(static_cast<double>(windows) * sizeof(Window));
  }
  ReplayKeys source(replay, settings.stored_keys);
  routing::KeyStates keys(source, notes_for(stack, layout), memory);
  const routing::Capacities capacities(layout.cluster());
  const std::vector<double> sizes = replay.request_sizes();
  memory.claim(static_cast<double>(sizes.size()) * sizeof(double));
  std::optional<PlannedStep> step;
  if (settings.step) {
    check_mitigations(stack, settings.step->layout->stage());
    if (layout.stage().spreads_reads() != settings.step->layout->stage().spreads_reads())
      throw UsageError("--resize-at cannot follow a step that starts or stops reading from copies");
    step =
        PlannedStep{replay.warmup() + requests_before_step(replay, settings),
                    routing::KeyStates(source, notes_for(stack, *settings.step->layout), memory)};
  }
  const Setup setup{replay, layout, stack, settings, offer, capacities, keys, sizes, memory};

  // Placing a key takes about as long as serving a request.
  const std::uint64_t end = replay.warmup() + replay.measured();
  const bool finds_capacity =
      settings.find_capacity && stack.traits().clock >= routing::Clock::kFinishes;
  const std::uint64_t for_slo = settings.find_slo_load ? search_requests(setup, kSloStretch) : 0;
  const std::uint64_t for_capacity = finds_capacity ? search_requests(setup, kCapacityStretch) : 0;
  const bool wants_steady = step && settings.step->wants_steady_misses && settings.node_cache > 0;
  const std::uint64_t further = for_slo + for_capacity + (wants_steady ? end : 0);
  const auto part_for = [&](std::uint64_t work) {
    return resources.portion(static_cast<double>(work) /
                             static_cast<double>(keys.count() + end + further));
  };

  SimulationResult result;
  std::vector<Window> windows;
  const PassPlan plan{.measured_from = replay.warmup(),
                      .end = end,
                      .rho = offer.rho,
                      .latency = settings.latency,
                      .counts_misses = settings.node_cache > 0,
                      .step = step ? &*step : nullptr};
  {
    // Built first, so that what will not fit is refused before any key is placed.
    ReplayPass pass(setup, plan, observer);
    keys.place(layout, part_for(keys.count()).advance);
    if (step) step->keys.place(*settings.step->layout, part_for(0).advance);
    result = measure_pass(setup, pass, windows, part_for(end));
  }
  if (wants_steady) add_steady_misses(setup, plan, result, part_for(end));
  const bool serves_nothing = settings.latency && !result.costs.p99;
  if (settings.find_slo_load && !serves_nothing) {
    result.costs.slo_load = find_slo_load(setup, result, windows, part_for(for_slo).advance);
  }
  if (finds_capacity) {
    // A load that meets the objective is carried, whatever a shorter stretch suggests.
    result.costs.capacity = std::max(find_capacity(setup, result, part_for(for_capacity).advance),
                                     result.costs.slo_load.value_or(0));
  }
  return result;
}

}  // namespace skewbench
