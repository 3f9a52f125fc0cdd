#include <skewbench/workloads/traces/merging/held_rows.h>

#include <algorithm>
#include <memory>

namespace skewbench {

void HeldRows::append(const RequestBatch& batch, std::size_t first) {
  if (first == batch.size) return;
  const std::size_t most = batch.text_used +
                           batch.size * (kLongestHead + sizeof(Amounts) + sizeof(ClientHash)) +
                           kKeyPadding;
  const auto buffer = std::make_unique_for_overwrite<char[]>(most);  // NOLINT(*-c-arrays)
  char* end = buffer.get();
  const auto put = [&](const void* data, std::size_t bytes) {
    std::memcpy(end, data, bytes);
    end += bytes;
  };
  std::int64_t last_time = last_time_;
  for (std::size_t i = first; i < batch.size; ++i) {
    const TraceRow row = batch.row(i);
    const bool has_amounts = row.count != 1 || row.size != 0 || row.bytes != 0;
    const bool has_client = row.client != kNoClient;
    const std::size_t length =
        row.key.size() + (has_amounts ? sizeof(Amounts) : 0) + (has_client ? sizeof row.client : 0);
    const auto shape =
        static_cast<std::uint32_t>(length * kLengthUnit + (row.write ? kIsWrite : 0) +
                                   (has_amounts ? kHasAmounts : 0) + (has_client ? kHasClient : 0));
    std::int32_t step = 0;
    const bool fits =
        !__builtin_sub_overflow(row.time, last_time, &step) && shape < kWholeHeadFollows;
    last_time = row.time;
    const ShortHead brief{step, fits ? static_cast<std::uint16_t>(shape) : kWholeHeadFollows};
    put(&brief, sizeof brief);
    const Head head{row.time, shape};
    if (!fits) put(&head, sizeof head);
    const Amounts amounts{row.count, row.size, row.bytes};
    if (has_amounts) put(&amounts, sizeof amounts);
    if (has_client) put(&row.client, sizeof row.client);
    copy_padded_key(row.key, end);
    end += row.key.size();
  }
  last_time_ = last_time;
  const std::span<const char> bytes(buffer.get(), end);
  extents_.push_back({spool_->append(bytes), bytes.size()});
}

std::size_t HeldRows::Reader::read(std::span<char> out) {
  if (extents_.empty()) return 0;
  const Extent extent = extents_.front();
  out = out.first(std::min<std::uint64_t>(out.size(), extent.bytes - done_));
  spool_.read(extent.offset + done_, out);
  done_ += out.size();
  if (done_ == extent.bytes) {
    extents_ = extents_.subspan(1);
    done_ = 0;
  }
  return out.size();
}

}  // namespace skewbench
