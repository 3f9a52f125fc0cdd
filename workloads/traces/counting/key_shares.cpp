#include <skewbench/core/vectorized.h>
#include <skewbench/workloads/traces/counting/key_shares.h>
#include <skewbench/workloads/traces/request_batch.h>

#include <cstring>

namespace skewbench {
namespace {

static_assert(sizeof(HashedKey) == 32 && kBlockKeys <= UINT16_MAX);

/// They stay in the nearest cache from step to step, and a byte can count them.
constexpr std::size_t kRowsDealtAtOnce = 128;

using ShareEnds = std::array<HashedKey*, kMostKeyTables>;

[[gnu::noinline, gnu::flatten]] void store_long_keys(std::span<const std::string_view> keys,
                                                     KeyWords* words) {
  // Listed first, since a branch on the length is often mispredicted.
  std::array<std::uint8_t, kRowsDealtAtOnce> rows;
  std::size_t count = 0;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    rows[count] = i;
    count += keys[i].size() > sizeof(KeyWords);
  }
  for (const std::size_t i : std::span(rows).first(count)) store_table_words(keys[i], words[i]);
}

/// Each step is a short loop of its own, which a processor runs faster than one long loop. Returns
/// whether the rows are usual.
template <bool kHasAmounts>
bool deal_rows(const RequestBatch& batch, std::size_t first, std::size_t tables, ShareEnds& ends) {
  const std::size_t count = std::min(kRowsDealtAtOnce, batch.size - first);
  const std::string_view* const keys = batch.keys.data() + first;
  alignas(64) std::array<KeyWords, kRowsDealtAtOnce> words;
  std::size_t longest = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    longest = std::max(longest, keys[i].size());
    store_key_words(keys[i].substr(0, sizeof(KeyWords)), words[i]);
  }
  const bool are_short = longest <= sizeof(KeyWords);
  if (!are_short) store_long_keys({keys, count}, words.data());

  alignas(64) std::array<std::uint64_t, kRowsDealtAtOnce> hashes;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i)
    hashes[i] = table_hash(words[i], are_short || keys[i].size() <= sizeof(KeyWords));

  alignas(64) std::array<RowBits, kRowsDealtAtOnce> bits;
  std::uint64_t sizes_and_one = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = first + i;
    std::uint64_t size = 0;
    if constexpr (kHasAmounts) {
      const std::uint64_t odd = (batch.requests[row] ^ 1) | (batch.bytes[row] ^ batch.sizes[row]);
      size = std::min(batch.sizes[row] | -std::uint64_t{odd != 0}, RowBits::kSeeBatch);
      sizes_and_one |= size + 1;
    }
    bits[i] =
        RowBits(hashes[i], tables, row, keys[i].size(), size, kHasAmounts && batch.writes[row] > 0);
  }

  // A byte of `dealt` counts each share's rows. In memory, each count would wait for the last.
  std::uint64_t dealt = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t table = bits[i].table();
    HashedKey& key = ends[table][static_cast<std::uint8_t>(dealt >> 8 * table)];
    // Whole halves: left to itself, GCC would put each together from its words.
    std::memcpy(static_cast<RowBits*>(&key), &bits[i], sizeof bits[i]);
    std::memcpy(key.words.data(), &words[i], sizeof words[i]);
    dealt += std::uint64_t{1} << 8 * table;
  }
  for (std::size_t table = 0; table < ends.size(); ++table)
    ends[table] += static_cast<std::uint8_t>(dealt >> 8 * table);
  return are_short && sizes_and_one <= RowBits::kSeeBatch;
}

}  // namespace

void KeyShares::deal(const RequestBatch& batch, std::size_t tables) {
  if (stride_ < batch.most_rows) {
    // Shares that lie a power of two apart would compete for the same places in the cache.
    stride_ = batch.most_rows + 14;
    // NOLINTNEXTLINE(*-c-arrays)
    keys_ = std::make_unique_for_overwrite<HashedKey[]>(kMostKeyTables * stride_);
  }
  ShareEnds ends;
  for (std::size_t table = 0; table < ends.size(); ++table)
    ends[table] = keys_.get() + table * stride_;
  are_usual_ = vectorized([&batch, &ends, tables] {
    bool are_usual = true;
    for (std::size_t first = 0; first < batch.size; first += kRowsDealtAtOnce) {
      are_usual &= batch.amounts_used || batch.events_used
                       ? deal_rows<true>(batch, first, tables, ends)
                       : deal_rows<false>(batch, first, tables, ends);
    }
    return are_usual;
  });
  ends_ = ends;
}

}  // namespace skewbench
