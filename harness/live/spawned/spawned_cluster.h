#pragma once

#include <skewbench/harness/live/fleet.h>
#include <skewbench/harness/live/spawned/spawned_servers.h>
#include <skewbench/strategies/layout.h>

#include <string>
#include <vector>

namespace skewbench::live {

/// Makes a real cluster of spawned servers and reshapes it, with valkey-cli or redis-cli.
class SpawnedCluster {
 public:
  /// Finds the tool. `fleet` holds `servers`, and both must outlive this.
  SpawnedCluster(Fleet& fleet, const SpawnedServers& servers);

  /// The value of `slots:cli=` that describes the tool.
  std::string rebalance_rule();

  /// With `--cluster create`, if that can give such a cluster; otherwise with the layout's slots.
  void form(const Layout& layout);

  /// Runs `--cluster rebalance` towards `next`. Returns that in the order that the tool took, which
  /// follows random ids, with the nodes that are leaving at weight 0.
  Cluster resize(const Cluster& next);

 private:
  void admit(const Cluster& next);
  std::string run_tool(ServerCommand arguments);
  void dismiss_drained();
  void introduce(const std::vector<SiteId>& newcomers);
  void await_agreement(const std::vector<SiteId>& newcomers);
  bool members_agree() const;
  Cluster masters() const;
  std::string id_of(SiteId site) const;

  Fleet& fleet_;
  const SpawnedServers& servers_;
  std::string tool_;
  std::vector<SiteId> members_;  // The tool is pointed at the first.
};

}  // namespace skewbench::live
