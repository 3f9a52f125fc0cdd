#pragma once

#include <skewbench/strategies/mitigations/lru_caches.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace skewbench::simulation {

/// Makes each node an LRU cache. A read that finds nothing is a miss, and stores the key.
class NodeCaches final : public routing::Nodes {
 public:
  NodeCaches(routing::Nodes& nodes, NodeId count, routing::LruCaches caches)
      : nodes_(nodes), caches_(std::move(caches)), misses_(count) {}

  routing::Reply perform(const routing::Operation& operation) override {
    if (operation.key != routing::kNoKey) apply(operation);
    return nodes_.perform(operation);
  }
  std::uint64_t in_flight(NodeId node) override { return nodes_.in_flight(node); }
  std::uint64_t total_in_flight() override { return nodes_.total_in_flight(); }

  /// From now on, a key that this node holds is a hit on whichever node is first asked for it.
  void bequeath(NodeId node) {
    is_bequeathed_.resize(misses_.size());
    is_bequeathed_[node] = true;
  }

  void prefetch(std::span<const routing::KeyId> keys) const { caches_.prefetch(keys); }
  const std::vector<std::uint64_t>& misses() const { return misses_; }
  void clear_counts() { std::ranges::fill(misses_, 0); }

 private:
  void apply(const routing::Operation& operation) {
    using enum routing::OperationKind;
    const auto entry = caches_.find(operation.node, operation.key);
    const bool is_held = entry != routing::LruCaches::kNoEntry;
    const bool is_passed_on =
        std::exchange(is_passing_, false) || (!is_held && inherit(operation.key));
    switch (operation.kind) {
      case kFill:
        is_passing_ = true;
        [[fallthrough]];
      case kRead:
        misses_[operation.node] += !is_held && !is_passed_on;
        break;
      case kWrite:
        break;
      case kCopyOut:
        is_passing_ = is_held;
        return;
      case kCopyIn:
        if (is_passed_on) break;
        return;
      case kInvalidate:
      case kDrop:
        if (is_held) caches_.erase(entry);
        return;
    }
    if (is_held) return caches_.touch(entry);
    caches_.put(operation.node, operation.key, {});
  }

  bool inherit(routing::KeyId key) {
    if (is_bequeathed_.empty()) return false;
    for (auto entry = caches_.first_holder(key); entry != routing::LruCaches::kNoEntry;
         entry = caches_.next_holder(entry)) {
      if (!is_bequeathed_[caches_.cache_of(entry)]) continue;
      caches_.erase(entry);
      return true;
    }
    return false;
  }

  routing::Nodes& nodes_;
  routing::LruCaches caches_;
  bool is_passing_ = false;  // The last operation read a value for the next one to store.
  std::vector<std::uint64_t> misses_;
  std::vector<bool> is_bequeathed_;
};

}  // namespace skewbench::simulation
