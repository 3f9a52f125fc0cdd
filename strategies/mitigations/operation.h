#pragma once

#include <skewbench/model/cluster.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace skewbench::routing {

/// A key's number in one run, from 0.
using KeyId = std::uint32_t;
inline constexpr KeyId kNoKey = std::numeric_limits<KeyId>::max();

struct Request {
  std::uint64_t position = 0;  ///< 0 is the first of the warm-up.
  double time = 0;             ///< Of arrival, in mean service times; 0 without a Clock.
  KeyId key = 0;
  std::uint32_t client = 0;
  NodeId owner = 0;
  bool is_write = false;
};

enum class OperationKind : std::uint8_t {
  kRead,
  kFill,  ///< A read on the owner, for the node that gets the next kRead and keeps a copy.
  kWrite,
  kInvalidate,  ///< Deletes a copy, for a write.
  // The rest happen in the background: they occupy a node, but no request waits for them.
  kCopyOut,  ///< Reads a value that the next kCopyIn stores.
  kCopyIn,
  kDrop,  ///< Deletes a copy that is no longer wanted. It costs nothing.
};
inline constexpr std::size_t kOperationKinds = 7;

inline bool stores_value(OperationKind kind) {
  return kind == OperationKind::kWrite || kind == OperationKind::kCopyIn;
}

/// Work for one node.
struct Operation {
  OperationKind kind = OperationKind::kRead;
  NodeId node = 0;
  KeyId key = 0;           ///< kNoKey moves partition `salt` of Layer::final_layout().
  std::uint32_t salt = 0;  ///< The sub-key; 0 is the key itself.
  std::uint64_t cost = 1;  ///< The ops that it counts as.
};

/// How a request or an operation ended.
struct Reply {
  double finish = 0;      ///< Means nothing unless queues run.
  NodeId node = kNoNode;  ///< The one that finished last, if any was waited for.
  bool stale = false;     ///< The value is older than the last write.
};

/// For a request that nothing could answer.
inline constexpr Reply kNoReply{.finish = -1};
inline bool is_answer(const Reply& reply) { return reply.finish >= 0; }

inline Reply later_of(const Reply& a, const Reply& b) {
  // Masked, since a branch on random times is often mispredicted.
  const NodeId is_b = -static_cast<NodeId>(b.finish > a.finish);
  return {std::max(a.finish, b.finish), (b.node & is_b) | (a.node & ~is_b), a.stale || b.stale};
}

/// How much of time a mitigation must see. Each level includes those before it.
enum class Clock : std::uint8_t {
  kNone,
  kArrivals,       ///< Request::time.
  kFinishes,       ///< Reply::finish, so queues run.
  kInFlight,       ///< Nodes::in_flight().
  kTotalInFlight,  ///< Nodes::total_in_flight().
};

/// The nodes, as mitigations see them. Operations start when the current request arrives.
class Nodes {
 public:
  virtual ~Nodes() = default;

  virtual Reply perform(const Operation& operation) = 0;
  /// The ops that have started and not finished.
  virtual std::uint64_t in_flight(NodeId /*node*/) { return 0; }
  virtual std::uint64_t total_in_flight() { return 0; }
  /// Whether in_flight() is below `ops`, which is at least 1. That may be quicker to tell.
  virtual bool has_fewer_in_flight(NodeId node, std::uint64_t ops) { return in_flight(node) < ops; }

  /// perform() for one op, which spares the call where that would only count.
  Reply perform_one(OperationKind kind, NodeId node, KeyId key, std::uint32_t salt) {
    if (ops_by_node_ == nullptr) return perform({kind, node, key, salt});
    ++ops_by_node_[node];
    ++ops_by_kind_[static_cast<std::size_t>(kind)];
    return {.node = node};
  }

 protected:
  /// Says that perform() does no more than add to these, or with nulls that it does.
  void only_counts_in(std::uint64_t* by_node, std::uint64_t* by_kind) {
    ops_by_node_ = by_node;
    ops_by_kind_ = by_kind;
  }
  /// Says that perform() only passes each operation on to `next`.
  void only_passes_to(const Nodes& next) { only_counts_in(next.ops_by_node_, next.ops_by_kind_); }

 private:
  std::uint64_t* ops_by_node_ = nullptr;
  std::uint64_t* ops_by_kind_ = nullptr;
};

}  // namespace skewbench::routing
