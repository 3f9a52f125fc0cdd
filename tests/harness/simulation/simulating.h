#pragma once

#include <skewbench/harness/engine/course.h>
#include <skewbench/model/replay.h>
#include <skewbench/strategies/simulation/simulation.h>
#include <skewbench/workloads/generators/generator.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "strategies/mitigations/stages.h"

namespace skewbench::testing::mitigations {

/// A generator's requests, in order.
class Generated {
 public:
  Generated(std::string_view spec, const GeneratorOptions& options, std::uint64_t warmup = 0)
      : workload_(make_generator(choose_mixture(builtin_generators(), spec), options)),
        replay_(workload_->replay(warmup, options.seed, {})) {}

  const Replay& operator*() const { return *replay_; }
  const Replay* operator->() const { return replay_.get(); }

 private:
  std::unique_ptr<Workload> workload_;
  std::unique_ptr<Replay> replay_;
};

/// Keys `prefix0`, `prefix1`, ... requested in turn, again and again.
class KeysInTurn final : public Replay {
 public:
  KeysInTurn(std::string prefix, KeyIndex keys, std::uint64_t measured, std::uint64_t warmup = 0)
      : template_(prefix.append("%d")), keys_(keys), measured_(measured), warmup_(warmup) {}

  std::uint64_t warmup() const override { return warmup_; }
  std::uint64_t measured() const override { return measured_; }
  KeyIndex key_count() const override { return keys_; }

  void read_keys(std::uint64_t position, std::span<KeyIndex> keys) const override {
    for (KeyIndex& key : keys) key = position++ % keys_;
  }
  void name_keys(std::span<const KeyIndex> keys, KeyNames& names) const override {
    template_.spell(std::vector<std::uint64_t>(keys.begin(), keys.end()), names);
  }
  std::vector<KeyShare> true_shares(std::uint64_t /*position*/, double least) const override {
    std::vector<KeyShare> shares;
    for (KeyIndex key = 0; key < keys_ && 1.0 / keys_ >= least; ++key)
      shares.push_back({key, 1.0 / keys_});
    return shares;
  }

 private:
  KeyTemplate template_;
  KeyIndex keys_;
  std::uint64_t measured_;
  std::uint64_t warmup_;
};

/// With short windows, so that hot keys come and go in a short run.
inline std::vector<std::string> lively_stacks() {
  return {"none",
          "salt:window=500",
          "salt:detect=oracle:copy_cost=3",
          "replicate:window=500:write_cost=2",
          "replicate:read=least:detect=oracle",
          "directory:window=500",
          "directory:window=500:write_to=1",
          "replicas",
          "replicas:read=least:copies=2",
          "cache:entries=20",
          "cache:entries=20:policy=tinylfu:on_write=update:scope=client",
          "cache:entries=20:on_write=ttl:ttl=50:scope=client",
          "cache:entries=20:policy=oracle",
          "cache:entries=20:policy=sieve:on_write=ttl:servers=2:tier=copy",
          "cache:entries=20:policy=s3fifo:on_write=update:servers=2:tier=copy",
          "coalesce",
          "coalesce:servers=2:tier=copy",
          "coalesce:scope=client",
          "bounded",
          "bounded:walk=linear:invalidate_cost=0",
          "bounded:count=window:window=300",
          "choices",
          "choices:kind=d:window=500",
          "choices:kind=w:window=500:fill_cost=2",
          "rebalance:window=500:slots=200:budget=0.1",
          "isolate:window=500:reserved=2",
          "cache:entries=3:scope=client+cache:entries=5+coalesce+replicate:window=500"};
}

inline Layout equal_nodes(NodeId count, std::string_view strategy = "modulo") {
  return Layout(stage_on(Cluster::uniform(count), strategy));
}

/// With the copies that the mitigation runs on.
inline Layout under(std::string_view spec, const Layout& layout) {
  const std::uint32_t copies = stack_of(spec).traits().copies;
  if (copies == 0) return layout;
  return Layout(
      CourseMaker(UINT64_MAX).make(with_read_copies(layout.stage(), copies), {}).stages[0]);
}

inline SimulationResult simulated(const Replay& replay, const Layout& layout, std::string_view spec,
                                  const SimulationSettings& settings = {},
                                  const SimulationObserver* observer = nullptr) {
  return simulate(replay, under(spec, layout), stack_of(spec), settings, {}, observer);
}

inline std::uint64_t total_ops(const SimulationResult& result) {
  return std::reduce(result.ops.begin(), result.ops.end());
}

/// A request and the operations that it set off.
struct Served {
  routing::Request request;
  std::vector<routing::Operation> operations;
};

struct Observed {
  SimulationResult result;
  std::vector<Served> log;
};

inline Observed observed(const Replay& replay, const Layout& layout, std::string_view spec,
                         const SimulationSettings& settings = {}) {
  Observed run;
  const SimulationObserver observer{
      [&](const routing::Request& request) { run.log.push_back({request}); },
      [&](const routing::Operation& operation) { run.log.back().operations.push_back(operation); }};
  run.result = simulated(replay, layout, spec, settings, &observer);
  return run;
}

}  // namespace skewbench::testing::mitigations
