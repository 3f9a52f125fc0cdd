#include <skewbench/core/error.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/plan/reassignment.h>

#include <nlohmann/json.hpp>

#include <charconv>

namespace skewbench {
namespace {

std::int32_t broker_id_of(const std::string& name) {
  std::int32_t id = -1;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), id);
  if (error == std::errc() && end == name.data() + name.size() && id >= 0) return id;
  throw UsageError(
      "Kafka knows a broker by its id, but one is called {}; name a new one as --resize add=ID",
      in_quotes(name));
}

}  // namespace

std::string kafka_reassignment(const ClusterFile& file, const Cluster& brokers,
                               const Assignment& after) {
  // A line for each partition, so that people can read and compare them.
  const auto line = [&](PartitionId partition, const std::vector<std::uint64_t>& replicas) {
    const nlohmann::ordered_json row{
        {"topic", file.topic}, {"partition", partition}, {"replicas", replicas}};
    return "\n  " + row.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  };
  std::vector<std::string> lines;
  std::vector<std::string> undo;
  for (PartitionId partition = 0; partition < after.size(); ++partition) {
    const std::vector<std::uint64_t>& listed = file.replica_lists[partition];
    std::vector<std::uint64_t> wanted;
    for (const NodeId node : after[partition]) wanted.push_back(broker_id_of(brokers[node].name));
    // Kafka hands a partition back to the first of its list, whoever leads it today.
    if (wanted[0] == listed[0] && std::ranges::is_permutation(wanted, listed)) continue;
    lines.push_back(line(partition, wanted));
    undo.push_back(line(partition, listed));
  }
  return fmt::format(
      "{{\"version\":1,\"partitions\":[{}\n],\"undo\":{{\"version\":1,\"partitions\":[{}\n]}}}}\n",
      joined(lines, ","), joined(undo, ","));
}

}  // namespace skewbench
