#pragma once

#include <skewbench/model/cluster.h>
#include <skewbench/model/load.h>
#include <skewbench/workloads/workload.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench {

/// The shape of a key: numbers, UUIDs and other ids are written `*`, as in `user:*:cart`.
void write_pattern(std::string_view key, std::string& pattern);

/// The patterns of one block's keys, which all the placements of a pass share.
struct alignas(64) BlockPatterns {
  std::vector<std::string> distinct;
  std::vector<std::uint32_t> of_key;

  void find(std::span<const std::string_view> keys);
};

struct PatternLoad {
  std::string pattern;
  std::vector<Load> by_node;  ///< On the primary; then one more, for keys with no live copy.
};

/// Sums load by pattern and node. Where there are more patterns than it has room for, as when keys
/// hold names, all are cut to fewer parts (`user:*`) until they fit. So the sums are exact, and the
/// result does not depend on the order of the blocks.
class PatternCounter {
 public:
  PatternCounter(NodeId nodes, unsigned workers);

  /// `holders` has `width` nodes for each key.
  void add(const KeyBlock& block, const BlockPatterns& patterns, std::span<const NodeId> holders,
           std::size_t width, unsigned worker);
  /// The 20 largest by that measure, the largest first.
  std::vector<PatternLoad> finish(Measure by);

 private:
  static constexpr int kUncut = 8;

  struct alignas(64) Sums {
    int parts = kUncut;
    std::map<std::string, std::vector<Load>, std::less<>> by_pattern;

    void take_in(const Sums& other);
    void cut_to(int fewer);
  };

  NodeId nodes_;
  std::size_t room_;
  std::vector<Sums> workers_;
};

}  // namespace skewbench
