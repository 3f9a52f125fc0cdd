#include <skewbench/core/byte_source.h>
#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/redis/redis_replies.h>

#include <algorithm>

namespace skewbench {
namespace {

/// The first words of a reply, which are the same raw, numbered, as CSV and as JSON.
std::vector<std::string_view> first_reply_words(const FileStart& start) {
  constexpr std::size_t kMostWords = 24;
  std::vector<std::string_view> words;
  for (std::string_view line : start.lines) {
    const bool is_prompt = line.starts_with("$ ") || line.find("-cli ") != line.npos;
    if (is_prompt || line.starts_with("Warning: Using a password")) continue;
    while (!line.empty() && words.size() < kMostWords) {
      const std::string_view word = line.substr(0, line.find_first_of(" ,\"[]{}"));
      line.remove_prefix(std::min(word.size() + 1, line.size()));
      const bool is_syntax =
          word.empty() || word == ":" || word.ends_with(')') || word.ends_with('#');
      if (!is_syntax) words.push_back(word.substr(word.starts_with(':')));
    }
  }
  words.resize(kMostWords);
  return words;
}

bool is_redis_node_id(std::string_view word) {
  return word.size() == 40 && word.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

void refuse_redis_reply(const FileStart& start) {
  const auto words = first_reply_words(start);
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  if (has("key-count") && std::ranges::any_of(words, is_digits)) {
    throw InputError("this is CLUSTER SLOT-STATS, load by slot and not keys; pass it to --stats");
  }
  const bool is_slots = is_digits(words[0]) && is_digits(words[1]) &&
                        (is_redis_node_id(words[3]) || is_redis_node_id(words[4]));
  const bool is_shards = words[0] == "slots" && has("nodes");
  const bool is_nodes = (has("master") || has("slave")) && has("connected") && has("0");
  const bool is_check = (has("->") && has("slots")) || (has(">>>") && has("Cluster"));
  if (is_slots || is_shards || is_nodes || is_check) {
    throw InputError("this is the layout of a Redis cluster, not requests; pass it to --cluster");
  }
  if (words[0].starts_with("cluster_state:") || words[2].starts_with("redis_version:")) {
    throw InputError("this is a server's INFO, which names no keys; record requests with MONITOR");
  }
  if (words[0] == "tracking-active" || (has("Scanning") && has("keyspace")) ||
      (has("key") && has("found") && has("counter:")) || (words[0] == "Biggest" && has("found"))) {
    throw InputError(
        "this is a report such as redis-cli --hotkeys or --bigkeys, whose logarithmic counters, "
        "times and sizes are not counts of requests; record requests with MONITOR");
  }
}

}  // namespace skewbench
