#pragma once

#include <skewbench/core/large_vector.h>
#include <skewbench/strategies/mitigations/layer.h>
#include <skewbench/strategies/mitigations/mitigation.h>

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

namespace skewbench::routing {

/// The parameters of every mitigation that may send any key to any node.
std::vector<Param> stray_params();
/// `fill` or `free`. Throws UsageError for costs that `free` would not charge.
DataPath stray_state(const Params& params);

/// Gets the data to wherever a router sends a request, and keeps track of the copies that this
/// leaves on nodes other than the owner. They are never evicted.
class StrayCopies {
 public:
  explicit StrayCopies(const LayerInputs& inputs);

  /// Whether the router may choose the node. If not, the request must go to its owner.
  bool may_route(const Request& request) const { return !(fills_ && request.is_write); }

  Reply serve(const Request& request, NodeId node) {
    if (!may_route(request)) return write_and_invalidate(request);
    // Not short-circuited, so that one branch is left to mispredict.
    const bool is_away = node != request.owner;
    const bool lacks_copy = !holds(request.key, node);
    pass_.events.off_owner += is_away ? 1 : 0;
    if (!(is_away & lacks_copy)) return serve_on(pass_.nodes, node, request);
    return serve_from_new_copy(request, node);
  }

  void prefetch(std::span<const KeyId> keys) const {
    for (const KeyId key : keys) start_loading(&holders_[key]);
  }
  /// Keeps the copies on nodes that still serve.
  void resize(const Handover& handover);
  void add_to(Footprint& footprint) const;

 private:
  static constexpr NodeId kNodesInMask = 64;
  static constexpr std::uint32_t kNoLink = std::numeric_limits<std::uint32_t>::max();

  /// Most keys have one copy at most, which needs no list.
  struct Holders {
    std::uint64_t mask = 0;  // Those of the lowest ids.
    NodeId first = kNoNode;
    std::uint32_t others = kNoLink;  // The latest first.
  };
  struct Link {
    NodeId node = 0;
    std::uint32_t next = kNoLink;
  };

  bool holds(KeyId key, NodeId node) const {
    const Holders& holders = holders_[key];
    if (node < kNodesInMask) return ((holders.mask >> node) & 1) != 0;
    return holders.first == node ||
           (holders.others != kNoLink && unmasked_.contains(pair_of(node, key)));
  }

  void add_copy(KeyId key, NodeId node);
  /// Forgets the key's copies, and calls `visit` with the node of each.
  template <class Visit>
  void take_copies(KeyId key, Visit visit);
  Reply serve_from_new_copy(const Request& request, NodeId node);
  Reply write_and_invalidate(const Request& request);

  const Pass& pass_;
  bool fills_;
  std::uint64_t fill_cost_;
  std::uint64_t invalidate_cost_;
  LargeVector<Holders> holders_;
  std::vector<Link> links_;
  std::uint32_t unused_links_ = kNoLink;
  // The listed copies on other nodes, by node and key.
  absl::flat_hash_set<std::uint64_t> unmasked_;
  std::size_t most_unmasked_ = 0;
  std::uint64_t copies_ = 0;
};

}  // namespace skewbench::routing
