#include <skewbench/harness/engine/counting/load_counter.h>
#include <skewbench/harness/live/forecast.h>

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace skewbench::live {
namespace {

StepResult count_last_step(const KeySet& keys, std::span<const Layout> layouts) {
  LoadCounter counter(layouts, /*with_flows=*/false, /*workers=*/1);
  std::vector<std::vector<KeyHash>> hashes(layouts.size());
  in_blocks(keys.names().size(), [&](std::size_t first, std::size_t size) {
    const KeyBlock block{keys.names().subspan(first, size), keys.requests().subspan(first, size)};
    const auto hashes_of_step = [&](std::size_t step) {
      hashes[step].resize(size);
      layouts[step].hasher().batch(block.keys, hashes[step]);
      return std::span<const KeyHash>(hashes[step]);
    };
    counter.add(block, hashes_of_step, 0);
  });
  return counter.finish(0).steps.back();
}

}  // namespace

Forecast forecast_step(const Scenario& scenario, const KeySet& keys,
                       std::span<const Layout> layouts, const Resources& resources) {
  const Layout& layout = layouts.back();
  Forecast forecast{
      .step = count_last_step(keys, layouts.last(std::min<std::size_t>(layouts.size(), 2))),
      .owners = keys.owners(layout),
      .writes = std::vector<std::uint64_t>(layout.cluster().size())};
  absl::flat_hash_map<Copy, bool> is_stored;
  const auto follow = [&](const routing::Operation& operation) {
    const bool drops = operation.kind == routing::OperationKind::kDrop;
    const bool writes = stores_value(operation.kind);
    if (operation.cost == 0 && !drops) {
      throw UsageError("--mitigation {}: a real server does nothing for free; use costs from 1 up",
                       scenario.mitigation->short_spec());
    }
    if (drops || writes) forecast.writes[operation.node] += drops ? 1 : operation.cost;
    if (operation.salt == 0 && operation.node == forecast.owners[keys.index_of(operation.key)])
      return;
    bool& stored = is_stored[copy_of(operation)];
    stored = (stored || writes) && !drops;
  };
  const SimulationObserver observer{[](const routing::Request& /*request*/) {}, follow};
  const SimulationResult simulated = simulate(keys.replay(), layout, *scenario.mitigation,
                                              scenario.settings, resources, &observer);

  std::vector<Load>& served = forecast.step.loads.served;
  for (NodeId node = 0; scenario.is_simulated && node < served.size(); ++node)
    served[node].requests = simulated.ops[node];
  for (const auto& [copy, stored] : is_stored) {
    forecast.copies.push_back(copy);
    served[std::get<0>(copy)].keys += stored ? 1 : 0;
  }
  std::ranges::sort(forecast.copies);
  return forecast;
}

}  // namespace skewbench::live
