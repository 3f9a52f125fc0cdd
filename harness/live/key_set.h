#pragma once

#include <skewbench/harness/engine/scenario.h>
#include <skewbench/model/replay.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench::live {

/// Every key of a workload, requested or not, and its requests in order. All of it is read before
/// a server is touched, so that damaged input leaves nothing to undo.
class KeySet {
 public:
  /// Throws if the keys do not fit `resources.memory`.
  KeySet(const Scenario& scenario, const Resources& resources);

  std::span<const std::string_view> names() const { return names_; }
  std::span<const std::uint64_t> requests() const { return requests_; }
  const WorkloadTotals& totals() const { return totals_; }

  const Replay& replay() const { return *replay_; }
  /// A key of the replay, as an index of names().
  std::uint32_t index_of(KeyIndex replayed) const { return index_of_replayed_[replayed]; }

  /// The owner of each of names().
  std::vector<NodeId> owners(const Layout& layout) const;

 private:
  void read_keys(const Resources& resources);
  void match_replay();

  std::unique_ptr<Workload> workload_;
  WorkloadTotals totals_;
  std::vector<std::vector<char>> texts_;
  std::vector<std::string_view> names_;
  std::vector<std::uint64_t> requests_;
  std::unique_ptr<Replay> replay_;
  std::vector<std::uint32_t> index_of_replayed_;
};

/// Calls `visit(first, size)` for consecutive blocks of at most kBlockKeys that cover `count`.
template <class Visit>
void in_blocks(std::size_t count, const Visit& visit) {
  for (std::size_t first = 0; first < count; first += kBlockKeys) {
    visit(first, std::min(kBlockKeys, count - first));
  }
}

}  // namespace skewbench::live
