// Isolation: the hottest keys get nodes of their own. That cannot lower the peak below the hottest
// key's load; the gain is that other keys no longer queue behind it.
#include <skewbench/model/change.h>
#include <skewbench/strategies/mitigations/detector.h>
#include <skewbench/strategies/mitigations/mitigations.h>
#include <skewbench/strategies/mitigations/shared_params.h>

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>

namespace skewbench::routing {
namespace {

constexpr IntParam kReserved{.name = "reserved",
                             .fallback = 4,
                             .min = 1,
                             .max = 1'000'000,
                             .help = "nodes at the end of the list that serve one hot key each",
                             .tries = "1|2|4|8|16|32"};

/// The stage that places all other keys: as if the reserved nodes had left.
Stage without_reserved(const Params& params, Stage stage) {
  NodeId kept = stage.cluster->member_count();
  for (std::uint64_t left = params[kReserved]; left > 0;) left -= stage.cluster->serves(--kept);
  stage.cluster = std::make_shared<const Cluster>(changed(*stage.cluster, change::Resize{kept}));
  stage.change = "isolate";
  stage.holds_still = false;
  stage.moves = nullptr;
  return stage;
}

/// A key's note is its home among the nodes that are not reserved. `HotKey::current` holds its
/// reserved node, if it has one.
class Isolate final : public Layer {
 public:
  explicit Isolate(const LayerInputs& inputs)
      : pass_(inputs.pass),
        params_(inputs.params),
        detector_(inputs),
        reserved_(inputs.params[kReserved]),
        move_cost_(inputs.params[kMoveCost]) {}

  Reply serve(const Request& request) override {
    if (detector_.observe(request)) reassign();
    const HotKey* const hot = detector_.find(request.key);
    const bool is_isolated = hot != nullptr && !hot->current.empty();
    return serve_on(pass_.nodes, is_isolated ? hot->current.front() : home_of(request.key),
                    request);
  }

  void prefetch(std::span<const KeyId> keys) const override { detector_.prefetch(keys); }

  /// A key stays isolated if its node is still reserved.
  void resize(const Handover& handover) override {
    detector_.resize();
    vacant_ = reserved_nodes();
    for (HotKey& hot : detector_.keys()) {
      if (hot.current.empty()) continue;
      hot.current.front() = handover.ids[hot.current.front()];
      if (std::erase(vacant_, hot.current.front()) == 0) hot.current.clear();
    }
  }

  void add_to(Footprint& footprint) const override {
    detector_.add_to(footprint);
    footprint.moved_keys += moved_keys_ + keys_moved_at_first();
  }

  /// Each isolated key is a partition of its own, after those of the other keys.
  std::optional<Layout> final_layout() const override {
    const Layout rest(without_reserved(params_, pass_.layout.stage()), &pass_.layout);
    std::vector<NodeId> primaries(rest.assignment().size());
    for (PartitionId partition = 0; partition < primaries.size(); ++partition) {
      primaries[partition] = rest.assignment().row(partition)[0];
    }
    absl::flat_hash_map<std::string, PartitionId> isolated;
    for (const HotKey& hot : detector_.keys()) {
      if (hot.current.empty()) continue;
      isolated.emplace(pass_.keys.source().names({&hot.key, 1}).front(), primaries.size());
      primaries.push_back(hot.current.front());
    }
    return pass_.layout.reassigned(
        primaries, [rest, isolated](auto keys, auto hashes, auto partitions) {
          rest.partition(keys, hashes, partitions);
          for (std::size_t i = 0; i < keys.size(); ++i) {
            const auto found = isolated.find(absl::string_view(keys[i].data(), keys[i].size()));
            if (found != isolated.end()) partitions[i] = found->second;
          }
        });
  }

 private:
  std::vector<NodeId> reserved_nodes() const {
    const auto nodes = pass_.capacities.serving().last(reserved_);
    return {nodes.rbegin(), nodes.rend()};
  }

  NodeId home_of(KeyId key) const { return pass_.keys.notes(key).front(); }

  /// To empty the reserved nodes. Keys that are never requested are taken to move as the others do.
  std::uint64_t keys_moved_at_first() const {
    const KeyStates& keys = pass_.keys;
    double moved = 0;
    for (KeyId key = 0; key < keys.count(); ++key) moved += home_of(key) != keys.owner(key);
    return std::llround(moved / keys.count() * static_cast<double>(keys.source().stored()));
  }

  [[gnu::noinline]] void reassign() {
    const std::span<HotKey> keys = detector_.keys();
    std::size_t top = 0;
    while (top < std::min(reserved_, keys.size()) && keys[top].share > detector_.threshold()) ++top;
    for (HotKey& hot : keys.subspan(top)) {
      if (hot.current.empty()) continue;
      move(hot.key, hot.current.front(), home_of(hot.key));
      vacant_.push_back(hot.current.front());
      hot.current.clear();
    }
    for (HotKey& hot : keys.first(top)) {
      if (!hot.current.empty()) continue;
      hot.current.push_back(vacant_.back());
      vacant_.pop_back();
      move(hot.key, home_of(hot.key), hot.current.front());
    }
  }

  void move(KeyId key, NodeId from, NodeId to) {
    copy_key(pass_.nodes, key, from, to, move_cost_);
    drop_key(pass_.nodes, key, from);
    ++moved_keys_;
  }

  const Pass& pass_;
  Params params_;
  Detector detector_;
  std::size_t reserved_;
  std::uint64_t move_cost_;
  std::vector<NodeId> vacant_ = reserved_nodes();
  std::uint64_t moved_keys_ = 0;
};

void check_isolate(const Params& params, const Stage& stage) {
  const NodeId nodes = serving_count(*stage.cluster);
  if (params[kReserved] >= nodes) {
    throw UsageError(
        "isolate:reserved={} leaves no node for other keys; it needs at least {} "
        "nodes with weight, and there {} {}",
        params[kReserved], params[kReserved] + 1, nodes == 1 ? "is" : "are", nodes);
  }
  in_context("isolate, without its reserved nodes",
             [&] { check_stage(without_reserved(params, stage), &stage); });
}

KeyNotes note_homes(const Params& params, const Layout& layout) {
  // Only the end of the list has gone, so node ids stay the same.
  const auto rest =
      std::make_shared<const Layout>(without_reserved(params, layout.stage()), &layout);
  return {1, [rest](auto hashes, auto owners, auto notes) {
            rest->locate(hashes, notes);
            for (std::size_t i = 0; i < notes.size(); ++i)
              notes[i] = notes[i] == kNoNode ? owners[i] : notes[i];
          }};
}

MitigationTraits isolate_traits(const Params& params) {
  return {.state = DataPath::kMove, .detector = detection_kind(params)};
}

}  // namespace

MitigationInfo isolate_mitigation() {
  return {.name = "isolate",
          .summary = "reserves some of the nodes and moves each of the hottest keys to its own",
          .asks = "a hot-key detector, spare nodes, and a table of exceptions in every client",
          .params = followed_by({kReserved, kMoveCost}, detection_params()),
          .traits = isolate_traits,
          .check = check_isolate,
          .notes = note_homes,
          .build = make_layer<Isolate>};
}

}  // namespace skewbench::routing
