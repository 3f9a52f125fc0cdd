#pragma once

#include <skewbench/harness/engine/counting/key_load.h>
#include <skewbench/model/cluster.h>

#include <string>
#include <vector>

namespace skewbench {

/// The heaviest key of each partition. The result does not depend on the order of the blocks.
class TopKeyFinder {
 public:
  TopKeyFinder(PartitionId partitions, Measure by, unsigned workers)
      : partitions_(partitions), by_(by), workers_(workers) {}

  void add(const KeyBlock& block, std::span<const PartitionId> partitions, unsigned worker) {
    if (block.partial) return;
    std::vector<Heaviest>& mine = workers_[worker];
    mine.resize(partitions_);
    for (std::size_t i = 0; i < partitions.size(); ++i) {
      const Load load = load_of_key(block, i);
      mine[partitions[i]].offer({amount_of(load, by_), load.requests, load.stored_bytes},
                                block.keys[i]);
    }
  }

  /// Nothing for a partition that nothing was asked of.
  std::vector<std::optional<std::string>> finish() {
    std::vector<Heaviest> all(partitions_);
    for (const std::vector<Heaviest>& worker : workers_) {
      for (std::size_t i = 0; i < worker.size(); ++i) all[i].offer(worker[i].weight, worker[i].key);
    }
    std::vector<std::optional<std::string>> keys(partitions_);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (all[i].weight != Weight()) keys[i] = std::move(all[i].key);
    }
    return keys;
  }

 private:
  using Weight = std::array<std::uint64_t, 3>;

  struct Heaviest {
    Weight weight{};
    std::string key;

    void offer(const Weight& other, std::string_view other_key) {
      if (other < weight || (other == weight && other_key >= key)) return;
      weight = other;
      key = other_key;
    }
  };

  PartitionId partitions_;
  Measure by_;
  std::vector<std::vector<Heaviest>> workers_;
};

}  // namespace skewbench
