// Which brokers hold the partitions of a topic, from `kafka-topics --describe` or `kcat -L`:
//   Topic: orders  Partition: 0  Leader: 2  Replicas: 2,3  Isr: 2,3  Adding Replicas: 3
//   partition 0, leader 2, replicas: 2,3, isrs: 2,3
#include <skewbench/core/limits.h>
#include <skewbench/core/numbers.h>
#include <skewbench/strategies/cluster_formats/formats.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace skewbench {
namespace {

constexpr TextParam kKafkaTopic{.name = "topic", .help = "the one to read, if there are several"};

using BrokerId = std::uint64_t;

struct KafkaPartition {
  std::uint64_t number = 0;
  std::optional<BrokerId> leader;
  std::vector<BrokerId> replicas;
  std::vector<BrokerId> in_sync;
  std::vector<BrokerId> adding;
};

struct KafkaTopic {
  std::string name;
  std::uint64_t partition_count = 0;
  std::vector<KafkaPartition> partitions;
};

struct KafkaMetadata {
  std::set<BrokerId> listed_brokers;  ///< Those that are up; only kcat lists them.
  std::vector<KafkaTopic> topics;
};

std::uint64_t kafka_number(std::string_view text) {
  if (text.ends_with(',')) text.remove_suffix(1);
  if (const auto number = try_word(text); number && *number <= INT32_MAX) return *number;
  throw RunError("expected the number of a broker or partition, found {}", in_quotes(text));
}

/// What follows `name` in the line, with or without a space. Nothing if the line lacks it.
std::optional<std::string_view> kafka_field(const DumpLine& line, std::string_view name,
                                            std::string_view after = {}) {
  for (std::size_t at = 0; at < line.words.size(); ++at) {
    const std::string_view word = line.words[at];
    if (!word.starts_with(name) || (!after.empty() && (at == 0 || line.words[at - 1] != after)))
      continue;
    if (word != name) return word.substr(name.size());
    return at + 1 < line.words.size() ? line.words[at + 1] : "";
  }
  return std::nullopt;
}

/// An empty list has no word, so the next field's name stands in its place.
std::vector<BrokerId> broker_list(std::optional<std::string_view> text) {
  std::vector<BrokerId> brokers;
  if (!text || text->empty() || !is_digit(text->front())) return brokers;
  for (const std::string_view item : split(*text, ',')) {
    if (!item.empty()) brokers.push_back(kafka_number(item));
  }
  return brokers;
}

bool is_kcat_partition(const DumpLine& line) {
  return line.words.size() > 3 && line.words[0] == "partition" && line.words[2] == "leader";
}

void read_partition_line(const DumpLine& line, KafkaMetadata& metadata) {
  const bool is_kcat = is_kcat_partition(line);
  if (metadata.topics.empty() ||
      (!is_kcat && kafka_field(line, "Topic:") != metadata.topics.back().name)) {
    throw RunError("no line above gives this topic's number of partitions; save the whole output");
  }
  const auto leader = kafka_field(line, is_kcat ? "leader" : "Leader:");
  const auto in_sync = kafka_field(line, is_kcat ? "isrs:" : "Isr:");
  if (!leader || !in_sync) throw RunError("the partition's line is cut short; save it again");
  metadata.topics.back().partitions.push_back(
      {.number = kafka_number(*kafka_field(line, is_kcat ? "partition" : "Partition:")),
       .leader = *leader == "none" || leader->starts_with('-')
                     ? std::nullopt
                     : std::optional(kafka_number(*leader)),
       .replicas = broker_list(kafka_field(line, is_kcat ? "replicas:" : "Replicas:")),
       .in_sync = broker_list(in_sync),
       .adding = broker_list(kafka_field(line, "Replicas:", "Adding"))});
}

void read_kafka_line(const DumpLine& line, KafkaMetadata& metadata) {
  const std::vector<std::string_view>& words = line.words;
  const bool is_described = words[0].starts_with("Topic:");
  if (const auto count = kafka_field(line, "PartitionCount:"); is_described && count) {
    metadata.topics.push_back({std::string(*kafka_field(line, "Topic:")), kafka_number(*count)});
  } else if (words.size() > 4 && words[0] == "topic" && words[2] == "with") {
    metadata.topics.push_back({std::string(words[1]), kafka_number(words[3])});
    std::erase(metadata.topics.back().name, '"');
  } else if (words.size() > 3 && words[0] == "broker" && words[2] == "at") {
    metadata.listed_brokers.insert(kafka_number(words[1]));
  } else if (is_kcat_partition(line) || (is_described && kafka_field(line, "Partition:"))) {
    read_partition_line(line, metadata);
  }
}

/// `kcat -L -J`.
void read_kcat_json(const nlohmann::json& json, KafkaMetadata& metadata) {
  const auto ids_in = [](const nlohmann::json& brokers) {
    std::vector<BrokerId> ids;
    for (const auto& broker : brokers) ids.push_back(broker.at("id").get<BrokerId>());
    return ids;
  };
  for (const BrokerId id : ids_in(json.at("brokers"))) metadata.listed_brokers.insert(id);
  for (const auto& topic : json.at("topics")) {
    metadata.topics.push_back(
        {topic.at("topic").get<std::string>(), topic.at("partitions").size()});
    for (const auto& partition : topic.at("partitions")) {
      const auto leader = partition.at("leader").get<std::int64_t>();
      metadata.topics.back().partitions.push_back(
          {.number = partition.at("partition").get<std::uint64_t>(),
           .leader = leader < 0 ? std::nullopt : std::optional<BrokerId>(leader),
           .replicas = ids_in(partition.at("replicas")),
           .in_sync = ids_in(partition.at("isrs"))});
    }
  }
}

/// Every broker that any topic names. Without a list, one is up if it is in sync anywhere. The last
/// replica of a partition without a leader stays in sync though it is down.
std::map<BrokerId, Node> brokers_of(const KafkaMetadata& metadata) {
  std::set<BrokerId> up = metadata.listed_brokers;
  std::set<BrokerId> all = up;
  for (const KafkaTopic& topic : metadata.topics) {
    for (const KafkaPartition& partition : topic.partitions) {
      all.insert(partition.replicas.begin(), partition.replicas.end());
      if (!partition.leader) continue;
      up.insert(*partition.leader);
      if (!metadata.listed_brokers.empty()) continue;
      up.insert(partition.in_sync.begin(), partition.in_sync.end());
      up.insert(partition.adding.begin(), partition.adding.end());
    }
  }
  std::map<BrokerId, Node> brokers;
  for (const BrokerId id : all) {
    brokers[id] = {.name = std::to_string(id),
                   .health = up.contains(id) ? Health::kUp : Health::kDown};
  }
  return brokers;
}

/// The leader, then the others in Kafka's order of preference, as before any reassignment.
std::vector<BrokerId> holders_of(const KafkaPartition& partition) {
  std::vector<BrokerId> holders = partition.replicas;
  if (holders.size() > kMaxCopies ||
      std::set(holders.begin(), holders.end()).size() != holders.size() ||
      (partition.leader && std::ranges::count(holders, *partition.leader) == 0)) {
    throw RunError("partition {} needs up to {} different replicas, with its leader among them",
                   partition.number, kMaxCopies);
  }
  std::erase_if(holders, [&](BrokerId id) {
    return id != partition.leader && std::ranges::count(partition.adding, id) > 0;
  });
  if (holders.empty()) throw RunError("partition {} has no replicas", partition.number);
  const auto leader = std::ranges::find(holders, partition.leader.value_or(holders[0]));
  std::rotate(holders.begin(), leader, leader + 1);
  return holders;
}

void sort_whole_topic(KafkaTopic& topic) {
  std::ranges::sort(topic.partitions, {}, &KafkaPartition::number);
  const bool is_whole = !topic.partitions.empty() &&
                        topic.partitions.size() == topic.partition_count &&
                        topic.partitions.back().number + 1 == topic.partition_count &&
                        std::ranges::adjacent_find(topic.partitions, {}, &KafkaPartition::number) ==
                            topic.partitions.end();
  if (!is_whole) {
    throw RunError(
        "topic {} has {} partitions, but the {} below it are not each of them once; "
        "save the whole output",
        in_quotes(topic.name), topic.partition_count, topic.partitions.size());
  }
  if (topic.partition_count > kMaxPartitions) {
    throw UsageError("the topic is past the limit of {} partitions", with_commas(kMaxPartitions));
  }
}

bool is_kcat_json(const ClusterText& file) {
  return file.text.find("\"originating_broker\"") != std::string_view::npos;
}

ClusterFile read_kafka_topics(const ClusterText& file, const Params& params) {
  KafkaMetadata metadata;
  if (is_kcat_json(file)) {
    read_json_in(file, [&](const nlohmann::json& json) { read_kcat_json(json, metadata); });
  } else {
    for (const DumpLine& line : file.lines)
      on_line(line.number, [&] { read_kafka_line(line, metadata); });
  }
  std::vector<std::string> names;
  names.reserve(metadata.topics.size());
  for (const KafkaTopic& topic : metadata.topics) names.push_back(topic.name);
  KafkaTopic& topic = metadata.topics[chosen_part(names, "kafka", kKafkaTopic, params)];
  if (topic.partition_count == 0) {
    throw RunError("topic {} has no partitions; it may not exist", in_quotes(topic.name));
  }
  sort_whole_topic(topic);

  std::map<BrokerId, Node> brokers = brokers_of(metadata);
  std::uint32_t copies = 1;
  std::map<std::string_view, std::vector<std::string>> remarks;
  for (const KafkaPartition& partition : topic.partitions) {
    const auto number = static_cast<PartitionId>(partition.number);
    std::uint32_t rank = 0;
    bool has_live_holder = false;
    for (const BrokerId id : holders_of(partition)) {
      brokers[id].partitions.push_back({number, number, rank++});
      has_live_holder = has_live_holder || brokers[id].health == Health::kUp;
    }
    copies = std::max(copies, rank);
    if (!partition.leader && has_live_holder) {
      remarks["partitions without a leader, counted on their first replica that is up"].push_back(
          std::to_string(number));
    }
    if (!partition.adding.empty()) {
      remarks["partitions being reassigned, counted where they were"].push_back(
          std::to_string(number));
    }
  }
  std::vector<Node> nodes;
  for (auto& [id, broker] : brokers) {
    if (broker.health == Health::kDown) {
      remarks[metadata.listed_brokers.empty() ? "brokers in sync nowhere, taken to be down"
                                              : "brokers not listed, taken to be down"]
          .push_back(broker.name);
    }
    nodes.push_back(std::move(broker));
  }
  ClusterFile result{Cluster(std::move(nodes)), "kafka", copies, {}, topic.name};
  for (const KafkaPartition& partition : topic.partitions)
    result.replica_lists.push_back(partition.adding.empty() ? partition.replicas
                                                            : std::vector<BrokerId>());
  for (const auto& [remark, items] : remarks)
    result.notes.push_back(fmt::format("{}: {}", remark, some_names(items)));
  return result;
}

bool is_kafka_metadata(const ClusterText& file) {
  return is_kcat_json(file) || std::ranges::any_of(file.lines, [](const DumpLine& line) {
           return is_kcat_partition(line) ||
                  (line.words[0] == "Metadata" && kafka_field(line, "broker")) ||
                  (line.words[0].starts_with("Topic:") && kafka_field(line, "Partition"));
         });
}

}  // namespace

ClusterFormatInfo kafka_topics_format() {
  return {.name = "kafka",
          .summary = "a topic's brokers, from `kafka-topics --describe` or `kcat -L`",
          .params = {kKafkaTopic},
          .recognises = is_kafka_metadata,
          .read = read_kafka_topics};
}

}  // namespace skewbench
