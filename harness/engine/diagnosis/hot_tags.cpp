#include <skewbench/harness/engine/counting/key_load.h>
#include <skewbench/harness/engine/diagnosis/hot_tags.h>
#include <skewbench/strategies/hashes/checksums.h>
#include <skewbench/strategies/systems/hash_tag.h>

#include <algorithm>

namespace skewbench {

void TagCounter::TagCell::add(std::string_view tag, KeyHash hash, const Load& load,
                              std::uint64_t key_requests) {
  sum.load += load;
  if (tag.empty()) return;
  if (sum.tag.empty() || key_requests > hottest_key ||
      (key_requests == hottest_key && tag < sum.tag)) {
    hottest_key = key_requests;
    sum.tag = tag;
    sum.hash = hash;
  }
}

void TagCounter::add(const KeyBlock& block, std::span<const KeyHash> hashes, unsigned worker) {
  constexpr std::size_t kTagCells = 16'384;
  std::vector<TagCell>& cells = workers_[worker];
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    const auto tag = hash_tag_of(block.keys[i], marks_[0], marks_[1]);
    if (!tag) continue;
    cells.resize(kTagCells);
    cells[crc32_of(*tag) % kTagCells].add(*tag, hashes[i], load_of_key(block, i),
                                          block.requests[i]);
  }
}

std::vector<HotTag> TagCounter::finish(const Load& all, ByMeasure<double>& squares) const {
  constexpr std::uint64_t kLeastHotTag = 200;
  std::vector<TagCell> cells;
  for (const std::vector<TagCell>& worker : workers_) {
    cells.resize(std::max(cells.size(), worker.size()));
    for (std::size_t i = 0; i < worker.size(); ++i) {
      const HotTag& sum = worker[i].sum;
      cells[i].add(sum.tag, sum.hash, sum.load, worker[i].hottest_key);
    }
  }
  std::vector<HotTag> tags;
  for (TagCell& cell : cells) {
    for (const MeasureInfo& info : kMeasures) {
      const double share = static_cast<double>(cell.sum.load.*info.amount) /
                           static_cast<double>(std::max<std::uint64_t>(all.*info.amount, 1));
      squares[info.measure] += share * share;
    }
    const auto stands_out = [&](const MeasureInfo& info) {
      return cell.sum.load.*info.amount > all.*info.amount / kLeastHotTag;
    };
    if (std::ranges::any_of(kMeasures, stands_out)) tags.push_back(std::move(cell.sum));
  }
  std::ranges::stable_sort(tags, std::greater(),
                           [](const HotTag& tag) { return tag.load.requests; });
  return tags;
}

}  // namespace skewbench
