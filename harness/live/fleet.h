#pragma once

#include <skewbench/harness/client/connection.h>
#include <skewbench/model/cluster.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace skewbench::live {

/// A node's number for a whole run, in the order that nodes first appear. Except in the lab, it is
/// also the number of its server.
using SiteId = std::uint32_t;

enum class FleetKind {
  kShards,   ///< A server for each node; we route.
  kLab,      ///< One server for all nodes, told apart by a prefix of the keys.
  kCluster,  ///< A real cluster, which routes by slot.
};

/// How hard each server is driven. The two mean what `-P` and `-c` mean to redis-benchmark.
struct Concurrency {
  std::size_t pipeline = 16;
  std::size_t connections = 4;
};

/// The servers of a run, and the nodes that they stand for.
class Fleet {
 public:
  /// Servers are `borrowed` if someone else started them, and may hold data that matters.
  Fleet(FleetKind kind, bool borrowed, ServerAccess access);

  FleetKind kind() const { return kind_; }
  bool is_borrowed() const { return borrowed_; }
  const ServerAccess& access() const { return access_; }
  const std::vector<Address>& servers() const { return servers_; }
  /// By SiteId.
  const std::vector<std::string>& nodes() const { return nodes_; }

  SiteId add(const std::string& node, const Address& address);
  bool has(const std::string& node) const { return by_name_.contains(node); }
  SiteId site_of(const std::string& node) const { return by_name_.at(node); }
  /// By NodeId.
  std::vector<SiteId> sites_of(const Cluster& cluster) const;
  /// A master that a cluster names, known by its id: a redirect may give a host name where the
  /// list of nodes gave a number. One that is new to us joins, named by its address.
  SiteId site_at(const Address& address);

  std::size_t server_of(SiteId site) const { return kind_ == FleetKind::kLab ? 0 : site; }
  const Address& address_of(SiteId site) const { return servers_[server_of(site)]; }
  Connection connect(std::size_t server) const { return {servers_[server], access_}; }
  /// How often each server has run these commands.
  std::vector<std::uint64_t> calls(std::initializer_list<std::string_view> commands) const;

 private:
  FleetKind kind_;
  bool borrowed_;
  ServerAccess access_;
  std::vector<Address> servers_;
  std::vector<std::string> nodes_;
  std::map<std::string, SiteId> by_name_;
  std::map<std::string, SiteId> by_alias_;
  std::vector<std::string> ids_;  // By site; only asked for when an address is unknown.
};

/// The masters as this node lists them, itself first, with their slots and named by address.
Cluster read_masters(Connection& node);

}  // namespace skewbench::live
