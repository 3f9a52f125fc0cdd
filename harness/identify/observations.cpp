#include <skewbench/core/byte_source.h>
#include <skewbench/core/csv_file.h>
#include <skewbench/core/csv_reader.h>
#include <skewbench/core/error.h>
#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/identify/observations.h>

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace skewbench {
namespace {

std::size_t observed_node_column(const CsvFile& file, bool of_partitions) {
  if (of_partitions) {
    if (const auto column = file.column("partition")) return *column;
    throw RunError(
        "{}: there is no column 'partition'; a producer chooses a topic's partition and not its "
        "broker, so the header should be key,partition",
        file.name);
  }
  for (const char* const heading :
       {"node", "partition", "server", "shard", "bucket", "task", "chunk", "remainder"}) {
    if (const auto column = file.column(heading)) return *column;
  }
  throw RunError("{}: there is no column 'node'; the header should be key,node", file.name);
}

[[noreturn]] void refuse_observed_node(std::string_view label, const Cluster& cluster,
                                       bool by_name) {
  if (!by_name && try_word(label)) {
    throw UsageError("there is no node {}; numbers count the cluster's nodes from 0 to {}", label,
                     cluster.size() - 1);
  }
  std::vector<std::string> names;
  for (const Node& node : cluster.nodes()) names.push_back(node.name);
  const auto near = closest_word(label, names);
  throw UsageError("the cluster has no node {}; {}", in_quotes(label),
                   near ? fmt::format("did you mean {}?", in_quotes(*near))
                        : "list every node in the file of --cluster");
}

/// skewbench's own tables, such as that of `locate`, have a column `hash`, and escape keys and
/// names. Another program's table with that column would hardly escape just as they do.
void undo_own_escapes(CsvFile& file, std::size_t key_column, std::size_t node_column) {
  const bool is_declared = file.header[key_column] == "key_escaped";
  const auto is_as_written = [&](const CsvFile::Row& row) {
    const auto key = unescaped(row.fields[key_column]);
    return key && escaped(*key) == row.fields[key_column];
  };
  if (!is_declared && !(file.column("hash") && std::ranges::all_of(file.rows, is_as_written)))
    return;
  for (CsvFile::Row& row : file.rows) {
    auto key = unescaped(row.fields[key_column]);
    if (!key) {
      throw RunError("{}: line {}: under key_escaped, a backslash must start \\xHH", file.name,
                     row.line);
    }
    row.fields[key_column] = std::move(*key);
    row.fields[node_column] = unescaped(row.fields[node_column]).value_or(row.fields[node_column]);
  }
}

CsvFile parse_observed_pairs(std::string_view text, const std::string& name) {
  const bool is_escaped = find_csv_header(text, ",;\t", [](const auto& headings) {
                            return std::ranges::count(headings, "key_escaped") > 0;
                          }).has_value();
  return parse_csv_file(text, name, {is_escaped ? "key_escaped" : "key"});
}

}  // namespace

Observations read_observations(const std::string& path, const Cluster& cluster,
                               bool of_partitions) {
  CsvFile file = parse_observed_pairs(read_text_file(path), input_name(path));
  const std::size_t key_column =
      file.column(file.column("key_escaped") ? "key_escaped" : "key").value();
  const std::size_t node_column = observed_node_column(file, of_partitions);
  if (file.rows.empty()) throw RunError("{}: there is a header but no pairs", file.name);
  undo_own_escapes(file, key_column, node_column);

  absl::flat_hash_map<std::string_view, NodeId> named;
  for (NodeId node = 0; node < cluster.size(); ++node) named.emplace(cluster[node].name, node);
  // One name in the file means that they all are names, so that a number never has two meanings.
  const bool by_name = std::ranges::any_of(
      file.rows, [&](const CsvFile::Row& row) { return named.contains(row.fields[node_column]); });
  const auto node_called = [&](std::string_view label) {
    if (const auto found = named.find(label); found != named.end()) return found->second;
    const auto number = try_count(label);
    return !by_name && number && *number < cluster.size() ? static_cast<NodeId>(*number) : kNoNode;
  };

  Observations seen;
  for (CsvFile::Row& row : file.rows) {
    const std::string& label = row.fields[node_column];
    seen.nodes.push_back(node_called(label));
    if (seen.nodes.back() == kNoNode) {
      in_context(fmt::format("{}: line {}", file.name, row.line),
                 [&] { refuse_observed_node(label, cluster, by_name); });
    }
    seen.keys.push_back(std::move(row.fields[key_column]));
  }
  return seen;
}

}  // namespace skewbench
