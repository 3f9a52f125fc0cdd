#include <skewbench/core/numbers.h>
#include <skewbench/harness/live/job.h>
#include <skewbench/strategies/systems/slots.h>

#include <algorithm>
#include <set>

namespace skewbench::live {
namespace {

void refuse_sentinel(Connection& server) {
  const ServerInfo about = server.info("server");
  if (about.text("redis_mode") == "sentinel" || about.text("server_mode") == "sentinel") {
    throw UsageError("{} is a sentinel, which holds no keys; give its master's address",
                     server.address().text());
  }
}

Survey survey_cluster(Connection& first, std::span<Connection> others) {
  if (ServerInfo(first.call({"CLUSTER", "INFO"}).text).text("cluster_state") != "ok") {
    throw RunError("the cluster of {} is down; `redis-cli --cluster check` can say why",
                   first.address().text());
  }
  const std::string listing = first.call({"CLUSTER", "NODES"}).text;
  for (Connection& other : others) {
    if (listing.find(other.call({"CLUSTER", "MYID"}).text) == std::string::npos) {
      throw UsageError("{} and {} are in different clusters; give one", first.address().text(),
                       other.address().text());
    }
  }
  Survey survey{.is_cluster = true, .nodes = read_masters(first).nodes()};
  std::ranges::sort(survey.nodes, {}, [](const Node& node) {
    return std::pair(node.partitions.empty() ? UINT32_MAX : node.partitions[0].first, node.name);
  });
  return survey;
}

/// Every node must be a master, and no server may be there twice.
void check_masters(Survey& survey, const ServerAccess& access) {
  std::map<std::string, std::string> name_by_run_id;
  for (const Node& node : survey.nodes) {
    Connection server(parse_address(node.name), access);
    const ServerInfo replication = server.info("replication");
    if (replication.text("role") == "slave") {
      throw UsageError("{} is a replica; give its master, {}:{}", node.name,
                       replication.text("master_host"), replication.text("master_port"));
    }
    if (replication.number("connected_slaves") > 0) {
      survey.notes.push_back(fmt::format(
          "{} has replicas, which got the run's writes too and are not measured", node.name));
    }
    const std::string run_id = server.info("server").text("run_id");
    const auto [first, is_new] =
        name_by_run_id.emplace(run_id.empty() ? node.name : run_id, node.name);
    if (!is_new) {
      throw UsageError(
          "{} and {} are the same server; give it once, with --nodes N if it stands for N shards",
          first->second, node.name);
    }
  }
}

/// Real servers are added, removed and rebalanced, and the keys on them are not copied.
void check_steps(const std::vector<Step>& steps, bool is_cluster) {
  for (const Step& step : steps) {
    const auto* const replace = step.as<change::Replace>();
    if (is_cluster &&
        (step.as<StrategyChoice>() || (replace && dumped_partitions(*replace->next) > 0))) {
      throw UsageError("--resize {}: a real cluster changes only by --cluster rebalance",
                       step.text);
    }
    if (step.as<change::Fail>() || step.as<WorstFailure>() || step.as<change::Rename>() ||
        step.as<Repartition>() || step.as<PlannedMoves>()) {
      throw UsageError("--resize {}: only the main job models that step", step.text);
    }
  }
}

/// Its operations must be commands on single keys.
void check_mitigation(const MitigationStack& stack) {
  const MitigationTraits traits = stack.traits();
  const bool only_copies =
      traits.state == DataPath::kWriteAll || traits.state == DataPath::kReadAll;
  if (traits.copies > 0 || !(traits.state == DataPath::kNone || only_copies)) {
    throw UsageError(
        "--mitigation {} can only be simulated; live runs replicate, salt, cache and coalesce",
        stack.short_spec());
  }
}

void check_nodes(const Course& course, FleetKind kind, bool is_borrowed) {
  constexpr std::size_t kMaxLabShards = 4096;
  const bool is_lab = kind == FleetKind::kLab;
  const std::size_t limit = is_lab ? kMaxLabShards : kMaxServers;
  std::set<std::string_view> names;
  for (const Stage& stage : course.stages) {
    if (members_up(*stage.cluster) < stage.cluster->member_count())
      throw UsageError("the cluster file has a node that is down; live needs them all");
    for (const Node& node : stage.cluster->nodes()) names.insert(node.name);
    if (names.size() > limit && (is_lab || !is_borrowed)) {
      throw UsageError("live is limited to {} {}, over all steps; use fewer nodes",
                       with_commas(limit), is_lab ? "shards" : "servers");
    }
  }
}

FleetKind kind_for(const Stage& start, std::size_t servers, const std::optional<Survey>& survey) {
  const NodeId nodes = start.cluster->size();
  const bool by_slots = is_redis_cluster(*start.strategy.info);
  if (servers != 1 && nodes != servers) {
    throw UsageError(
        "there are {} nodes for {} servers; give a server for each node, or one for all", nodes,
        servers);
  }
  if (survey && survey->is_cluster && !by_slots) {
    throw UsageError("--strategy {}: the server is in a cluster, which routes by slots",
                     start.strategy.short_spec());
  }
  if (nodes > servers) return FleetKind::kLab;
  return (survey ? survey->is_cluster : by_slots) ? FleetKind::kCluster : FleetKind::kShards;
}

/// A node that is named as a server is that server. The others take the rest in order.
void assign_servers(const Cluster& cluster, const Survey& survey, Fleet& fleet) {
  std::set<std::string_view> servers;
  std::vector<std::string_view> unnamed;
  for (const Node& server : survey.nodes) {
    servers.insert(server.name);
    const bool is_named = std::ranges::count(cluster.nodes(), server.name, &Node::name) > 0;
    if (!is_named || survey.nodes.size() == 1) unnamed.push_back(server.name);
  }
  for (std::size_t next = 0; const Node& node : cluster.nodes()) {
    fleet.add(node.name,
              parse_address(servers.contains(node.name) ? std::string_view(node.name)
                                                        : unnamed[next++ % unnamed.size()]));
  }
}

}  // namespace

Survey survey_servers(const std::vector<Address>& addresses, const ServerAccess& access) {
  Survey survey;
  std::vector<Connection> cluster_nodes;
  for (const Address& address : addresses) {
    Connection server(address, access);
    refuse_sentinel(server);
    if (server.info("cluster").number("cluster_enabled") == 1) {
      cluster_nodes.push_back(std::move(server));
    } else {
      survey.nodes.push_back({.name = address.text()});
    }
  }
  if (!cluster_nodes.empty()) {
    if (!survey.nodes.empty()) {
      throw UsageError("{} is in a cluster and {} is not; give one cluster, or only shards",
                       cluster_nodes[0].address().text(), survey.nodes[0].name);
    }
    survey = survey_cluster(cluster_nodes[0], std::span(cluster_nodes).subspan(1));
  }
  check_masters(survey, access);
  return survey;
}

LiveJob make_live_job(Study study, const LiveTarget& target, const Catalogs& catalogs,
                      std::uint64_t memory) {
  const auto& [spawned, survey, access] = target;
  if (study.nodes.empty() && !study.cluster) {
    if (survey) {
      study.cluster = {Cluster(survey->nodes),
                       std::string(survey->is_cluster ? slots_strategy().name : "")};
    } else {
      study.nodes = {spawned};
    }
  }
  study.copies = {1};
  study.units = {};
  check_steps(study.steps, /*is_cluster=*/false);
  for (const auto& mitigation : study.mitigations) check_mitigation(mitigation.choice);
  const Sweep sweep = expand(study, catalogs, memory);
  const Scenario& scenario = sweep.scenarios[0];
  const FleetKind kind =
      kind_for(scenario.course->stages[0], survey ? survey->nodes.size() : spawned, survey);
  check_steps(study.steps, kind == FleetKind::kCluster);
  check_nodes(*scenario.course, kind, survey.has_value());

  LiveJob job{scenario, {kind, survey.has_value(), access}, sweep.notes};
  if (scenario.mitigation->traits().clock != routing::Clock::kNone)
    job.notes.emplace_back(
        "the mitigation goes by the simulation's clock (--rho), not by the servers'");
  if (!survey) return job;
  job.notes.insert(job.notes.end(), survey->notes.begin(), survey->notes.end());
  assign_servers(scenario.course->cluster(), *survey, job.fleet);
  return job;
}

}  // namespace skewbench::live
