#include <skewbench/harness/engine/counting/key_load.h>
#include <skewbench/harness/engine/counting/workload_pass.h>
#include <skewbench/harness/engine/counting/worst_failure.h>
#include <skewbench/harness/engine/course.h>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <mutex>
#include <numeric>
#include <set>

namespace skewbench {
namespace {

/// What is lost, and then the peak. More is worse.
using Damage = std::pair<std::uint64_t, double>;
using HolderList = absl::InlinedVector<NodeId, 4>;

/// Load, summed by the nodes that hold it.
struct HeldLoads {
  Assignment holders;
  std::vector<Load> loads;
};

HeldLoads sum_by_holders(OpenSource& source, const Layout& layout, const Resources& resources) {
  if (layout.has_assignment()) {
    const PassJob job{.layouts = {&layout, 1}};
    PassOutcome outcome = run_pass(source, {&job, 1}, {}, {}, resources);
    return {layout.live_assignment(), std::move(outcome.jobs[0].start.partitions)};
  }

  constexpr double kBytesPerList = 250;
  MemoryBudget memory(room_for_layouts(resources.memory), "finding the worst failure needs",
                      "name the failure");
  std::size_t most = 0;
  std::mutex mutex;
  absl::flat_hash_map<HolderList, Load> sums;
  const auto add = [&](const KeyBlock& block, unsigned /*worker*/) {
    std::vector<KeyHash> hashes(block.keys.size());
    std::vector<NodeId> holders(hashes.size() * layout.width());
    layout.hasher().batch(block.keys, hashes);
    layout.holders(block.keys, hashes, holders);
    const std::scoped_lock lock(mutex);
    for (std::size_t key = 0; key < hashes.size(); ++key) {
      const auto row = std::span(holders).subspan(key * layout.width(), layout.width());
      sums[HolderList(row.begin(), row.end())] += load_of_key(block, key);
    }
    memory.claim_growth(sums.size(), most, kBytesPerList);
  };
  source.workload->scan({.counted = add}, resources);

  // In order, so that rounding does not depend on the threads.
  std::vector<std::pair<HolderList, Load>> sorted(sums.begin(), sums.end());
  std::ranges::sort(sorted, std::less(), &std::pair<HolderList, Load>::first);
  HeldLoads held{.holders = {layout.width()}};
  for (const auto& [row, load] : sorted) {
    held.holders.places.insert(held.holders.places.end(), row.begin(), row.end());
    held.loads.push_back(load);
  }
  return held;
}

/// Judges failures in which each key goes on with its other holders. Each costs only as much as
/// the failed nodes hold.
class Survivors {
 public:
  /// With `are_heirs`, the holders after the first have nothing until it fails.
  Survivors(HeldLoads held, const Layout& layout, const Harm& harm, bool are_heirs)
      : held_(std::move(held)),
        cluster_(layout.cluster()),
        harm_(harm),
        serving_{layout.stage().reads, layout.stage().copies, harm.write_share},
        are_heirs_(are_heirs),
        work_(cluster_.size()),
        rows_on_(cluster_.size()),
        busiest_(cluster_.size()) {
    for (PartitionId row = 0; row < held_.loads.size(); ++row) {
      charge(held_.holders[row], held_.loads[row], [&](NodeId node, double work) {
        work_[node] += work;
        rows_on_[node].push_back(row);
      });
    }
    std::iota(busiest_.begin(), busiest_.end(), 0);
    std::ranges::sort(busiest_, std::greater(),
                      [&](NodeId node) { return per_size(node, work_[node]); });
  }

  Damage damage_of(const change::Fail& failure, NodeId node) const {
    const auto fails = [&](NodeId any) {
      return failure.is_zone ? cluster_[any].zone == failure.name : any == node;
    };
    std::vector<PartitionId> rows = failure.is_zone ? std::vector<PartitionId>() : rows_on_[node];
    for (PartitionId row = 0; failure.is_zone && row < held_.loads.size(); ++row) {
      if (std::ranges::any_of(held_.holders[row], fails)) rows.push_back(row);
    }

    Damage damage;
    absl::flat_hash_map<NodeId, double> changes;
    for (const PartitionId row : rows) {
      HolderList left;
      std::ranges::remove_copy_if(held_.holders[row], std::back_inserter(left), fails);
      if (left.empty()) damage.first += amount_of(held_.loads[row], harm_.lost);
      charge(held_.holders[row], held_.loads[row],
             [&](NodeId any, double work) { changes[any] -= work; });
      charge(left, held_.loads[row], [&](NodeId any, double work) { changes[any] += work; });
    }
    for (const auto& [changed, change] : changes) {
      if (!fails(changed))
        damage.second = std::max(damage.second, per_size(changed, work_[changed] + change));
    }
    const auto untouched = std::ranges::find_if(
        busiest_, [&](NodeId any) { return !fails(any) && !changes.contains(any); });
    if (untouched != busiest_.end())
      damage.second = std::max(damage.second, per_size(*untouched, work_[*untouched]));
    return damage;
  }

 private:
  template <class Add>
  void charge(std::span<const NodeId> live, const Load& load, const Add& add) const {
    if (are_heirs_) live = live.first(std::min<std::size_t>(live.size(), 1));
    for (std::size_t rank = 0; rank < live.size(); ++rank) {
      add(live[rank], static_cast<double>(serving_.work(load, harm_.by, rank, live.size())));
    }
  }

  double per_size(NodeId node, double work) const {
    return cluster_[node].size() == 0 ? 0 : work / cluster_[node].size();
  }

  HeldLoads held_;
  const Cluster& cluster_;
  Harm harm_;
  Serving serving_;
  bool are_heirs_;
  std::vector<double> work_;
  std::vector<std::vector<PartitionId>> rows_on_;
  std::vector<NodeId> busiest_;
};

std::vector<Damage> damages_one_by_one(OpenSource& source, const Layout& layout,
                                       std::span<const change::Fail> failures, const Harm& harm,
                                       const Resources& resources) {
  constexpr std::size_t kMostPlacements = 2048;
  constexpr double kBytesAtOnce = 16 << 20;
  if (failures.size() > kMostPlacements) {
    throw UsageError(
        "{} must place every key again for each failure, and there are {}, past the limit of {}; "
        "name one",
        layout.stage().strategy->name, with_commas(failures.size()), with_commas(kMostPlacements));
  }
  const double each = layout.table_bytes() + 3 * cluster_bytes(layout.cluster().size());
  const auto at_once = static_cast<std::size_t>(std::max(2.0, kBytesAtOnce / each));

  std::vector<Damage> damages;
  while (damages.size() < failures.size()) {
    std::vector<std::optional<Layout>> layouts(std::min(at_once, failures.size() - damages.size()));
    std::vector<PassJob> jobs(layouts.size());
    parallel_for(layouts.size(), resources.threads, [&](std::size_t i, unsigned /*worker*/) {
      Stage stage = layout.stage();
      stage.cluster =
          std::make_shared<const Cluster>(changed(layout.cluster(), failures[damages.size() + i]));
      jobs[i].layouts = {&layouts[i].emplace(std::move(stage), &layout), 1};
    });
    const PassOutcome outcome = run_pass(source, jobs, {}, {}, resources);
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      const Cluster& cluster = layouts[i]->cluster();
      damages.emplace_back(0, peak_per_size(outcome.jobs[i].steps[0].loads, harm.by, cluster));
    }
  }
  return damages;
}

}  // namespace

std::vector<change::Fail> possible_failures(const Cluster& cluster, WorstFailure kind) {
  std::vector<change::Fail> failures;
  std::set<std::string_view> seen;
  for (NodeId node = 0; node < cluster.size(); ++node) {
    if (cluster[node].health != Health::kUp || cluster[node].weight == 0) continue;
    const std::string& name = kind.is_zone ? cluster[node].zone : cluster[node].name;
    if (!name.empty() && seen.insert(name).second) failures.push_back({name, kind.is_zone});
  }
  if (failures.empty())
    throw UsageError("the nodes have no zones; give --zones N, or a zone column");
  changed(cluster, failures[0]);  // Refuses a failure that leaves nothing.
  return failures;
}

change::Fail worst_failure(OpenSource& source, const Layout& layout, WorstFailure kind,
                           const Harm& harm, const Resources& resources) {
  const Cluster& cluster = layout.cluster();
  const std::vector<change::Fail> failures = possible_failures(cluster, kind);
  const bool closes_up = layout.stage().closes_up();
  const std::optional<Layout> heirs =
      closes_up && !kind.is_zone ? layout.with_heirs() : std::nullopt;

  std::vector<Damage> damages;
  if (closes_up && !heirs) {
    damages = damages_one_by_one(source, layout, failures, harm, resources);
  } else {
    const Survivors survivors(sum_by_holders(source, heirs ? *heirs : layout, resources), layout,
                              harm, closes_up);
    for (NodeId node = 0; const change::Fail& failure : failures) {
      while (!kind.is_zone && cluster[node].name != failure.name) ++node;
      damages.push_back(survivors.damage_of(failure, node));
    }
  }
  return failures[std::ranges::max_element(damages) - damages.begin()];
}

}  // namespace skewbench
