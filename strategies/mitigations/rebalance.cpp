// Slot rebalancing, after Slicer (Adya et al., OSDI 2016) and slot migration in Redis Cluster.
// A key stays whole, so no node can end up with less than the hottest key.
#include <skewbench/model/planning/leveller.h>
#include <skewbench/strategies/mitigations/mitigations.h>
#include <skewbench/strategies/mitigations/shared_params.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace skewbench::routing {
namespace {

constexpr IntParam kMovableSlots{
    .name = "slots",
    .min = 1,
    .max = 100'000'000,
    .help = "groups of keys that can move; by default 16,384, or 16 a node if that is more"};
constexpr RealParam kMoveBudget{.name = "budget",
                                .fallback = 0.01,
                                .min = 0,
                                .max = 1,
                                .help = "the share of slots that may move in a window"};
constexpr RealParam kTolerance{
    .name = "tolerance",
    .fallback = 1.05,
    .min = 1,
    .max = 1e6,
    .help = "slots move while the busiest node is this far above the best that can be reached",
    .tries = "1.5|1.2|1.1|1.05|1.01"};

/// A system's fixed partitions may be too many for `slots`. Those that the user chose never are.
bool moves_own_partitions(const Stage& stage, std::uint64_t slots) {
  const PartitionId dealt = stage.dealt_partitions();
  return dealt > 0 && (dealt <= slots || stage.strategy->system.partitions == 0);
}

/// The layout's own partitions where it deals some. Otherwise it divides each node's keys into
/// slots, so that until one moves every key is on its owner.
class SlotDivision {
 public:
  /// `kept` is empty, or has for each node the number of slots that it already has, or 0.
  SlotDivision(const Params& params, const Layout& layout, std::span<const std::uint32_t> kept = {})
      : layout_(layout) {
    const Cluster& cluster = layout.cluster();
    std::uint64_t slots = params[kMovableSlots];
    if (slots == 0) slots = std::max<std::uint64_t>(16'384, 16 * serving_count(cluster));
    has_real_slots_ = moves_own_partitions(layout.stage(), slots);
    if (has_real_slots_) {
      count_ = layout.stage().dealt_partitions();
      return;
    }
    // Keys with one hash cannot be parted.
    const int bits = layout.hasher().bits;
    if (bits < 32 && (1U << bits) <= slots) {
      count_ = 1U << bits;
      return;
    }
    for (NodeId node = 0; node < cluster.member_count(); ++node) {
      first_of_node_.push_back(count_);
      const double share = std::round(static_cast<double>(slots) * cluster.fair_share(node));
      count_ += !kept.empty() && kept[node] > 0 ? kept[node]
                                                : static_cast<std::uint32_t>(std::max(1.0, share));
    }
    first_of_node_.push_back(count_);
  }

  std::uint32_t count() const { return count_; }

  /// The division after a resize, in which nodes that stay keep their slots.
  SlotDivision after(const Params& params, const Layout& layout, const Handover& handover) const {
    std::vector<std::uint32_t> kept(handover.cluster.size());
    for (NodeId node = 0; node + 1 < first_of_node_.size(); ++node) {
      if (handover.ids[node] < kept.size())
        kept[handover.ids[node]] = first_of_node_[node + 1] - first_of_node_[node];
    }
    return {params, layout, kept};
  }

  /// The number that a slot, whose first home is `home`, has in that division; if it is there.
  std::optional<std::uint32_t> number_in(const SlotDivision& next, std::uint32_t slot, NodeId home,
                                         const Handover& handover) const {
    if (first_of_node_.empty())
      return next.first_of_node_.empty() && next.count_ == count_ ? std::optional(slot)
                                                                  : std::nullopt;
    if (handover.ids[home] + 1 >= next.first_of_node_.size()) return std::nullopt;
    return next.first_of_node_[handover.ids[home]] + (slot - first_of_node_[home]);
  }

  KeyNotes notes() const {
    return {1, [division = *this](auto hashes, auto /*owners*/, auto notes) {
              division.find_slots(hashes, notes);
            }};
  }

  void find_slots(std::span<const KeyHash> hashes, std::span<std::uint32_t> slots) const {
    if (!has_real_slots_ && first_of_node_.empty()) {
      std::ranges::copy(hashes, slots.begin());
      return;
    }
    layout_.partition({}, hashes, slots);
    if (has_real_slots_) return;
    find_homes(slots);
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      const std::uint32_t first = first_of_node_[slots[i]];
      slots[i] = first + reduce(mix(hashes[i]), first_of_node_[slots[i] + 1] - first);
    }
  }

  std::vector<NodeId> first_homes() const {
    std::vector<NodeId> homes(count_);
    if (first_of_node_.empty()) {
      std::iota(homes.begin(), homes.end(), 0);
      if (!has_real_slots_)
        layout_.partition({}, std::vector<KeyHash>(homes.begin(), homes.end()), homes);
      find_homes(homes);
    }
    for (NodeId node = 0; node + 1 < first_of_node_.size(); ++node) {
      std::fill(homes.begin() + first_of_node_[node], homes.begin() + first_of_node_[node + 1],
                node);
    }
    return homes;
  }

 private:
  /// Where no copy is up, the primary all the same.
  void find_homes(std::span<PartitionId> partitions) const {
    for (PartitionId& partition : partitions) {
      const NodeId live = layout_.live_assignment().row(partition)[0];
      partition = live != kNoNode ? live : layout_.assignment().row(partition)[0];
    }
  }

  Layout layout_;
  bool has_real_slots_ = false;
  std::uint32_t count_ = 0;
  std::vector<std::uint32_t> first_of_node_;  // Empty unless nodes are divided.
};

/// A key's note is its slot.
class Rebalance final : public Layer {
 public:
  explicit Rebalance(const LayerInputs& inputs)
      : pass_(inputs.pass),
        params_(inputs.params),
        keys_(pass_.keys),
        division_(inputs.params, pass_.layout),
        window_(window_or(inputs.params, default_window(pass_.capacities.count()))),
        tolerance_(inputs.params[kTolerance]),
        move_cost_(inputs.params[kMoveCost]) {
    start_slots();
    start_leveller();
    const double budget = inputs.params[kMoveBudget];
    if (budget > 0)
      most_moves_ = std::max<std::size_t>(1, static_cast<std::size_t>(budget * division_.count()));
  }

  Reply serve(const Request& request) override {
    if (seen_ == window_) end_window();
    ++seen_;
    Slot& slot = slots_[keys_.notes(request.key).front()];
    ++slot.requests;
    return serve_on(pass_.nodes, slot.home, request);
  }

  void prefetch(std::span<const KeyId> keys) const override {
    for (const KeyId key : keys) keys_.prefetch(key);
  }

  /// A slot keeps its load, and stays where it was moved unless the resize itself moves it.
  void resize(const Handover& handover) override {
    const SlotDivision old =
        std::exchange(division_, division_.after(params_, pass_.layout, handover));
    keys_ = KeyStates(keys_.source(), division_.notes(), pass_.memory);
    keys_.place(pass_.layout, [](double /*done*/) {});
    const std::vector<Slot> old_slots = std::exchange(slots_, {});
    const std::vector<NodeId> first_homes = old.first_homes();
    start_slots();
    for (std::uint32_t number = 0; number < old_slots.size(); ++number) {
      const auto later = old.number_in(division_, number, first_homes[number], handover);
      if (!later) continue;
      Slot kept = old_slots[number];
      kept.home = handover.ids[kept.home];
      if (slots_[*later].home != handover.ids[first_homes[number]] || !handover.serves(kept.home))
        kept.home = slots_[*later].home;
      slots_[*later] = kept;
    }
    start_leveller();
    if (!keys_in_slot_.empty()) count_keys();
  }

  void add_to(Footprint& footprint) const override {
    footprint.moved_keys += moved_keys_;
    footprint.state_bytes += slots_.size() * sizeof(Slot);
  }

  std::optional<Layout> final_layout() const override {
    return pass_.layout.reassigned(homes(),
                                   [division = division_](auto /*keys*/, auto hashes, auto slots) {
                                     division.find_slots(hashes, slots);
                                   });
  }

 private:
  struct Slot {
    NodeId home = 0;
    std::uint32_t requests = 0;  // In this window.
    double load = 0;             // Requests in a window, smoothed.
  };

  void start_slots() {
    pass_.memory.claim(division_.count() * (sizeof(Slot) + 4.0 * sizeof(std::uint32_t)));
    slots_.reserve(division_.count());
    for (const NodeId home : division_.first_homes()) slots_.push_back({home});
  }

  void start_leveller() { leveller_ = {homes(), pass_.capacities.inverses()}; }

  std::vector<NodeId> homes() const {
    std::vector<NodeId> all(slots_.size());
    std::ranges::transform(slots_, all.begin(), &Slot::home);
    return all;
  }

  [[gnu::noinline]] void end_window() {
    const bool is_first = keys_in_slot_.empty();
    if (is_first) count_keys();
    std::vector<double> loads(pass_.layout.cluster().size());
    for (Slot& slot : slots_) {
      slot.load = is_first ? slot.requests : (slot.load + slot.requests) / 2;
      slot.requests = 0;
      loads[slot.home] += slot.load;
    }
    seen_ = 0;

    const Capacities& capacities = pass_.capacities;
    leveller_.rank(capacities.serving(), loads);
    // Without the heaviest slot in it, the goal could not be reached and slots would never rest.
    const Slot& heaviest = *std::ranges::max_element(slots_, {}, &Slot::load);
    const double goal = tolerance_ * std::max(static_cast<double>(window_) / capacities.count(),
                                              heaviest.load * capacities.inverse(heaviest.home));
    const auto movable = [&](PartitionId slot, NodeId /*to*/) {
      return &slots_[slot] == &heaviest ? 0 : slots_[slot].load;
    };
    for (std::size_t moves = 0; moves < most_moves_ && leveller_.peak() > goal; ++moves) {
      const std::optional<Move> move = leveller_.move_one(movable);
      if (!move) break;
      const std::uint64_t keys = keys_in_slot_[move->partition];
      slots_[move->partition].home = move->to;
      moved_keys_ += keys;
      copy_key(pass_.nodes, kNoKey, move->from, move->to, keys * move_cost_, move->partition);
    }
  }

  void count_keys() {
    const KeyStates& keys = keys_;
    // Keys that are never requested move too. They are taken to be spread evenly.
    const double unseen = static_cast<double>(keys.source().stored() - keys.count());
    keys_in_slot_.assign(
        slots_.size(),
        static_cast<std::uint64_t>(std::round(unseen / static_cast<double>(slots_.size()))));
    for (KeyId key = 0; key < keys.count(); ++key) ++keys_in_slot_[keys.notes(key).front()];
  }

  const Pass& pass_;
  Params params_;
  KeyStates keys_;  // Its notes follow `division_`.
  SlotDivision division_;
  std::uint64_t window_;
  double tolerance_;
  std::uint64_t move_cost_;
  std::size_t most_moves_ = 0;
  std::vector<Slot> slots_;
  planning::Leveller leveller_;
  std::vector<std::uint64_t> keys_in_slot_;  // Empty until the first window ends.
  std::uint64_t seen_ = 0;
  std::uint64_t moved_keys_ = 0;
};

void check_rebalance(const Params& params, const Stage& stage) {
  const std::uint64_t slots = params[kMovableSlots];
  if (slots == 0 || slots == stage.dealt_partitions() || !moves_own_partitions(stage, slots))
    return;
  throw UsageError("rebalance moves the {} {}s that are there, so slots={} has no effect; drop it",
                   with_commas(stage.dealt_partitions()), stage.strategy->system.partition, slots);
}

KeyNotes note_slots(const Params& params, const Layout& layout) {
  return SlotDivision(params, layout).notes();
}

/// Most slots find their place in a few windows, but the cost of stray moves takes long to die
/// down.
FirstAids rebalance_first_aid(const Symptoms& /*symptoms*/) {
  return {{"rebalance", "rebalance:move_cost=0"}};
}

}  // namespace

MitigationInfo rebalance_mitigation() {
  return {
      .name = "rebalance",
      .summary = "moves slots of keys from the busiest node to the idlest, a few each window",
      .asks = "a system that can move slots while it serves, and figures on each slot's load",
      .params = {kMovableSlots, kMoveBudget, kTolerance, kMoveCost, kWindow},
      .needs = Ability::kMovePartitions,
      .first_aid = rebalance_first_aid,
      .traits = [](const Params& /*params*/) { return MitigationTraits{.state = DataPath::kMove}; },
      .check = check_rebalance,
      .notes = note_slots,
      .build = make_layer<Rebalance>};
}

}  // namespace skewbench::routing
