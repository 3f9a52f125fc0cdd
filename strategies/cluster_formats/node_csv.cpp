// A table of nodes: `name`, and perhaps `weight`, `capacity`, `zone` (or `rack`), `token` and `id`.
#include <skewbench/core/csv_file.h>
#include <skewbench/core/csv_reader.h>
#include <skewbench/core/error.h>
#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/core/totals_row.h>
#include <skewbench/strategies/cluster_formats/formats.h>

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>

namespace skewbench {
namespace {

void check_node_columns(const CsvFile& file) {
  const std::vector<std::string> known{"name", "weight", "capacity", "zone", "rack", "token", "id"};
  if (file.column("zone") && file.column("rack")) {
    throw RunError("there is both a zone and a rack; keep the one that copies are spread over");
  }
  for (std::size_t column = 0; column < file.header.size(); ++column) {
    const std::string& heading = file.header[column];
    const auto is_blank = [&](const CsvFile::Row& row) { return row.fields[column].empty(); };
    if (heading.empty()) {
      if (std::ranges::all_of(file.rows, is_blank)) continue;
      throw RunError("column {} has values but no heading; name it or delete it", column + 1);
    }
    if (std::ranges::find(known, heading) == known.end()) {
      throw RunError("unknown column {}; delete or rename it: {}", in_quotes(heading),
                     suggestion(heading, known));
    }
  }
}

/// Any text could be a name, so these rows would otherwise become nodes without a word.
void check_is_node_name(std::string_view name) {
  if (name.empty()) throw RunError("the row has no name; give it one or delete it");
  if (is_totals_label(name)) {
    throw RunError("{} looks like a totals row and not a node; delete it", in_quotes(name));
  }
  if (name.starts_with('#') || lower_case(name) == "name") {
    throw RunError("{} looks like a comment or a heading and not a node; delete it",
                   in_quotes(name));
  }
}

double size_in_cell(std::string_view heading, std::string_view text) {
  if (const auto weight = try_real(text)) return *weight;
  const bool has_comma = text.find(',') != std::string_view::npos;
  throw RunError("{} {} is not a number{}", heading, in_quotes(text),
                 has_comma ? "; use a decimal point and no thousands separator" : "");
}

std::uint64_t token_in_cell(std::string_view text) {
  if (const auto token = try_word(text)) return *token;
  throw RunError(
      "token {} is not a 64-bit integer in plain digits{}", in_quotes(text),
      try_real(text) ? "; a spreadsheet rounds long numbers unless their column is text" : "");
}

std::uint64_t id_in_cell(std::string_view text) {
  if (const auto id = try_count(text)) return *id;
  throw RunError("id {} is not a whole number of 0 or more", in_quotes(text));
}

/// Reads rows one by one. A node's later rows add tokens, and may repeat its other cells.
class NodeCsvReader {
 public:
  NodeCsvReader(const CsvFile& file, const ClusterFile* base)
      : name_(file.column("name")),
        weight_(file.column("weight")),
        capacity_(file.column("capacity")),
        zone_(file.column("zone") ? file.column("zone") : file.column("rack")),
        token_(file.column("token")),
        id_(file.column("id")),
        base_(base) {
    if (base == nullptr) return;
    for (const Node& node : base->cluster.nodes()) nodes_.named(node.name) = node;
    newcomer_weight_ = base->cluster.grown_by(1).members().back().weight;
  }

  void read(const CsvFile::Row& row) {
    check_is_node_name(cell(row, name_));
    const std::size_t known = nodes_.size();
    Node& node = nodes_.named(row.fields[*name_]);
    if (nodes_.size() > known) {
      node.weight = newcomer_weight_;
      added_.push_back(node.name);
    }
    const std::string_view token = cell(row, token_);
    if (seen_.insert(node.name).second) {
      if (base_ == nullptr && weight_ && cell(row, weight_).empty()) {
        throw RunError("{} has no weight; write 1 for an ordinary node", in_quotes(node.name));
      }
      take_cells(row, node);
    } else if (node.tokens.empty() || token.empty()) {
      throw UsageError("two nodes are named {}; a name may repeat only to give another token",
                       in_quotes(node.name));
    } else {
      Node again{
          .weight = node.weight, .id = node.id, .zone = node.zone, .capacity = node.capacity};
      const Node first = again;
      take_cells(row, again);
      if (again != first) {
        throw UsageError("{} has another weight, capacity, zone or id than in its first row",
                         in_quotes(node.name));
      }
    }
    if (token.empty()) return;
    nodes_.add_token(node, token_in_cell(token), row.line);
    // Only Cassandra's kind of ring has negative tokens.
    if (token.starts_with('-')) implied_strategy_ = "cassandra";
    if (implied_strategy_.empty()) implied_strategy_ = "tokens";
  }

  ClusterFile finish() {
    ClusterFile file{Cluster(nodes_.take()), implied_strategy_};
    std::vector<std::string> zoneless;
    for (const Node& node : file.cluster.nodes()) {
      if (node.zone.empty()) zoneless.push_back(node.name);
    }
    if (!zoneless.empty() && zoneless.size() < file.cluster.size()) {
      file.notes.push_back(
          fmt::format("no zone is given for {}, unlike the other nodes", some_names(zoneless)));
    }
    if (base_ == nullptr) return file;
    if (!base_->implied_strategy.empty()) file.implied_strategy = base_->implied_strategy;
    file.copies = base_->copies;
    file.topic = base_->topic;
    file.replica_lists = base_->replica_lists;
    // A slip in a name would otherwise make a node without a word.
    if (!added_.empty()) file.notes.push_back("new to the cluster: " + some_names(added_));
    return file;
  }

 private:
  using Column = std::optional<std::size_t>;

  static std::string_view cell(const CsvFile::Row& row, Column column) {
    return column ? trimmed(row.fields[*column]) : std::string_view();
  }

  void take_cells(const CsvFile::Row& row, Node& node) const {
    if (const auto text = cell(row, weight_); !text.empty()) {
      const double weight = size_in_cell("weight", text);
      // A follower holds what its master does, so only what it can serve may differ.
      if (node.follows.empty()) node.weight = weight;
      if (!node.follows.empty() && weight > 0) node.capacity = weight;
    }
    if (const auto text = cell(row, capacity_); !text.empty()) {
      node.capacity = size_in_cell("capacity", text);
      if (node.capacity <= 0) throw RunError("a capacity is above 0; weight 0 drains a node");
    }
    if (!cell(row, zone_).empty()) node.zone = cell(row, zone_);
    if (!cell(row, id_).empty()) node.id = id_in_cell(cell(row, id_));
  }

  Column name_, weight_, capacity_, zone_, token_, id_;
  const ClusterFile* base_;
  double newcomer_weight_ = 1;
  NodeRows nodes_;
  absl::flat_hash_set<std::string> seen_;
  std::vector<std::string> added_;
  std::string implied_strategy_;
};

bool starts_with_node_header(const ClusterText& file) {
  const std::string_view first = file.text.substr(0, file.text.find_first_of("\r\n"));
  return !first.starts_with('#') && has_node_header(first);
}

}  // namespace

bool has_node_header(std::string_view text) {
  const auto has_name = [](const auto& headings) {
    return std::ranges::count(headings, "name") > 0;
  };
  return find_csv_header(text, ",;\t", has_name).has_value();
}

ClusterFile read_node_csv(std::string_view text, const ClusterFile* base) {
  const CsvFile file = parse_csv_file(text, "", {"name"});
  check_node_columns(file);
  if (file.rows.empty()) throw RunError("there is a header but no nodes; add a row for each");
  NodeCsvReader reader(file, base);
  for (const CsvFile::Row& row : file.rows) on_line(row.line, [&] { reader.read(row); });
  return reader.finish();
}

ClusterFormatInfo node_csv_format() {
  return {.name = "csv",
          .summary = "a row for each node: name, and perhaps weight, capacity, zone, token and id",
          .recognises = starts_with_node_header,
          .read = [](const ClusterText& file, const Params& /*params*/) {
            return read_node_csv(file.text, nullptr);
          }};
}

}  // namespace skewbench
