#pragma once

#include <skewbench/harness/client/connection.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace skewbench::observe {

/// A master that has slots, with the replicas that the cluster holds to be healthy.
struct Shard {
  Address master;
  std::vector<Address> replicas;
  std::vector<std::uint16_t> slots;  ///< Ascending.
};

/// By the master's id.
using Shards = std::map<std::string, Shard>;

/// Asks CLUSTER SLOTS, which gives each node at the address that clients are meant to use. Throws
/// unless the server is in a cluster in which every slot has a master.
Shards read_shards(Connection& server);

/// Throws RunError if a slot has another master in `after`.
void require_same_owners(const Shards& before, const Shards& after);

/// The text of CLUSTER NODES.
std::string read_node_list(Connection& server, const ServerAccess& access);

}  // namespace skewbench::observe
