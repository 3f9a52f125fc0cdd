#pragma once

#include <skewbench/model/load.h>
#include <skewbench/strategies/hash.h>
#include <skewbench/workloads/workload.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace skewbench {

/// Keys that share a hash tag, and so cannot be parted.
struct HotTag {
  std::string tag;
  KeyHash hash = 0;
  Load load;
};

/// Finds the tags that have over 0.5% of any measure, in the blocks of a scan. The result does not
/// depend on their order.
///
/// There may be as many tags as keys, so tags are summed in a fixed number of cells. A tag's
/// figure therefore includes about 1/16,384 of the load of all other tags.
class TagCounter {
 public:
  /// `marks` is Hasher::tag.
  TagCounter(std::string marks, unsigned workers) : marks_(std::move(marks)), workers_(workers) {}

  void add(const KeyBlock& block, std::span<const KeyHash> hashes, unsigned worker);
  /// `all` is the load of the whole scan. The most requested come first.
  /// `squares` gets the sum of the squares of all tags' shares, which tells how lumpy they are.
  std::vector<HotTag> finish(const Load& all, ByMeasure<double>& squares) const;

 private:
  struct TagCell {
    HotTag sum;  // Named after the tag of its hottest key.
    std::uint64_t hottest_key = 0;

    void add(std::string_view tag, KeyHash hash, const Load& load, std::uint64_t key_requests);
  };

  std::string marks_;
  std::vector<std::vector<TagCell>> workers_;
};

}  // namespace skewbench
