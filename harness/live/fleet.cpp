#include <skewbench/harness/live/fleet.h>
#include <skewbench/strategies/cluster_file.h>

#include <algorithm>

namespace skewbench::live {

Fleet::Fleet(FleetKind kind, bool borrowed, ServerAccess access)
    : kind_(kind), borrowed_(borrowed), access_(std::move(access)) {}

SiteId Fleet::add(const std::string& node, const Address& address) {
  if (kind_ != FleetKind::kLab || servers_.empty()) servers_.push_back(address);
  nodes_.push_back(node);
  return by_name_[node] = static_cast<SiteId>(nodes_.size() - 1);
}

std::vector<SiteId> Fleet::sites_of(const Cluster& cluster) const {
  std::vector<SiteId> ids;
  ids.reserve(cluster.size());
  for (const Node& node : cluster.nodes()) ids.push_back(site_of(node.name));
  return ids;
}

SiteId Fleet::site_at(const Address& address) {
  for (SiteId site = 0; site < nodes_.size(); ++site) {
    if (address_of(site) == address) return site;
  }
  if (const auto alias = by_alias_.find(address.text()); alias != by_alias_.end()) {
    return alias->second;
  }
  const auto id_at = [&](const Address& server) {
    return Connection(server, access_).call({"CLUSTER", "MYID"}).text;
  };
  while (ids_.size() < nodes_.size()) ids_.push_back(id_at(address_of(ids_.size())));
  if (const auto known = std::ranges::find(ids_, id_at(address)); known != ids_.end()) {
    return by_alias_[address.text()] = static_cast<SiteId>(known - ids_.begin());
  }
  if (!borrowed_) throw RunError("{} has joined the cluster from outside", address.text());
  return add(address.text(), address);
}

std::vector<std::uint64_t> Fleet::calls(std::initializer_list<std::string_view> commands) const {
  std::vector<std::uint64_t> by_server(servers_.size());
  for (std::size_t server = 0; server < servers_.size(); ++server)
    by_server[server] = connect(server).info("commandstats").calls(commands);
  return by_server;
}

Cluster read_masters(Connection& node) {
  const std::string listing = node.call({"CLUSTER", "NODES"}).text;
  try {
    const Cluster dump = parse_cluster(listing, "redis").cluster;
    std::vector<Node> masters(dump.members().begin(), dump.members().end());
    for (Node& master : masters) {
      master.name = parse_address(master.name, node.address().host).text();
      master.health = Health::kUp;  // Connecting to it will tell.
    }
    return Cluster(std::move(masters));
  } catch (const Error& error) {
    throw RunError("CLUSTER NODES on {}: {}", node.address().text(), error.message());
  }
}

}  // namespace skewbench::live
