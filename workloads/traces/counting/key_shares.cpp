#include <skewbench/workloads/traces/counting/key_shares.h>
#include <skewbench/workloads/traces/request_batch.h>

namespace skewbench {

static_assert(sizeof(HashedKey) == 32 && kBlockKeys <= UINT16_MAX);

[[gnu::flatten]] void KeyShares::deal(const RequestBatch& batch, std::size_t tables) {
  if (stride_ < batch.most_rows) {
    // Shares that lie a power of two apart would compete for the same places in the cache.
    stride_ = batch.most_rows + 14;
    // NOLINTNEXTLINE(*-c-arrays)
    keys_ = std::make_unique_for_overwrite<HashedKey[]>(kMostKeyTables * stride_);
  }
  std::array<HashedKey*, kMostKeyTables> ends;
  for (std::size_t table = 0; table < ends.size(); ++table)
    ends[table] = keys_.get() + table * stride_;

  const auto deal_rows = [&](const auto& add_amounts) {
    for (std::uint16_t row = 0;
         const std::string_view key : std::span(batch.keys).first(batch.size)) {
      const KeyWords words = key.size() <= sizeof(KeyWords)
                                 ? key_words(key)
                                 : KeyWords{std::bit_cast<std::uint64_t>(key.data())};
      const std::uint64_t hash = counting_hash(key);
      HashedKey& dealt = *ends[hash & (tables - 1)]++;
      dealt = {.words = words,
               .bucket_bits = HashedKey::bucket_bits_of(hash),
               .length = static_cast<std::uint32_t>(key.size()),
               .row = row,
               .tag = HashedKey::tag_of(hash)};
      add_amounts(dealt, row++);
    }
  };
  if (!batch.amounts_used && !batch.events_used) {
    deal_rows([](HashedKey& /*dealt*/, std::size_t /*row*/) {});
  } else {
    deal_rows([requests = batch.requests.data(), bytes = batch.bytes.data(),
               sizes = batch.sizes.data(),
               writes = batch.writes.data()](HashedKey& dealt, std::size_t row) {
      const bool is_one = requests[row] == 1 && bytes[row] == sizes[row];
      dealt.size = std::min<std::uint64_t>(is_one ? sizes[row] : UINT64_MAX, HashedKey::kSeeBatch);
      dealt.is_write = writes[row] > 0;
    });
  }
  ends_ = ends;
}

}  // namespace skewbench
