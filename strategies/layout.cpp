#include <skewbench/core/random.h>
#include <skewbench/model/followers.h>
#include <skewbench/strategies/copies.h>
#include <skewbench/strategies/dealt.h>
#include <skewbench/strategies/layout.h>
#include <skewbench/strategies/mixing.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>

namespace skewbench {
namespace {

/// Past this, sums by arc would outgrow the cache and the memory that sums by node take.
constexpr PartitionId kMostArcs = PartitionId{1} << 20;

void drop_down_nodes(const Cluster& cluster, std::size_t width, std::span<NodeId> rows) {
  if (std::ranges::count(cluster.nodes(), Health::kDown, &Node::health) == 0) return;
  const auto is_out = [&](NodeId node) {
    return node == kNoNode || cluster[node].health == Health::kDown;
  };
  for (std::size_t first = 0; first < rows.size(); first += width) {
    std::ranges::fill(std::ranges::remove_if(rows.subspan(first, width), is_out), kNoNode);
  }
}

template <class Id>
std::vector<Id> first_of_rows(const Assignment& assignment) {
  std::vector<Id> firsts(assignment.size());
  for (PartitionId partition = 0; partition < firsts.size(); ++partition) {
    firsts[partition] = static_cast<Id>(assignment.row(partition)[0]);
  }
  return firsts;
}

bool is_identity(std::span<const NodeId> ids) {
  return std::ranges::equal(ids, std::views::iota(NodeId{0}, static_cast<NodeId>(ids.size())));
}

}  // namespace

Layout::Layout(Stage stage, const Layout* previous)
    : stage_(std::move(stage)), hasher_(stage_.hasher()), places_(stage_.places()) {
  const Stage* const previous_stage = previous != nullptr ? &previous->stage_ : nullptr;
  check_stage(stage_, previous_stage);
  build_placement(continues(stage_, previous_stage) ? previous : nullptr);

  Tables tables;
  if (stage_.dealt_partitions() > 0) {
    tables.dealt = dealt_assignment(stage_, previous_stage,
                                    previous != nullptr ? &previous->tables_->dealt : nullptr);
  } else {
    place_on_nodes(tables);
  }
  finish(tables);
  tables_ = std::make_shared<const Tables>(std::move(tables));
}

void Layout::build_placement(const Layout* previous) {
  const bool is_as_before = previous != nullptr && previous->hasher_.is_same_as(hasher_) &&
                            (stage_.strategy->system.partitions > 0 ||
                             (previous->stage_.strategy.spec() == stage_.strategy.spec() &&
                              previous->places_->nodes() == places_->nodes()));
  if (is_as_before) {
    placement_ = previous->placement_;
    mixing_ = previous->mixing_;
    return;
  }
  const Hasher plain = stage_.plain_hasher();
  PlacementInputs inputs{*places_, stage_.strategy.params, plain};
  if (previous != nullptr) {
    inputs.previous_cluster = previous->places_.get();
    inputs.previous = previous->placement_.get();
  }
  mixing_ = placement_ = stage_.strategy->build(inputs);
  if (stage_.strategy->mixes_narrow_hash && hasher_.bits < 64) {
    mixing_ = std::make_shared<MixingPlacement>(placement_);
  }
}

void Layout::place_on_nodes(Tables& tables) const {
  if (places_ == stage_.cluster) {
    tables.place_ids.resize(places_->size());
    std::iota(tables.place_ids.begin(), tables.place_ids.end(), 0);
  } else {
    tables.place_ids = places_->ids_in(cluster());
  }
  tables.all = {1, tables.place_ids};
  if (stage_.copies == 1) return;

  const CopyFinder finder(*mixing_, *places_, stage_.copies, hasher_.bits);
  const PartitionId arcs = mixing_->arc_count();
  if (arcs == 0 || arcs > kMostArcs) {
    tables.copies = std::make_shared<CopyFinder>(finder);
    return;
  }
  tables.has_arcs = true;
  tables.all = Assignment::vacant(arcs, stage_.copies);
  finder.find(mixing_->ends_of_arcs(), tables.all.places);
  for (NodeId& node : tables.all.places) node = tables.place_ids[node];
}

void Layout::finish(Tables& tables) const {
  if (stage_.dealt_partitions() > 0) {
    tables.all = stage_.strategy->system.has_followers
                     ? followed(tables.dealt, cluster(), stage_.copies)
                     : tables.dealt;
  }
  tables.live = tables.all;
  drop_down_nodes(cluster(), tables.live.width, tables.live.places);
  if (is_identity(tables.live.places) && tables.live.width == 1) {
    tables.owners = std::monostate();
  } else if (cluster().size() <= INT16_MAX) {
    tables.owners = first_of_rows<std::int16_t>(tables.live);  // -1 widens to kNoNode.
  } else {
    tables.owners = first_of_rows<NodeId>(tables.live);
  }
}

std::size_t Layout::table_bytes() const {
  if (stage_.dealt_partitions() == 0) return placement_->table_bytes();
  const std::size_t each = cluster().size() <= INT16_MAX ? sizeof(std::int16_t) : sizeof(NodeId);
  return placement_->table_bytes() + each * tables_->live.size();
}

void Layout::partition(std::span<const std::string_view> keys, std::span<const KeyHash> hashes,
                       std::span<PartitionId> partitions) const {
  if (tables_->partitioner) {
    tables_->partitioner(keys, hashes, partitions);
  } else if (tables_->has_arcs) {
    mixing_->find_arcs(hashes, partitions);
  } else {
    mixing_->locate(hashes, partitions);
  }
}

void Layout::owners_of(std::span<const PartitionId> partitions, std::span<NodeId> owners) const {
  std::visit(
      [&]<class Table>(const Table& table) {
        if constexpr (std::is_same_v<Table, std::monostate>) {
          if (partitions.data() != owners.data()) std::ranges::copy(partitions, owners.begin());
        } else {
          for (std::size_t i = 0; i < partitions.size(); ++i) {
            owners[i] = static_cast<NodeId>(table[partitions[i]]);
          }
        }
      },
      tables_->owners);
}

void Layout::locate(std::span<const KeyHash> hashes, std::span<NodeId> owners) const {
  partition({}, hashes, owners);
  owners_of(owners, owners);
  if (has_assignment()) return;
  std::vector<NodeId> copies;
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    if (owners[i] != kNoNode) continue;
    copies.resize(width());
    holders({}, hashes.subspan(i, 1), copies);
    owners[i] = copies[0];
  }
}

NodeId Layout::owner(std::string_view key) const {
  const KeyHash hash = hasher_(key);
  NodeId node = 0;
  if (tables_->partitioner) {
    partition({&key, 1}, {&hash, 1}, {&node, 1});
    return tables_->live.row(node)[0];
  }
  locate({&hash, 1}, {&node, 1});
  return node;
}

std::vector<NodeId> Layout::holders(std::span<const std::string_view> keys) const {
  std::vector<KeyHash> hashes(keys.size());
  std::vector<NodeId> rows(keys.size() * width());
  hasher().batch(keys, hashes);
  holders(keys, hashes, rows);
  return rows;
}

void Layout::holders(std::span<const std::string_view> keys, std::span<const KeyHash> hashes,
                     std::span<NodeId> holders) const {
  if (tables_->copies) {
    tables_->copies->find(hashes, holders);
    if (places_ == stage_.cluster) return;
    for (NodeId& node : holders) node = tables_->place_ids[node];
    drop_down_nodes(cluster(), width(), holders);
    return;
  }
  // From the back, so that no partition is overwritten before it is read.
  const Assignment& live = tables_->live;
  partition(keys, hashes, holders.first(hashes.size()));
  for (std::size_t i = hashes.size(); i-- > 0;) {
    const NodeId* const row = live.row(holders[i]).data();
    for (std::size_t rank = 0; rank < live.width; ++rank)
      holders[i * live.width + rank] = row[rank];
  }
}

bool Layout::has_partitions_of(const Layout& other) const {
  const auto is_plain = [](const Tables& tables) { return !tables.copies && !tables.partitioner; };
  return placement_ == other.placement_ && is_plain(*tables_) && is_plain(*other.tables_) &&
         tables_->has_arcs == other.tables_->has_arcs;
}

std::size_t Layout::successors(KeyHash hash, std::span<NodeId> nodes) const {
  if (stage_.dealt_partitions() > 0) return 0;
  const std::size_t found = mixing_->successors(hash, nodes);
  for (NodeId& node : nodes.first(found)) node = tables_->place_ids[node];
  return found;
}

std::vector<double> Layout::partition_shares() const {
  const bool has_places = !tables_->has_arcs && !tables_->partitioner;
  if (has_places) {
    if (std::vector<double> exact = placement_->ownership(); !exact.empty()) return exact;
    if (stage_.strategy->guarantees.balanced) return places_->fair_shares();
  }
  if (const PartitionId arcs = tables_->all.size();
      tables_->has_arcs && !tables_->partitioner && hasher_.bits == 64 && arcs > 1) {
    const std::vector<KeyHash> ends = placement_->ends_of_arcs();
    std::vector<double> lengths(arcs);
    for (PartitionId arc = 0; arc < arcs; ++arc) {
      lengths[arc] = static_cast<double>(ends[arc] - ends[(arc + arcs - 1) % arcs]) * 0x1p-64;
    }
    return lengths;
  }
  // 65,536 hashes a partition give each share to 0.4%; the cap keeps a large cluster quick.
  constexpr std::size_t kBatch = 1024;
  std::vector<double> shares(tables_->all.size());
  const std::size_t batches =
      std::min<std::size_t>(64 * (has_places ? shares.size() : cluster().size()), 16'384);
  RandomStream random(0, "ownership");
  std::array<KeyHash, kBatch> hashes;
  std::array<PartitionId, kBatch> partitions;
  for (std::size_t batch = 0; batch < batches; ++batch) {
    for (KeyHash& hash : hashes) hash = random() >> (64 - hasher_.bits);
    partition({}, hashes, partitions);
    for (const PartitionId partition : partitions) shares[partition] += 1.0 / (batches * kBatch);
  }
  return shares;
}

std::vector<double> Layout::ownership() const {
  const std::vector<double> shares = partition_shares();
  std::vector<double> by_node(cluster().size());
  for (PartitionId partition = 0; partition < shares.size(); ++partition) {
    const NodeId owner = tables_->live.row(partition)[0];
    if (owner != kNoNode) by_node[owner] += shares[partition];
  }
  return by_node;
}

std::optional<Layout> Layout::with_heirs() const {
  std::array<NodeId, 2> first_two{};
  if (!guarantees_of(stage_.strategy).minimal_on_remove || successors(0, first_two) < 2)
    return std::nullopt;
  std::vector<Node> nodes = places_->nodes();
  for (Node& node : nodes) node.zone.clear();
  Layout layout = *this;
  layout.stage_.copies = 2;
  layout.places_ = std::make_shared<const Cluster>(std::move(nodes));
  Tables tables;
  layout.place_on_nodes(tables);
  layout.finish(tables);
  layout.tables_ = std::make_shared<const Tables>(std::move(tables));
  return layout;
}

Layout Layout::reassigned(std::span<const NodeId> primaries, Partitioner partitioner) const {
  const bool is_dealt = stage_.dealt_partitions() > 0;
  Tables tables{.dealt = tables_->dealt, .place_ids = tables_->place_ids};
  tables.partitioner = std::move(partitioner);
  Assignment& edited = is_dealt ? tables.dealt : tables.all;
  edited.places.resize(primaries.size() * edited.width, kNoNode);
  for (PartitionId partition = 0; partition < primaries.size(); ++partition) {
    const auto row = edited.row(partition);
    if (primaries[partition] == kNoNode) continue;
    std::ranges::replace(row, primaries[partition], NodeId{row[0]});
    row[0] = primaries[partition];
  }
  finish(tables);
  Layout layout = *this;
  layout.tables_ = std::make_shared<const Tables>(std::move(tables));
  return layout;
}

std::vector<Layout> build_layouts(std::span<const Stage> stages) {
  std::vector<Layout> layouts;
  layouts.reserve(stages.size());
  for (const Stage& stage : stages) {
    layouts.emplace_back(stage, layouts.empty() ? nullptr : &layouts.back());
  }
  return layouts;
}

}  // namespace skewbench
