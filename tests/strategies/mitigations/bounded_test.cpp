#include <algorithm>

#include "strategies/mitigations/stages.h"
#include "support/catch.h"

namespace skewbench::testing::mitigations {
namespace {

using namespace routing;

class BallNames final : public KeySource {
 public:
  BallNames(KeyId balls, int seed) : balls_(balls), seed_(seed) {}

  KeyId count() const override { return balls_; }
  std::uint64_t stored() const override { return balls_; }
  std::span<const std::string_view> names(std::span<const KeyId> keys) override {
    text_.clear();
    for (const KeyId key : keys) text_.push_back(fmt::format("{}/{}", seed_, key));
    views_.assign(text_.begin(), text_.end());
    return views_;
  }
  std::vector<ShareOfKey> true_shares(std::uint64_t, double) const override { return {}; }
  std::uint64_t phase_end(std::uint64_t /*position*/) const override { return balls_; }

 private:
  KeyId balls_;
  int seed_;
  std::vector<std::string> text_;
  std::vector<std::string_view> views_;
};

/// Nodes whose ops never finish. They report all the balls as in flight from the start, so that
/// the final capacity holds throughout.
struct Bins final : Nodes {
  Reply perform(const Operation& operation) override {
    ++balls_in[operation.node];
    // A router may look ahead, past the node that it takes.
    probes += std::ranges::find(looked_at, operation.node) - looked_at.begin() + 1;
    looked_at.clear();
    return {};
  }
  std::uint64_t in_flight(NodeId node) override {
    looked_at.push_back(node);
    return balls_in[node];
  }
  std::uint64_t total_in_flight() override { return balls - 1; }

  KeyId balls = 0;
  std::vector<std::uint64_t> balls_in;
  std::vector<NodeId> looked_at;
  std::uint64_t probes = 0;
};

Bins throw_balls(const Layout& layout, const std::string& spec, KeyId balls, int seed) {
  const MitigationChoice bounded = stack_of(spec).layers.front();
  MemoryBudget memory;
  BallNames names(balls, seed);
  KeyStates keys(names, bounded->notes(bounded.params, layout), memory);
  keys.place(layout, [](double) {});
  const Capacities capacities(layout.cluster());
  Bins bins;
  bins.balls = balls;
  bins.balls_in.resize(layout.cluster().size());
  EventCounts events;
  const Pass pass{layout, capacities, keys, bins, events, memory, RandomStream(seed)};
  const auto layer = bounded->build({bounded.params, pass});
  for (KeyId key = 0; key < balls; ++key)
    layer->serve({.position = key, .key = key, .owner = keys.owner(key)});
  return bins;
}

}  // namespace

TEST_CASE("bounded loads fill bins and probe as theory says", "[mitigations][theory]") {
  const auto [factor, capacity, walk, full, probes] =
      GENERATE(table<double, unsigned, std::string, double, double>({
          {1.1, 11, "linear", 0.84, 5.59},
          {1.25, 13, "linear", 0.61, 2.59},
          {2, 20, "linear", 0.23, 1.30},
          {1.1, 11, "jump", 0.70, 1.72},
          {1.25, 13, "jump", 0.46, 1.46},
          {2, 20, "jump", 0.18, 1.18},
      }));
  CAPTURE(factor, walk);
  constexpr int kRings = 40;
  constexpr KeyId kBalls = 10'000;
  double mean_full = 0;
  double mean_probes = 0;
  std::uint64_t fullest = 0;
  for (int seed = 1; seed <= kRings; ++seed) {
    const Layout layout(
        stage_on(Cluster::uniform(1000), fmt::format("ring:vnodes=1:layout={}", seed)));
    const Bins bins = throw_balls(
        layout, fmt::format("bounded:state=free:factor={}:walk={}", factor, walk), kBalls, seed);
    fullest = std::max(fullest, std::ranges::max(bins.balls_in));
    mean_full += std::ranges::count(bins.balls_in, capacity) / 1000.0 / kRings;
    mean_probes += static_cast<double>(bins.probes) / kBalls / kRings;
  }
  CHECK(fullest == capacity);
  CHECK(mean_full == Approx(full).epsilon(0.05));
  CHECK(mean_probes == Approx(probes).epsilon(0.05));
}

TEST_CASE("a capacity of 1.1 times 100 is 110, not 111", "[mitigations]") {
  const Layout layout(stage_on(Cluster::uniform(20), "ring:vnodes=1"));
  CHECK(std::ranges::max(throw_balls(layout, "bounded:state=free:factor=1.1", 2000, 1).balls_in) ==
        110);
}

TEST_CASE("at factor 1 every walk fills each node exactly to its weight", "[mitigations]") {
  const std::string strategy = GENERATE("ring", "rendezvous", "slots");
  const std::string walk = GENERATE("jump", "linear");
  CAPTURE(strategy, walk);
  const Layout layout(stage_on(cluster_weighing({1, 0, 4, 2, 1}), strategy));
  const Bins bins = throw_balls(layout, "bounded:state=free:factor=1:walk=" + walk, 800, 1);
  CHECK(bins.balls_in == std::vector<std::uint64_t>{100, 0, 400, 200, 100});
}

}  // namespace skewbench::testing::mitigations
