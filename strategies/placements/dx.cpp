// DxHash (Dong and Wang, 2021). A key draws slots from a random stream of its own until one holds
// a node that accepts it, which a node does with a chance in proportion to its weight.
//
// A node that joins takes all that moves only while the table has a free slot and the node is no
// heavier than the scale of the weights, so `minimal_on_add` is not promised.
#include <skewbench/core/numbers.h>
#include <skewbench/core/random.h>
#include <skewbench/core/vectorized.h>
#include <skewbench/strategies/placements/placements.h>
#include <skewbench/strategies/placements/seating.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace skewbench {
namespace {

constexpr IntParam kDxCapacity{
    .name = "capacity",
    .min = 1,
    .max = 1U << 24,
    .help = "slots at the start, a power of two; if not given, at least twice the nodes"};
constexpr IntParam kDxMaxWeight{
    .name = "max_weight",
    .min = 1,
    .help = "leaves room for nodes to become this heavy; if not given, the heaviest so far"};

constexpr std::uint64_t kMostDxDraws = 4096;

/// What a table keeps through resizes, beside the nodes' slots.
struct DxShape {
  std::uint64_t given_capacity = 0;
  std::uint64_t given_weight = 0;
  std::uint64_t capacity = 0;
  double full_weight = 0;  ///< A node this heavy accepts every draw.
};

/// Throws UsageError if lookups would take too many draws.
DxShape dx_shape_for(const PlacementInputs& inputs, const DxShape* previous) {
  const Cluster& cluster = inputs.cluster;
  DxShape shape{inputs.params[kDxCapacity], inputs.params[kDxMaxWeight]};
  shape.capacity = shape.given_capacity;
  shape.full_weight = static_cast<double>(shape.given_weight);
  // A parameter that is left out, or given as it was, does not undo what has grown since.
  if (previous != nullptr) {
    if (shape.given_capacity == 0 || shape.given_capacity == previous->given_capacity) {
      shape.capacity = previous->capacity;
    }
    if (shape.given_weight == 0 || shape.given_weight == previous->given_weight) {
      shape.full_weight = previous->full_weight;
    }
  }
  if (shape.capacity == 0) shape.capacity = std::bit_ceil(2 * cluster.size());
  shape.capacity = std::max<std::uint64_t>(shape.capacity, std::bit_ceil(cluster.size()));

  double total_weight = 0;
  for (const Node& node : cluster.nodes()) {
    shape.full_weight = std::max(shape.full_weight, node.weight);
    total_weight += node.weight;
  }
  const double draws = static_cast<double>(shape.capacity) * (shape.full_weight / total_weight);
  if (draws > kMostDxDraws) {
    throw UsageError(
        "dx would draw {:.0f} times a key from {} slots, past the limit of {}; use a smaller "
        "capacity, closer weights, or memento",
        draws, with_commas(shape.capacity), with_commas(kMostDxDraws));
  }
  return shape;
}

void check_dx(const PlacementInputs& inputs) {
  const std::uint64_t capacity = inputs.params[kDxCapacity];
  if (capacity != 0 && !std::has_single_bit(capacity)) {
    throw UsageError("dx's capacity must be a power of two, found {}; try capacity={}", capacity,
                     std::bit_ceil(capacity));
  }
  if (inputs.previous_cluster != nullptr) return;  // The table's shape then depends on its history.
  const NodeId nodes = inputs.cluster.size();
  if (capacity != 0 && capacity < nodes) {
    throw UsageError("dx's {} slots cannot hold {} nodes; raise capacity to {} or more", capacity,
                     nodes, std::bit_ceil(nodes));
  }
  inputs.claim(static_cast<double>(dx_shape_for(inputs, nullptr).capacity) *
               (sizeof(NodeId) + sizeof(std::uint32_t)));
}

class DxHash final : public Placement {
 public:
  explicit DxHash(const PlacementInputs& inputs) {
    const auto* const previous = dynamic_cast<const DxHash*>(inputs.previous);
    shape_ = dx_shape_for(inputs, previous != nullptr ? &previous->shape_ : nullptr);
    if (previous != nullptr) node_in_ = carry_seats(previous->node_in_, inputs);
    node_in_.resize(shape_.capacity, kNoNode);
    auto vacant = node_in_.begin();
    for (const NodeId node : unseated_nodes(node_in_, inputs.cluster)) {
      vacant = std::find(vacant, node_in_.end(), kNoNode);
      *vacant = node;
    }
    accepts_below_.reserve(node_in_.size());
    for (const NodeId node : node_in_) {
      const double chance = node == kNoNode ? 0 : inputs.cluster[node].weight / shape_.full_weight;
      accepts_below_.push_back(static_cast<std::uint32_t>(std::ceil(chance * 0x1p31)));
    }
  }

  void locate(std::span<const KeyHash> hashes, std::span<NodeId> owners) const override {
    for (std::size_t done = 0; done < hashes.size(); done += kGroup) {
      const std::size_t count = std::min(kGroup, hashes.size() - done);
      if (count == 1) {
        owners[done] = slot_of(hashes[done]);
      } else {
        vectorized([this, count, from = &hashes[done], to = &owners[done]] {
          find_slots(from, count, to);
        });
      }
    }
    for (NodeId& slot : owners) slot = node_in_[slot];
  }

  std::size_t table_bytes() const override {
    return std::span(node_in_).size_bytes() + std::span(accepts_below_).size_bytes();
  }

 private:
  static constexpr std::size_t kGroup = 512;

  std::uint32_t slot_drawn_by(std::uint64_t word) const {
    return word & (accepts_below_.size() - 1);
  }
  bool is_refused(std::uint64_t word) const {
    return word >> 33 >= accepts_below_[slot_drawn_by(word)];
  }

  std::uint32_t slot_of(KeyHash hash) const {
    RandomStream random(hash);
    std::uint64_t word = random();
    while (is_refused(word)) word = random();
    return slot_drawn_by(word);
  }

  /// Each pass draws once for every key still waiting, and keeps the refused without a branch.
  void find_slots(const KeyHash* hashes, std::size_t count, std::uint32_t* slots) const {
    alignas(64) std::array<std::uint64_t, kGroup> words;
    alignas(64) std::array<std::uint32_t, kGroup> drawing;
    alignas(64) std::array<std::uint32_t, kGroup> waiting;
    alignas(64) std::array<KeyHash, kGroup> waiting_hashes;
    std::iota(waiting.begin(), waiting.begin() + count, 0);
    std::copy_n(hashes, count, waiting_hashes.begin());
    for (std::uint64_t draw = 0; count > 0; ++draw) {
      for (std::size_t i = 0; i < count; ++i) {
        words[i] = RandomStream(waiting_hashes[i]).at(draw);
        drawing[i] = waiting[i];
      }
      std::size_t refused = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t key = drawing[i];
        slots[key] = slot_drawn_by(words[i]);
        waiting[refused] = key;
        waiting_hashes[refused] = hashes[key];
        refused += is_refused(words[i]);
      }
      count = refused;
    }
  }

  DxShape shape_;
  std::vector<NodeId> node_in_;               // By slot; kNoNode if it is free.
  std::vector<std::uint32_t> accepts_below_;  // By slot, out of 2^31.
};

}  // namespace

StrategyInfo dx_strategy() {
  return {.name = "dx",
          .summary = "DxHash: moves the least until its table is full, then doubles it",
          .params = {kDxCapacity, kDxMaxWeight},
          .guarantees = {.weighted = true,
                         .balanced = true,
                         .minimal_on_remove_last = true,
                         .minimal_on_remove = true},
          .check = check_dx,
          .build = make_placement<DxHash>};
}

}  // namespace skewbench
