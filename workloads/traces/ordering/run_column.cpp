#include <skewbench/core/varint.h>
#include <skewbench/workloads/traces/ordering/run_column.h>

#include <algorithm>
#include <bit>
#include <iterator>

namespace skewbench {
namespace {

constexpr std::size_t kRunBlockBytes = 4096;

/// Gives small steps in either direction small numbers. It is its own inverse.
std::uint64_t folded(std::uint64_t step) { return step % 2 == 0 ? step : ~step | 1; }

}  // namespace

void RunColumn::start_run(std::uint64_t value) {
  put_varint(last_.end - last_.start, std::back_inserter(last_block_));
  put_varint(folded(std::rotl(value - last_.value, 1)), std::back_inserter(last_block_));
  last_ = {last_.end, last_.end, value};
  if (last_block_.size() < kRunBlockBytes) return;
  blocks_.push_back({last_.start, value, spool_.append<char>(last_block_) + last_block_.size()});
  last_block_.clear();
}

void RunColumn::visit(std::uint64_t start, std::uint64_t end,
                      const std::function<void(const ValueRun&)>& visitor) const {
  std::vector<char> spooled;
  for (auto block = std::ranges::upper_bound(blocks_, start, {}, &RunBlock::start) - 1;
       block != blocks_.end() && block->start < end; ++block) {
    const bool is_last = block + 1 == blocks_.end();
    if (!is_last) {
      spooled.resize(block[1].offset - block->offset);
      spool_.read<char>(block->offset, spooled);
    }
    const auto& bytes = is_last ? last_block_ : spooled;
    ValueRun run{block->start, block->start, block->value};
    for (const char* at = bytes.data(); at != bytes.data() + bytes.size() && run.start < end;) {
      run.end += take_varint(at);
      if (run.end > start) visitor(run);
      run = {run.end, run.end, run.value + std::rotr(folded(take_varint(at)), 1)};
    }
  }
  if (last_.start < end) visitor(last_);
}

}  // namespace skewbench
