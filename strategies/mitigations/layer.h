#pragma once

#include <skewbench/core/memory_budget.h>
#include <skewbench/core/params.h>
#include <skewbench/core/random.h>
#include <skewbench/strategies/layout.h>
#include <skewbench/strategies/mitigations/capacities.h>
#include <skewbench/strategies/mitigations/keys.h>
#include <skewbench/strategies/mitigations/operation.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>

namespace skewbench::routing {

/// Events that the layers count. Whoever runs them clears it when the warm-up ends.
struct EventCounts {
  std::uint64_t off_owner = 0;
  std::uint64_t cold_misses = 0;
  std::uint64_t absorbed = 0;
  std::uint64_t invalidations = 0;
};

/// How well hot keys were found, against their true shares.
struct DetectionScore {
  std::optional<double> lag;
  std::optional<double> precision;
  std::optional<double> recall;
};

/// What the layers hold when a run ends.
struct Footprint {
  std::uint64_t extra_copies = 0;
  /// What a real router would need, values aside; not the memory of the simulation.
  std::uint64_t state_bytes = 0;
  std::uint64_t moved_keys = 0;
  DetectionScore detection;
};

/// What the layers of one pass over the requests share. All of it outlives them. A resize in the
/// middle of the pass changes `layout`, `capacities` and `keys` in place.
struct Pass {
  const Layout& layout;
  const Capacities& capacities;
  const KeyStates& keys;
  Nodes& nodes;
  EventCounts& events;
  MemoryBudget& memory;
  RandomStream random;  ///< For routing: a word for each position.
  std::uint32_t clients = 1;
  std::uint64_t measured_from = 0;  ///< The position at which the warm-up ends.
  std::uint64_t end = 0;            ///< The position after the last request.
  bool has_origin = false;          ///< The nodes are caches, so a read that fails finds a value.
};

/// A resize in the middle of a pass.
struct Handover {
  /// The new id of each node. One that has left gets an id past the new cluster's, under which it
  /// still takes operations.
  std::span<const NodeId> ids;
  const Cluster& cluster;  ///< The new one.

  /// Whether the node with this new id may be given work from now on.
  bool serves(NodeId id) const { return id < cluster.size() && cluster.serves(id); }
};

/// Counts the stale replies.
template <class AnyLayer>
std::uint64_t serve_each(AnyLayer& layer, std::span<const Request> requests) {
  std::uint64_t stale = 0;
  for (const Request& request : requests) stale += layer.serve(request).stale ? 1 : 0;
  return stale;
}

/// One mitigation's state during one pass. It turns requests into operations, on one thread.
class Layer {
 public:
  virtual ~Layer() = default;

  virtual Reply serve(const Request& request) = 0;
  /// Serves them in order while no queues run, and counts the stale replies. Only for speed.
  virtual std::uint64_t serve_all(std::span<const Request> requests) {
    return serve_each(*this, requests);
  }
  /// For a read whose key has no live copy, and so no owner. Only a front layer may have the value.
  virtual Reply read_unowned(const Request& /*request*/) { return kNoReply; }
  /// Hints that these keys come next. It changes no result.
  virtual void prefetch(std::span<const KeyId> /*keys*/) const {}
  /// Carries the state over to the new cluster, which the Pass now describes. Keys have not moved
  /// yet: when this returns, each is taken from its old owner and replaces whatever its new one
  /// has. A layer that keeps no node ids has nothing to do, but must say so.
  virtual void resize(const Handover& /*handover*/) {
    throw UsageError("--resize-at: the mitigation cannot follow a resize, as it has no resize()");
  }
  /// Adds this layer's part, after the last request.
  virtual void add_to(Footprint& /*footprint*/) const {}

  /// Where the keys are after the last request, if this layer gives them new owners.
  virtual std::optional<Layout> final_layout() const { return std::nullopt; }
};

/// What a layer is built from. `params` is valid only during the call that receives it.
struct LayerInputs {
  const Params& params;
  const Pass& pass;
  Layer* next = nullptr;  ///< Takes what a front layer passes on.
  bool is_first = true;   ///< No front layer has thinned its requests.
};

/// Compiles a layer's serve(), with all that it calls, into the loop over the requests.
template <class Concrete>
class InlinedLayer final : public Layer {
 public:
  explicit InlinedLayer(const LayerInputs& inputs) : layer_(inputs) {}

  [[gnu::flatten]] Reply serve(const Request& request) override { return layer_.serve(request); }
  [[gnu::flatten]] std::uint64_t serve_all(std::span<const Request> requests) override {
    return serve_each(layer_, requests);
  }
  Reply read_unowned(const Request& request) override { return layer_.read_unowned(request); }
  void prefetch(std::span<const KeyId> keys) const override { layer_.prefetch(keys); }
  void resize(const Handover& handover) override { layer_.resize(handover); }
  void add_to(Footprint& footprint) const override { layer_.add_to(footprint); }
  std::optional<Layout> final_layout() const override { return layer_.final_layout(); }

 private:
  Concrete layer_;
};

template <class Concrete>
std::unique_ptr<Layer> make_layer(const LayerInputs& inputs) {
  constexpr bool kHasOwnLoop =
      !std::is_same_v<decltype(&Concrete::serve_all), decltype(&Layer::serve_all)>;
  return std::make_unique<std::conditional_t<kHasOwnLoop, Concrete, InlinedLayer<Concrete>>>(
      inputs);
}

/// Serves a request with one op on `node`.
inline Reply serve_on(Nodes& nodes, NodeId node, const Request& request, std::uint32_t salt = 0) {
  const auto kind = request.is_write ? OperationKind::kWrite : OperationKind::kRead;
  return nodes.perform_one(kind, node, request.key, salt);
}

/// Copies a key, or merges one of its sub-keys into it, at `cost` background ops on each side.
inline void copy_key(Nodes& nodes, KeyId key, NodeId from, NodeId to, std::uint64_t cost,
                     std::uint32_t salt = 0) {
  nodes.perform(
      {.kind = OperationKind::kCopyOut, .node = from, .key = key, .salt = salt, .cost = cost});
  nodes.perform({.kind = OperationKind::kCopyIn, .node = to, .key = key, .cost = cost});
}

inline void drop_key(Nodes& nodes, KeyId key, NodeId node, std::uint32_t salt = 0) {
  nodes.perform({.kind = OperationKind::kDrop, .node = node, .key = key, .salt = salt, .cost = 0});
}

}  // namespace skewbench::routing
