#pragma once

#include <skewbench/model/cluster.h>

#include <string>
#include <vector>

namespace skewbench {

/// Keys, and the node that each was seen on. The two lists have one length, which is not zero.
struct Observations {
  std::vector<std::string> keys;
  std::vector<NodeId> nodes;
};

/// Reads a CSV with the columns `key` and `node` (or a system's word, such as `shard`).
/// Nodes are given by name or else all by their place in the list, from 0. Throws RunError for a
/// file that cannot be read, and UsageError for a node that is not in the cluster. With
/// `of_partitions` the nodes stand for a topic's partitions, and only that column will do.
Observations read_observations(const std::string& path, const Cluster& cluster,
                               bool of_partitions = false);

}  // namespace skewbench
