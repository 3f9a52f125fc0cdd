#include <skewbench/workloads/traces/ordering/run_column.h>

#include <algorithm>
#include <bit>

namespace skewbench {
namespace {

constexpr std::size_t kRunBlockBytes = 4096;

void put_varint(std::uint64_t number, std::vector<std::uint8_t>& bytes) {
  for (; number >= 0x80; number >>= 7) bytes.push_back(number | 0x80);
  bytes.push_back(number);
}

std::uint64_t take_varint(const std::uint8_t*& bytes) {
  std::uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    number |= std::uint64_t{*bytes & 0x7FU} << shift;
    if (*bytes++ < 0x80) return number;
  }
}

/// Gives small steps in either direction small numbers. It is its own inverse.
std::uint64_t folded(std::uint64_t step) { return step % 2 == 0 ? step : ~step | 1; }

}  // namespace

void RunColumn::start_run(std::uint64_t value) {
  put_varint(last_.end - last_.start, last_block_);
  put_varint(folded(std::rotl(value - last_.value, 1)), last_block_);
  last_ = {last_.end, last_.end, value};
  if (last_block_.size() < kRunBlockBytes) return;
  blocks_.push_back(
      {last_.start, value, spool_.append<std::uint8_t>(last_block_) + last_block_.size()});
  last_block_.clear();
}

void RunColumn::visit(std::uint64_t start, std::uint64_t end,
                      const std::function<void(const Run&)>& visitor) const {
  std::vector<std::uint8_t> spooled;
  for (auto block = std::ranges::upper_bound(blocks_, start, {}, &Block::start) - 1;
       block != blocks_.end() && block->start < end; ++block) {
    const bool is_last = block + 1 == blocks_.end();
    if (!is_last) {
      spooled.resize(block[1].offset - block->offset);
      spool_.read<std::uint8_t>(block->offset, spooled);
    }
    const auto& bytes = is_last ? last_block_ : spooled;
    Run run{block->start, block->start, block->value};
    for (const std::uint8_t* at = bytes.data();
         at != bytes.data() + bytes.size() && run.start < end;) {
      run.end += take_varint(at);
      if (run.end > start) visitor(run);
      run = {run.end, run.end, run.value + std::rotr(folded(take_varint(at)), 1)};
    }
  }
  if (last_.start < end) visitor(last_);
}

}  // namespace skewbench
