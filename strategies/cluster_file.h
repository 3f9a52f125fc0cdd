#pragma once

#include <skewbench/core/catalog.h>
#include <skewbench/model/cluster.h>
#include <skewbench/model/traffic_scope.h>

#include <span>
#include <string>

namespace skewbench {

struct ClusterFile {
  Cluster cluster;
  /// The spec of the strategy whose state the file records; empty for a plain list of nodes.
  std::string implied_strategy;
  /// Of each key under that strategy. Nothing if the system keeps some but the file does not say.
  std::optional<std::uint32_t> copies = 1;
  std::vector<std::string> notes;
  std::string topic;  ///< If the file is from Kafka.
  /// Its brokers by partition, in Kafka's order of preference; none while one is being reassigned.
  std::vector<std::vector<std::uint64_t>> replica_lists;
  TrafficScope scope;
};

/// A line that is not blank, cut at spaces and tabs.
struct DumpLine {
  std::uint64_t number = 0;  ///< From 1.
  std::vector<std::string_view> words;
};

/// What a format reads. Valid only during the call that receives it.
struct ClusterText {
  std::string_view path;  ///< `-` for standard input.
  std::string_view text;
  std::span<const DumpLine> lines;  ///< Without the prompts and commands of a pasted session.
};

struct ClusterFormatInfo {
  std::string_view name;
  std::string_view summary;
  std::vector<Param> params;
  /// `auto` takes the last format that says yes. Null for one that is never guessed.
  bool (*recognises)(const ClusterText& file) = nullptr;
  /// Its messages and notes do not name the file, and repeat nothing that could be a secret.
  ClusterFile (*read)(const ClusterText& file, const Params& params) = nullptr;
};

using ClusterFormatChoice = Chosen<ClusterFormatInfo>;

Catalog<ClusterFormatInfo> builtin_cluster_formats();

/// Reads the first of `paths` as `format`. Each later one is a CSV that adds nodes, or gives zones,
/// weights and capacities to those that are there. Throws RunError if a file cannot be read or
/// parsed, and UsageError if they describe no cluster that is modelled. Messages name the file.
ClusterFile read_cluster_files(std::span<const std::string> paths,
                               const ClusterFormatChoice& format,
                               const Catalog<ClusterFormatInfo>& formats);

/// A later state of a cluster that was read as `first`: the same pool, topic or datacenter if the
/// file is of that format too, and otherwise as `auto` reads it.
ClusterFile read_later_cluster_file(const std::string& path, const ClusterFormatChoice& first,
                                    const Catalog<ClusterFormatInfo>& formats);

/// One file, or its text, in a built-in format.
ClusterFile parse_cluster(std::string_view text, std::string_view format = "auto");
ClusterFile read_cluster_file(const std::string& path, std::string_view format = "auto");

}  // namespace skewbench
