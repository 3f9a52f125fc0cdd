#include <skewbench/core/random.h>
#include <skewbench/harness/plan/weights.h>

#include <algorithm>
#include <cmath>

namespace skewbench {
namespace {

constexpr double kMostWeightTrials = 300;
constexpr double kTableBytesToBuild = 3e8;  // In all trials together.
constexpr double kWorthwhile = 0.99;        // A smaller gain is not worth the keys that move.
constexpr double kWeightRange = 2.5;        // HAProxy's weights end at 256.

class WeightTuner {
 public:
  WeightTuner(const Layout& start, Stage last, std::span<const WeighedKey> keys, double target)
      : start_(start), stage_(std::move(last)), keys_(keys), target_(target) {
    for (const WeighedKey& key : keys) {
      hashes_.push_back(key.hash);
      total_ += key.amount;
    }
  }

  TunedWeights run() {
    const Cluster& cluster = *stage_.cluster;
    const double hottest =
        keys_.empty() ? 0 : std::ranges::max(keys_, {}, &WeighedKey::amount).amount;
    const double floor = std::max(1.0, hottest / total_ / std::ranges::max(cluster.fair_shares()));
    target_ = std::max(target_, floor);

    Weighting best = counted(Layout(stage_, &start_));
    if (best.excess > 0 && floor < kWorthwhile * best.peak()) {
      Weighting tuned = search(finely_weighted());
      if (tuned.peak() < kWorthwhile * best.peak() || tuned.excess == 0) best = std::move(tuned);
    }
    return {best.layout.cluster(), counted(start_).peak(), best.peak(), floor,
            moved_share(best.layout)};
  }

 private:
  struct Weighting {
    Layout layout;
    std::vector<double> loads;
    double excess = 0;

    double peak() const { return std::ranges::max(loads); }
  };

  Weighting counted(Layout layout) const {
    std::vector<NodeId> owners(hashes_.size());
    layout.locate(hashes_, owners);
    std::vector<double> loads(layout.cluster().size());
    for (std::size_t key = 0; key < owners.size(); ++key) {
      if (owners[key] != kNoNode) loads[owners[key]] += keys_[key].amount;
    }
    double excess = 0;
    for (NodeId node = 0; node < loads.size(); ++node) {
      const double share = layout.cluster().fair_share(node);
      loads[node] = share > 0 ? load_of(loads[node], total_, share) : 0;
      const double over = std::max(0.0, loads[node] - target_);
      excess += over * over;
    }
    return {std::move(layout), std::move(loads), excess};
  }

  /// Nothing for weights that the system does not take.
  std::optional<Layout> weighted(std::vector<Node> nodes) const {
    Stage stage = stage_;
    stage.cluster = std::make_shared<const Cluster>(std::move(nodes));
    try {
      return Layout(stage, &start_);
    } catch (const UsageError&) {
      return std::nullopt;
    }
  }

  /// Weights around 100, or around 10 where the ring grows with them. Larger ones stay.
  Layout finely_weighted() const {
    const auto around = [&](double median) {
      std::vector<Node> nodes = stage_.cluster->nodes();
      const double scale = std::max(1.0, median / median_size(*stage_.cluster));
      for (Node& node : nodes) {
        if (node.weight == 0) continue;
        node.capacity = node.size();
        node.weight = std::max(1.0, std::round(*node.capacity * scale));
      }
      return weighted(std::move(nodes));
    };
    const std::optional<Layout> coarse = around(10);
    if (!coarse)
      throw UsageError("{} cannot take weights ten times as large", stage_.strategy->name);
    const bool grows = coarse->table_bytes() > 2 * Layout(stage_, &start_).table_bytes();
    return grows ? *coarse : around(100).value_or(*coarse);
  }

  /// Each trial nudges a few nodes or many towards their share, and is kept if that helps.
  Weighting search(const Layout& first) const {
    Weighting best = counted(first);
    RandomStream random(1, "weights");
    const double trials = std::clamp(
        kTableBytesToBuild / static_cast<double>(first.table_bytes() + 1), 20.0, kMostWeightTrials);
    for (int trial = 0; trial < trials && best.excess > 0; ++trial) {
      std::vector<Node> nodes = best.layout.cluster().nodes();
      const double part =
          std::max(1.0 / (1 << random.below(6)), 1.0 / static_cast<double>(nodes.size()));
      const auto busiest = std::ranges::max_element(best.loads) - best.loads.begin();
      for (NodeId node = 0; node < nodes.size(); ++node) {
        const bool is_chosen = random.unit() < (node == busiest ? std::max(part, 0.6) : part);
        if (!is_chosen || best.loads[node] == 0) continue;
        const double wanted = nodes[node].weight * (1 / best.loads[node] - 1) * random.unit();
        const double step = std::copysign(std::floor(std::abs(wanted) + random.unit()), wanted);
        nodes[node].weight = std::clamp(nodes[node].weight + step, 1.0,
                                        std::floor(kWeightRange * first.cluster()[node].weight));
      }
      if (nodes == best.layout.cluster().nodes()) continue;
      const std::optional<Layout> layout = weighted(std::move(nodes));
      if (!layout) continue;
      if (Weighting next = counted(*layout); next.excess < best.excess) best = std::move(next);
    }
    return best;
  }

  /// Of the hash space, which is what holds for keys that were not asked for too.
  double moved_share(const Layout& layout) const {
    std::vector<KeyHash> hashes(1 << 18);
    RandomStream random(1, "moved keys");
    for (KeyHash& hash : hashes) hash = random() >> (64 - layout.hasher().bits);
    std::vector<NodeId> before(hashes.size());
    std::vector<NodeId> after(hashes.size());
    start_.locate(hashes, before);
    layout.locate(hashes, after);
    const std::vector<NodeId> later_ids = start_.cluster().ids_in(layout.cluster());
    double moved = 0;
    for (std::size_t i = 0; i < hashes.size(); ++i)
      moved += before[i] != kNoNode && later_ids[before[i]] != after[i];
    return moved / static_cast<double>(hashes.size());
  }

  const Layout& start_;
  Stage stage_;
  std::span<const WeighedKey> keys_;
  std::vector<KeyHash> hashes_;
  double total_ = 0;
  double target_;
};

}  // namespace

void check_tunable(const Stage& stage) {
  const bool has_tokens = stage.strategy->reads_tokens &&
                          std::ranges::any_of(stage.cluster->nodes(), [](const Node& node) {
                            return !node.tokens.empty();
                          });
  if (!stage.strategy->guarantees.weighted || has_tokens || stage.spreads_reads()) {
    throw UsageError("{} has no partitions to move here, and {}; with --partitions N it has some",
                     stage.strategy->name,
                     stage.spreads_reads() ? "weights are not tuned where copies share the reads"
                                           : "no weights to tune");
  }
}

TunedWeights tune_weights(const Layout& start, const Stage& last, std::span<const WeighedKey> keys,
                          double target) {
  return WeightTuner(start, last, keys, target).run();
}

}  // namespace skewbench
