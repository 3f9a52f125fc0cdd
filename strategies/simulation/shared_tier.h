#pragma once

#include <skewbench/strategies/mitigations/mitigation.h>
#include <skewbench/strategies/simulation/exponential.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace skewbench::simulation {

/// The servers that run a front layer for all clients. Each request that reaches the layer is one
/// op: on the server that its key hashes to or, in a copied tier, on any, and a write on all.
class SharedTier final : public routing::Layer {
 public:
  struct TierServer {
    std::uint64_t ops = 0;
    double idle_at = 0;
  };

  /// Replies name the servers from `first_id` on. With `service`, they queue as nodes do.
  SharedTier(routing::Layer& layer, const routing::Pass& pass, Tier tier, NodeId first_id,
             const std::optional<RandomStream>& service, bool constant_service)
      : layer_(layer),
        pass_(pass),
        tier_(tier),
        mean_service_(1 / tier.speed),
        first_id_(first_id),
        service_(service),
        constant_service_(constant_service),
        servers_(tier.servers) {}

  routing::Reply serve(const routing::Request& request) override {
    routing::Reply reply = layer_.serve(request);
    charge(request, reply);
    return reply;
  }

  std::uint64_t serve_all(std::span<const routing::Request> requests) override {
    if (servers_.size() == 1) {
      servers_[0].ops += requests.size();
    } else {
      for (routing::Reply unused; const routing::Request& request : requests)
        charge(request, unused);
    }
    return layer_.serve_all(requests);
  }

  routing::Reply read_unowned(const routing::Request& request) override {
    routing::Reply reply = layer_.read_unowned(request);
    const bool is_answered = is_answer(reply);
    charge(request, reply);
    return is_answered ? reply : routing::kNoReply;
  }

  void resize(const routing::Handover& /*handover*/) override {}

  const std::vector<TierServer>& servers() const { return servers_; }

  /// The most work of any server, in the ops of a node.
  double most_work() const {
    return mean_service_ *
           static_cast<double>(std::ranges::max(servers_, {}, &TierServer::ops).ops);
  }

  void clear_counts() {
    for (TierServer& server : servers_) server.ops = 0;
  }

 private:
  NodeId server_for(const routing::Request& request) const {
    if (servers_.size() == 1) return 0;
    if (tier_.is_copied) return tier_.instance_for(request, pass_);
    // Mixed again, since a key's candidate nodes are drawn from its fingerprint too.
    return static_cast<NodeId>(reduce(mix(pass_.keys.fingerprint(request.key)), servers_.size()));
  }

  void charge(const routing::Request& request, routing::Reply& reply) {
    if (!tier_.writes_reach_all || !request.is_write)
      return add_op(server_for(request), request, 0, reply);
    for (NodeId number = 0; number < servers_.size(); ++number)
      add_op(number, request, number, reply);
  }

  /// Adds an op on a server to the reply. Each `op` of a request has a service time of its own.
  void add_op(NodeId number, const routing::Request& request, NodeId op, routing::Reply& reply) {
    TierServer& server = servers_[number];
    ++server.ops;
    if (!service_) return;
    // Positions fit 44 bits.
    const std::uint64_t word = service_->at((std::uint64_t{op} << 44) + request.position);
    server.idle_at = std::max(server.idle_at, request.time) +
                     mean_service_ * (constant_service_ ? 1 : exponential_(word));
    reply = routing::later_of(reply, {server.idle_at, first_id_ + number});
  }

  routing::Layer& layer_;
  const routing::Pass& pass_;
  Tier tier_;
  double mean_service_;
  NodeId first_id_;
  std::optional<RandomStream> service_;
  bool constant_service_;
  ExponentialTimes exponential_;
  std::vector<TierServer> servers_;
};

}  // namespace skewbench::simulation
