// Consistent hashing with bounded loads (Mirrokni, Thorup and Zadimoghaddam, arXiv:1608.01350),
// with the random jumps of Chen, Coleman and Shrivastava (arXiv:1908.08762). As in HAProxy and
// Envoy the bound is on requests in flight, which does not bound a node's total.
#include <skewbench/strategies/mitigations/mitigations.h>
#include <skewbench/strategies/mitigations/shared_params.h>
#include <skewbench/strategies/mitigations/stray_copies.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace skewbench::routing {
namespace {

constexpr RealParam kFactor{.name = "factor",
                            .fallback = 1.25,
                            .min = 1,
                            .max = 1e6,
                            .help = "a node is full at this many times its fair share",
                            .tries = "2|1.5|1.25|1.1|1"};
constexpr ChoiceParam kWalk{
    .name = "walk",
    .choices = "jump|linear",
    .help = "from a full node, go to one chosen by the key, or to the next on the ring or list"};
constexpr ChoiceParam kCounted{
    .name = "count",
    .choices = "in_flight|window",
    .help = "what is bounded: ops in flight, or the requests since the window began"};

/// With walk=linear, a key's notes are the two halves of its hash.
template <bool CountsInFlight>
class BoundedLoads final : public Layer {
 public:
  explicit BoundedLoads(const LayerInputs& inputs)
      : pass_(inputs.pass),
        copies_(inputs),
        factor_millionths_(std::round(inputs.params[kFactor] * 1e6)),
        jumps_(inputs.params[kWalk] == "jump"),
        window_(window_or(inputs.params, default_window(pass_.capacities.count()))) {
    measure_cluster();
    if (!CountsInFlight) sent_.resize(pass_.layout.cluster().size());
  }

  Reply serve(const Request& request) override {
    const NodeId node = copies_.may_route(request) ? choose(request) : request.owner;
    if (!CountsInFlight) count_in_window(node);
    return copies_.serve(request, node);
  }

  void prefetch(std::span<const KeyId> keys) const override { copies_.prefetch(keys); }

  void resize(const Handover& handover) override {
    copies_.resize(handover);
    measure_cluster();
    recent_walks_ = {};
    if (CountsInFlight) return;
    const auto sent = std::exchange(sent_, std::vector<std::uint32_t>(handover.cluster.size()));
    for (const NodeId old_id : std::exchange(used_, {})) {
      if (!handover.serves(handover.ids[old_id])) continue;
      used_.push_back(handover.ids[old_id]);
      sent_[used_.back()] = sent[old_id];
    }
  }

  void add_to(Footprint& footprint) const override {
    copies_.add_to(footprint);
    footprint.state_bytes += pass_.capacities.count() * sizeof(std::uint32_t);
  }

 private:
  /// The start of the ring walk of a key that overflowed lately.
  struct RecentWalk {
    KeyId key = kNoKey;
    std::vector<NodeId> nodes;
  };

  NodeId choose(const Request& request) {
    const std::uint64_t total = CountsInFlight ? pass_.nodes.total_in_flight() : sent_in_window_;
    set_allowance(factor_millionths_ * real(total + 1));
    if (jumps_) return jump(request);
    if (has_room(request.owner)) return request.owner;
    return has_own_order_ ? walk_ring(request) : walk_list(request.owner);
  }

  /// Among equal nodes it may be rounded up to whole ops. It then seldom changes, so the processor
  /// goes on with the last one, and need not wait for the total.
  void set_allowance(double exact) {
    if (!are_equal_) {
      allowance_ = exact;
    } else if (exact > allowance_ || exact <= allowance_ - one_op_) [[unlikely]] {
      const double most_ops = std::ceil(exact / one_op_);
      most_ops_ = static_cast<std::uint64_t>(most_ops);
      allowance_ = most_ops * one_op_;
    }
  }

  void measure_cluster() {
    const Capacities& capacities = pass_.capacities;
    are_equal_ =
        capacities.count() == pass_.layout.cluster().size() &&
        std::ranges::all_of(capacities.inverses(), [](double inverse) { return inverse == 1; });
    one_op_ = 1e6 * capacities.count();
    allowance_ = 0;
    NodeId first = 0;
    has_own_order_ = pass_.layout.successors(0, {&first, 1}) > 0;
  }

  /// A signed number converts in one instruction.
  static double real(std::uint64_t count) {
    return static_cast<double>(static_cast<std::int64_t>(count));
  }

  /// load < ceil(factor (total + 1) / n), multiplied out into whole numbers: in doubles,
  /// ceil(1.1 * 100) is 111.
  bool has_room(NodeId node) const {
    if (CountsInFlight && are_equal_) return pass_.nodes.has_fewer_in_flight(node, most_ops_);
    const std::uint64_t load = CountsInFlight ? pass_.nodes.in_flight(node) : sent_[node];
    if (are_equal_) return load < most_ops_;
    return real(load) * one_op_ < allowance_ * pass_.capacities.of(node);
  }

  NodeId jump(const Request& request) const {
    // Looking at two nodes costs less than a mispredicted branch on the first.
    const NodeId other = pass_.capacities.draw(pass_.keys.fingerprint(request.key), 1);
    const NodeId at_owner = -static_cast<NodeId>(has_room(request.owner));
    const NodeId at_other = -static_cast<NodeId>(has_room(other));
    if ((at_owner | at_other) == 0) return jump_on(request);
    return (request.owner & at_owner) | (other & ~at_owner);
  }

  /// The capacities add up to more than the total, so some node has room.
  [[gnu::noinline]] NodeId jump_on(const Request& request) const {
    // In a large cluster a hot key fills thousands of nodes. Past this many, the walk takes ever
    // longer random strides: it is then logarithmic, and the key still keeps to its own nodes.
    constexpr std::uint32_t kEveryNodeUpTo = 32;
    Draws draws(pass_.capacities, pass_.keys.fingerprint(request.key), pass_.capacities.count());
    draws.skip(1);
    while (draws.attempts() < kEveryNodeUpTo) {
      if (const NodeId node = draws.next(); has_room(node)) return node;
    }
    for (RandomStream strides = pass_.random.branch(request.position);;) {
      draws.skip(strides.below(draws.attempts() / 2));
      if (const NodeId node = draws.next(); has_room(node)) return node;
    }
  }

  [[gnu::noinline]] NodeId walk_list(NodeId node) const {
    const NodeId last = pass_.layout.cluster().size() - 1;
    do {
      node = node == last ? 0 : node + 1;
    } while (!has_room(node));
    return node;
  }

  [[gnu::noinline]] NodeId walk_ring(const Request& request) {
    RecentWalk& walk = recent_walks_[pass_.keys.fingerprint(request.key) % recent_walks_.size()];
    if (std::exchange(walk.key, request.key) != request.key) walk.nodes.clear();
    for (std::size_t step = 1;; ++step) {
      if (step >= walk.nodes.size()) {
        const auto halves = pass_.keys.notes(request.key);
        walk.nodes.resize(std::min<std::size_t>(2 * step + 2, pass_.capacities.count()));
        walk.nodes.resize(
            pass_.layout.successors((KeyHash{halves[1]} << 32) | halves[0], walk.nodes));
        // The only nodes with room have no points.
        if (step >= walk.nodes.size()) return walk_list(request.owner);
      }
      if (has_room(walk.nodes[step])) return walk.nodes[step];
    }
  }

  [[gnu::noinline]] void count_in_window(NodeId node) {
    if (sent_[node]++ == 0) used_.push_back(node);
    if (++sent_in_window_ < window_) return;
    for (const NodeId used : used_) sent_[used] = 0;
    used_.clear();
    sent_in_window_ = 0;
  }

  const Pass& pass_;
  StrayCopies copies_;
  double factor_millionths_;
  double allowance_ = 0;        // For the current request.
  double one_op_ = 0;           // In the same unit.
  std::uint64_t most_ops_ = 0;  // Among equal nodes.
  bool jumps_;
  bool are_equal_ = false;
  bool has_own_order_ = false;
  std::array<RecentWalk, 256> recent_walks_;
  std::uint64_t window_;
  std::uint64_t sent_in_window_ = 0;
  std::vector<std::uint32_t> sent_;  // By node; empty when ops in flight are counted.
  std::vector<NodeId> used_;         // The nodes for which it is not 0.
};

std::unique_ptr<Layer> build_bounded(const LayerInputs& inputs) {
  return inputs.params[kCounted] == "in_flight" ? make_layer<BoundedLoads<true>>(inputs)
                                                : make_layer<BoundedLoads<false>>(inputs);
}

MitigationTraits bounded_traits(const Params& params) {
  const bool in_flight = params[kCounted] == "in_flight";
  if (in_flight) refuse_unused(params, {kWindow}, "count=window");
  return {.state = stray_state(params), .clock = in_flight ? Clock::kTotalInFlight : Clock::kNone};
}

KeyNotes note_hashes(const Params& params, const Layout& /*layout*/) {
  if (params[kWalk] == "jump") return {};
  return {2, [](auto hashes, auto /*owners*/, auto notes) {
            for (std::size_t i = 0; i < hashes.size(); ++i) {
              notes[2 * i] = static_cast<std::uint32_t>(hashes[i]);
              notes[2 * i + 1] = static_cast<std::uint32_t>(hashes[i] >> 32);
            }
          }};
}

}  // namespace

MitigationInfo bounded_mitigation() {
  return {
      .name = "bounded",
      .summary = "sends a request to another node when its owner has more than its share",
      .asks = "a router that sees every node's load, and nodes that can fetch a key from its owner",
      .params = followed_by({kFactor, kWalk, kCounted, kWindow}, stray_params()),
      .needs = Ability::kSpill,
      .traits = bounded_traits,
      .notes = note_hashes,
      .build = build_bounded};
}

}  // namespace skewbench::routing
