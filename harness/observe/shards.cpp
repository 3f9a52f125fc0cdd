#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/observe/shards.h>
#include <skewbench/strategies/systems/slots.h>

#include <algorithm>

namespace skewbench::observe {
namespace {

/// From `endpoint, port, id, [name, value, ...]`. The endpoint is empty for "the host that you
/// asked", and `?` where host names are preferred but this node has none.
Address address_in(const ServerReply& node, const Address& asked) {
  std::string host = node.items[0].text;
  if (host == "?" && node.items.size() > 3) {
    const std::vector<ServerReply>& more = node.items[3].items;
    for (std::size_t i = 0; i + 1 < more.size(); i += 2) {
      if (more[i].text == "ip") host = more[i + 1].text;
    }
  }
  return {host.empty() ? asked.host : host, static_cast<std::uint16_t>(node.items[1].integer)};
}

/// `first, last, master, replica...`
bool is_slot_range(const std::vector<ServerReply>& range) {
  return range.size() >= 3 && range[0].integer >= 0 && range[1].integer < kSlotCount &&
         std::all_of(
             range.begin() + 2, range.end(),
             [](const ServerReply& node) { return node.items.size() >= 3; });
}

/// `id host:port@bus flags master ping pong epoch link slots...`
using NodeLine = std::vector<std::string>;
constexpr std::size_t kWordsBeforeSlots = 8;

std::vector<NodeLine> node_lines_of(Connection& server) {
  const std::string text = server.call({"CLUSTER", "NODES"}).text;
  std::vector<NodeLine> lines;
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() >= kWordsBeforeSlots) lines.emplace_back(words.begin(), words.end());
  }
  return lines;
}

/// For some seconds a new replica is listed as a master without slots, which would count as idle
/// and be given slots by a plan. It knows better itself.
void take_own_role(NodeLine& line, const ServerAccess& access) {
  try {
    Connection node(parse_address(line[1].substr(0, line[1].find('@'))), access);
    for (const NodeLine& own : node_lines_of(node)) {
      if (own[0] != line[0] || own[2] != "myself,slave") continue;
      line[2] = "slave";
      line[3] = own[3];
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // It serves nothing, so the cluster's word will do.
  }
}

}  // namespace

Shards read_shards(Connection& server) {
  const std::string name = server.address().text();
  if (server.info("cluster").number("cluster_enabled") != 1) {
    throw UsageError(
        "{} is not in a cluster; for a single server, give a log of its MONITOR to --trace", name);
  }
  Shards shards;
  std::size_t owned = 0;
  for (const ServerReply& reply : server.call({"CLUSTER", "SLOTS"}).items) {
    const std::vector<ServerReply>& range = reply.items;
    if (!is_slot_range(range)) throw RunError("{} gave no list of slots for CLUSTER SLOTS", name);
    Shard& shard = shards[range[2].items[2].text];
    shard.master = address_in(range[2], server.address());
    shard.replicas.clear();
    for (const ServerReply& replica : std::span(range).subspan(3)) {
      shard.replicas.push_back(address_in(replica, server.address()));
    }
    for (auto slot = range[0].integer; slot <= range[1].integer; ++slot, ++owned) {
      shard.slots.push_back(static_cast<std::uint16_t>(slot));
    }
  }
  if (owned < kSlotCount) {
    throw RunError("{} knows no master for {} slots; `redis-cli --cluster check` can say why", name,
                   with_commas(kSlotCount - owned));
  }
  for (auto& [id, shard] : shards) std::ranges::sort(shard.slots);
  return shards;
}

void require_same_owners(const Shards& before, const Shards& after) {
  for (const auto& [id, shard] : before) {
    if (after.contains(id) && after.at(id).slots == shard.slots) continue;
    throw RunError(
        "the slots of {} changed during the observation, by a failover or a move; observe again",
        shard.master.text());
  }
}

std::string read_node_list(Connection& server, const ServerAccess& access) {
  std::string list;
  for (NodeLine& line : node_lines_of(server)) {
    // A node that has met no other does not know its own host.
    if (line[1].starts_with(':') && line[2].starts_with("myself")) {
      line[1].insert(0, server.address().host);
    }
    if (line[2] == "master" && line.size() == kWordsBeforeSlots) take_own_role(line, access);
    list += joined(line, " ") + '\n';
  }
  return list;
}

}  // namespace skewbench::observe
