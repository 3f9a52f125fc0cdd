#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/client/waiting.h>
#include <skewbench/harness/live/spawned/spawned_cluster.h>
#include <skewbench/strategies/systems/slots.h>

#include <algorithm>

namespace skewbench::live {
namespace {

/// That of the server's own family, if it is there.
std::string find_cluster_tool(const std::string& server) {
  std::array names{"valkey-cli", "redis-cli"};
  if (server.ends_with("redis-server")) std::ranges::reverse(names);
  for (const char* name : names) {
    if (const auto path = find_program(name)) return *path;
  }
  throw RunError("a real cluster needs valkey-cli or redis-cli in PATH; install one of them");
}

/// It wants three masters and deals equal shares; and it sees one host, whatever the names say.
bool tool_can_create(const Cluster& cluster) {
  constexpr NodeId kFewestToCreate = 3;
  return cluster.size() >= kFewestToCreate &&
         std::ranges::all_of(cluster.nodes(), [&](const Node& node) {
           return node.weight == cluster[0].weight && node.partitions.empty() &&
                  node.name.find(':') == std::string::npos;
         });
}

ServerCommand add_slots_command(const std::vector<PartitionRange>& ranges) {
  ServerCommand command{"CLUSTER", "ADDSLOTS"};
  for (const PartitionRange range : ranges) {
    for (unsigned slot = range.first; slot <= range.last; ++slot) {
      command.push_back(std::to_string(slot));
    }
  }
  return command;
}

}  // namespace

SpawnedCluster::SpawnedCluster(Fleet& fleet, const SpawnedServers& servers)
    : fleet_(fleet), servers_(servers), tool_(find_cluster_tool(servers.program())) {}

std::string SpawnedCluster::rebalance_rule() {
  const std::string version = run_tool({"--version"});  // Such as `valkey-cli 9.1.0`.
  const auto words = split(version, ' ');
  const bool is_valkey = words.size() > 1 && words[0] == "valkey-cli";
  return is_valkey && try_count(split(words[1], '.')[0]) >= 9U ? "valkey9" : "redis";
}

void SpawnedCluster::form(const Layout& layout) {
  const std::vector<SiteId> sites = fleet_.sites_of(layout.cluster());
  if (tool_can_create(layout.cluster())) {
    members_ = sites;
    ServerCommand arguments{"--cluster", "create"};
    for (const SiteId site : members_) arguments.push_back(fleet_.address_of(site).text());
    arguments.emplace_back("--cluster-yes");
    run_tool(std::move(arguments));
    await_agreement({});
    return;
  }
  const auto ranges = ranges_by_node(layout.assignment(), layout.cluster().size());
  for (NodeId node = 0; node < sites.size(); ++node) {
    if (ranges[node].empty()) continue;
    members_.push_back(sites[node]);
    Connection server = fleet_.connect(sites[node]);
    server.call({"CLUSTER", "SET-CONFIG-EPOCH", std::to_string(members_.size())});
    server.call(add_slots_command(ranges[node]));
  }
  await_agreement(members_);
}

void SpawnedCluster::admit(const Cluster& next) {
  std::vector<SiteId> newcomers;
  for (const Node& node : next.nodes()) {
    const SiteId site = fleet_.site_of(node.name);
    if (node.weight > 0 && std::ranges::count(members_, site) == 0) newcomers.push_back(site);
  }
  members_.insert(members_.end(), newcomers.begin(), newcomers.end());

  // A node that has been alone refuses keys for as long as this timeout, up to 5 s.
  const auto set_node_timeout = [&](const std::string& milliseconds) {
    for (const SiteId site : newcomers) {
      fleet_.connect(site).call({"CONFIG", "SET", "cluster-node-timeout", milliseconds});
    }
  };
  set_node_timeout("500");
  await_agreement(newcomers);
  set_node_timeout("15000");
  await_agreement({});
}

Cluster SpawnedCluster::resize(const Cluster& next) {
  dismiss_drained();
  admit(next);
  ServerCommand arguments{"--cluster", "rebalance", fleet_.address_of(members_[0]).text()};
  arguments.insert(arguments.end(), {"--cluster-use-empty-masters", "--cluster-pipeline", "100",
                                     "--cluster-weight"});
  std::vector<Node> in_order;
  for (const Cluster listed = masters(); const Node& master : listed.nodes()) {
    const SiteId site = fleet_.site_at(parse_address(master.name));
    const NodeId node = next.find(fleet_.nodes()[site]);
    in_order.push_back(
        {.name = fleet_.nodes()[site], .weight = node == kNoNode ? 0 : next[node].weight});
    arguments.push_back(fmt::format("{}={}", id_of(site), in_order.back().weight));
  }
  for (const Node& node : next.nodes()) {
    if (std::ranges::count(members_, fleet_.site_of(node.name)) == 0)
      in_order.push_back({.name = node.name, .weight = 0});
  }
  run_tool(std::move(arguments));
  await_agreement({});
  return Cluster(std::move(in_order));
}

std::string SpawnedCluster::run_tool(ServerCommand arguments) {
  constexpr Seconds kBetweenPings{0.5};
  arguments.insert(arguments.begin(), tool_);
  Process tool(arguments, servers_.folder());
  // The tool would wait for ever for a server that hangs.
  const auto ping_members = [&] {
    for (const SiteId site : members_) fleet_.connect(site);
  };
  for (auto next_ping = time_after(kBetweenPings); !tool.has_ended(); nap()) {
    if (SteadyClock::now() < next_ping) continue;
    ping_members();
    next_ping = time_after(kBetweenPings);
  }
  if (tool.has_succeeded()) return tool.output();
  ping_members();
  arguments.resize(std::min<std::size_t>(arguments.size(), 3));
  throw RunError("{} failed: {}", joined(arguments, " "), tool.last_words());
}

/// The tool would hand an empty master of weight 0 some of the slots that rounding leaves over.
void SpawnedCluster::dismiss_drained() {
  for (const Cluster listed = masters(); const Node& master : listed.nodes()) {
    if (!master.partitions.empty()) continue;
    const SiteId drained = fleet_.site_at(parse_address(master.name));
    const std::string id = id_of(drained);
    std::erase(members_, drained);
    // Valkey passes the news on, so a member may have forgotten it already.
    for (const SiteId site : members_) {
      fleet_.connect(site).try_call({"CLUSTER", "FORGET", id});
    }
    fleet_.connect(drained).call({"CLUSTER", "RESET", "HARD"});
  }
}

/// Everyone meets each newcomer directly, because gossip would take seconds.
void SpawnedCluster::introduce(const std::vector<SiteId>& newcomers) {
  for (const SiteId site : members_) {
    Connection member = fleet_.connect(site);
    for (const SiteId newcomer : newcomers) {
      const Address& address = fleet_.address_of(newcomer);
      if (newcomer == site) continue;
      member.call({"CLUSTER", "MEET", address.host, std::to_string(address.port)});
    }
  }
}

void SpawnedCluster::await_agreement(const std::vector<SiteId>& newcomers) {
  constexpr Seconds kLongestGossip{60};
  constexpr Seconds kBetweenIntroductions{3};  // A handshake can time out on a busy machine.
  const auto deadline = time_after(kLongestGossip);
  for (auto next_introduction = SteadyClock::now(); !members_agree(); nap(Seconds(0.05))) {
    if (SteadyClock::now() > deadline) {
      throw RunError("the cluster's nodes did not agree on its slots within {:g} s",
                     kLongestGossip.count());
    }
    if (SteadyClock::now() < next_introduction) continue;
    introduce(newcomers);
    next_introduction = time_after(kBetweenIntroductions);
  }
}

bool SpawnedCluster::members_agree() const {
  std::vector<Node> first_view;
  for (const SiteId site : members_) {
    Connection member = fleet_.connect(site);
    const ServerInfo state(member.call({"CLUSTER", "INFO"}).text);
    if (state.text("cluster_state") != "ok" || state.number("cluster_slots_ok") != kSlotCount ||
        state.number("cluster_known_nodes") != members_.size()) {
      return false;
    }
    std::vector<Node> view = read_masters(member).nodes();
    std::ranges::sort(view, {}, &Node::name);
    if (first_view.empty()) first_view = view;
    if (view.size() != members_.size() || view != first_view) return false;
  }
  return true;
}

Cluster SpawnedCluster::masters() const {
  Connection first = fleet_.connect(members_[0]);
  return read_masters(first);
}

std::string SpawnedCluster::id_of(SiteId site) const {
  return fleet_.connect(site).call({"CLUSTER", "MYID"}).text;
}

}  // namespace skewbench::live
