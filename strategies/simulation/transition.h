#pragma once

#include <skewbench/strategies/mitigations/layer.h>

#include <cstdint>
#include <span>
#include <vector>

namespace skewbench::simulation {

/// Takes the nodes of a pass through a resize, and copies a store's keys to their new nodes.
///
/// Below it, nodes are *sites*, which last for the whole pass: a node of the first cluster has its
/// id there, and a new node has that cluster's size plus its id in the second. Above it, layers use
/// the ids of the cluster that is current.
class Transition final : public routing::Nodes {
 public:
  /// Keeps references to both.
  Transition(const Cluster& before, const Cluster& after);

  NodeId site_count() const { return before_.size() + after_.size(); }
  /// Puts counts by site in the order of the ids that Handover::ids gives.
  std::vector<std::uint64_t> by_later_id(std::span<const std::uint64_t> by_site) const;
  /// Each site's mean service time before the step or after it, given those of the first cluster.
  std::vector<double> service_times(const routing::Capacities& first, bool is_after) const;
  /// What each site's work is measured against, in a stretch of which `later` came after the step.
  std::vector<double> fair_shares(double later) const;

  void stand_on(routing::Nodes& sites);
  routing::Handover take_step();

  struct Copying {
    const Layout& from;
    const Layout& to;
    const routing::KeyStates& keys;
    std::optional<std::uint64_t> copies;  ///< All that move, if they were counted.
    double load = 0;                      ///< What it adds to the load of the node with most to do.
  };
  /// Until a key is handed over, its old nodes go on serving it.
  void start_copying(const Copying& copying, MemoryBudget& memory);
  bool is_copying() const { return copied_ < copies_; }
  /// Does the copying that is due in the time of one request.
  void copy_some() {
    const double due = static_cast<double>(++requests_) * copies_per_request_;
    if (static_cast<double>(copied_ + 1) <= due) copy_up_to(due);
  }
  void prefetch(std::span<const routing::KeyId> keys) const;

  /// By site.
  const std::vector<std::uint64_t>& migration_ops() const { return migration_ops_; }
  double copied_share() const { return is_copying() ? static_cast<double>(copied_) / copies_ : 1; }
  /// The requests during which it has copied.
  std::uint64_t copying_requests() const { return requests_; }

  routing::Reply perform(const routing::Operation& operation) override;
  std::uint64_t in_flight(NodeId node) override {
    return routes_[node] == kNoNode ? 0 : below_->in_flight(routes_[node]);
  }
  std::uint64_t total_in_flight() override { return below_->total_in_flight(); }

 private:
  struct KeyMove {
    NodeId from = kNoNode;  // Sites.
    NodeId to = kNoNode;
  };

  void list_moves(const Copying& copying, std::span<const std::string_view> keys);
  void list_all_moves(const Copying& copying, MemoryBudget& memory);
  void copy_up_to(double due);
  NodeId holder_of(routing::KeyId key, NodeId site) const;

  const Cluster& before_;
  const Cluster& after_;
  std::vector<NodeId> later_ids_;
  std::vector<NodeId> sites_;
  std::vector<NodeId> routes_;  // The site of each current id; kNoNode for a node that is down.
  routing::Nodes* below_ = nullptr;

  const routing::KeyStates* keys_ = nullptr;
  std::size_t width_ = 1;
  std::size_t listed_keys_ = 0;      // Those with ids, and then a sample of the stored ones.
  std::vector<KeyMove> moves_;       // `width_` places for each.
  std::vector<std::size_t> listed_;  // The places that are in use.
  std::uint64_t copies_ = 0;
  std::uint64_t copied_ = 0;
  double copies_per_request_ = 0;
  std::uint64_t requests_ = 0;
  double handed_over_ = 0;  // The keys whose fingerprints are below this.
  std::vector<std::uint64_t> migration_ops_;
};

}  // namespace skewbench::simulation
