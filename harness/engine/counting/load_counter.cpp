#include <skewbench/harness/engine/counting/key_load.h>
#include <skewbench/harness/engine/counting/load_counter.h>
#include <skewbench/harness/engine/counting/migration_counter.h>
#include <skewbench/strategies/logs.h>

#include <algorithm>

namespace skewbench {
namespace {

/// The records of a log move only with their whole partition, wherever their keys go from now on.
void move_logs(const Layout& from, const Layout& to, std::span<const Load> partitions,
               MigrationCounter& migration) {
  migration.forget_stored();
  const PartitionId kept = std::min(from.stage().dealt_partitions(), to.stage().dealt_partitions());
  for (PartitionId i = 0; i < kept; ++i) {
    migration.add(from.live_assignment()[i], to.live_assignment()[i],
                  {.stored_bytes = partitions[i].stored_bytes});
  }
}

}  // namespace

/// One worker's sums for one step.
struct alignas(64) LoadCounter::Sums {
  std::vector<Load> partitions;
  Holdings holdings;  // Filled here only by a layout without an assignment.
  std::optional<MigrationCounter> migration;
};

/// Where one block's keys are at one step.
struct LoadCounter::Placed {
  const Layout* layout = nullptr;
  std::vector<PartitionId> partitions;
  std::vector<NodeId> nodes;  // Without an assignment, all holders; otherwise room for owners.

  const NodeId* row(std::size_t key) const {
    return layout->has_assignment() ? layout->live_assignment().row(partitions[key]).data()
                                    : &nodes[key * layout->width()];
  }

  /// For a width of 1.
  const NodeId* owners() {
    if (layout->partitions_are_nodes()) return partitions.data();
    nodes.resize(partitions.size());
    layout->owners_of(partitions, nodes);
    return nodes.data();
  }
};

LoadCounter::LoadCounter(std::span<const Layout> layouts, bool with_flows, unsigned workers)
    : layouts_(layouts), with_flows_(with_flows), places_keys_{true}, sums_(workers) {
  for (std::size_t step = 1; step < layouts.size(); ++step) {
    places_keys_.push_back(!layouts[step].has_partitions_of(layouts[step - 1]));
    successions_.emplace_back(layouts[step - 1].cluster(), layouts[step].cluster());
  }
}

LoadCounter::LoadCounter(LoadCounter&&) noexcept = default;
LoadCounter::~LoadCounter() = default;

std::vector<LoadCounter::Sums>& LoadCounter::sums_of(unsigned worker) {
  std::vector<Sums>& sums = sums_[worker];
  for (std::size_t step = sums.size(); step < layouts_.size(); ++step) {
    const Layout& layout = layouts_[step];
    sums.push_back({std::vector<Load>(places_keys_[step] ? layout.assignment().size() : 0),
                    Holdings(layout.cluster().size())});
    if (step > 0) sums.back().migration.emplace(successions_[step - 1], with_flows_);
  }
  return sums;
}

void LoadCounter::add(const KeyBlock& block, const HashesOfStep& hashes, unsigned worker) {
  std::vector<Sums>& sums = sums_of(worker);
  thread_local std::array<Placed, 2> scratch;
  auto& [before, after] = scratch;
  for (std::size_t step = 0; step < layouts_.size(); ++step) {
    const Layout& layout = layouts_[step];
    if (!places_keys_[step]) {
      before.layout = &layout;
      continue;
    }
    after.layout = &layout;
    if (layout.has_assignment()) {
      after.partitions.resize(block.keys.size());
      layout.partition(block.keys, hashes(step), after.partitions);
      with_key_loads(block, [partitions = std::span(after.partitions),
                             totals = sums[step].partitions.data()](auto load_of) {
        for (std::size_t key = 0; key < partitions.size(); ++key)
          totals[partitions[key]] += load_of(key);
      });
    } else {
      const std::size_t width = layout.width();
      after.nodes.resize(block.keys.size() * width);
      layout.holders(block.keys, hashes(step), after.nodes);
      with_key_loads(block, [&, rows = std::span(after.nodes)](auto load_of) {
        sums[step].holdings.add_each(rows, width, load_of);
      });
    }
    if (step > 0) add_moves(block, step, before, after, sums[step]);
    std::swap(before, after);
  }
}

void LoadCounter::add_moves(const KeyBlock& block, std::size_t step, Placed& before, Placed& after,
                            Sums& sums) const {
  const Succession& nodes = successions_[step - 1];
  const std::size_t had = before.layout->width();
  const std::size_t has = after.layout->width();
  thread_local std::vector<std::uint32_t> storage;
  storage.resize(block.keys.size());
  const auto keys_that = [keys = storage.data(), count = storage.size()](auto differ) {
    std::size_t found = 0;
    for (std::uint32_t key = 0; key < count; ++key) {
      keys[found] = key;
      found += differ(key);
    }
    return std::span(keys, found);
  };

  if (had == 1 && has == 1) {
    const NodeId* const from = before.owners();
    const NodeId* const to = after.owners();
    const auto movers =
        nodes.keeps_ids()
            ? keys_that([=](std::size_t key) { return from[key] != to[key]; })
            : keys_that([&](std::size_t key) { return nodes.later_id(from[key]) != to[key]; });
    with_key_loads(block,
                   [&](auto load_of) { sums.migration->add_owners(movers, from, to, load_of); });
    return;
  }

  const auto differs = [&](std::size_t key) {
    if (had != has) return true;
    const NodeId* const from = before.row(key);
    const NodeId* const to = after.row(key);
    bool any = false;
    for (std::size_t rank = 0; rank < has; ++rank) any |= nodes.later_id(from[rank]) != to[rank];
    return any;
  };
  for (const std::uint32_t key : keys_that(differs)) {
    sums.migration->add(without_padding({before.row(key), had}),
                        without_padding({after.row(key), has}), load_of_key(block, key));
  }
}

void LoadCounter::add_partitions(std::span<const Load> loads) {
  for (std::size_t step = 1; step < layouts_.size(); ++step) {
    if (!places_keys_[step]) continue;
    throw UsageError(
        "--resize {}: it puts keys in other partitions, and --stats has no keys to follow",
        layouts_[step].stage().change);
  }
  std::ranges::copy(loads, sums_of(0)[0].partitions.begin());
}

LoadCounter::CountedSteps LoadCounter::finish(std::optional<double> write_share) {
  std::vector<Sums> sums = std::move(sums_of(0));
  for (std::vector<Sums>& worker : std::span(sums_).subspan(1)) {
    for (std::size_t step = 0; step < worker.size(); ++step) {
      Sums more = std::move(worker[step]);
      for (std::size_t i = 0; i < more.partitions.size(); ++i)
        sums[step].partitions[i] += more.partitions[i];
      sums[step].holdings += more.holdings;
      if (step > 0) sums[step].migration->take_in(*std::move(more.migration));
    }
  }

  CountedSteps outcome{.partitions = sums[0].partitions};
  std::vector<Load> partitions;
  for (std::size_t step = 0; step < layouts_.size(); ++step) {
    const Layout& layout = layouts_[step];
    const Assignment& live = layout.live_assignment();
    Sums now = std::move(sums[step]);
    if (step > 0 && places_keys_[step] && is_log(layout.stage().strategy->system))
      move_logs(layouts_[step - 1], layout, partitions, *now.migration);
    if (places_keys_[step]) partitions = std::move(now.partitions);
    for (PartitionId i = 0; i < partitions.size() && layout.has_assignment(); ++i) {
      now.holdings.add(live[i], partitions[i]);
      if (!places_keys_[step])
        now.migration->add(layouts_[step - 1].live_assignment()[i], live[i], partitions[i]);
    }
    if (step == 0 && !layout.has_assignment()) {
      const std::vector<Load> by_node = now.holdings.by_primary();
      for (PartitionId i = 0; i < partitions.size(); ++i)
        outcome.partitions[i] = by_node[layout.assignment().row(i)[0]];
    }

    StepResult& result = outcome.steps.emplace_back(StepResult{
        .loads = now.holdings.by_node({layout.stage().reads, layout.stage().copies, write_share},
                                      layout.cluster()),
        .fair_shares = layout.cluster().fair_shares()});
    result.offered = result.loads.once;
    result.offered.keys = result.loads.all_copies.keys + result.loads.unavailable.keys;
    result.offered.stored_bytes =
        result.loads.all_copies.stored_bytes + result.loads.unavailable.stored_bytes;
    if (step > 0) result.migration = now.migration->finish();
  }
  return outcome;
}

}  // namespace skewbench
