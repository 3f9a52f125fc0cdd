#include <skewbench/core/error.h>
#include <skewbench/core/numbers.h>
#include <skewbench/workloads/shuffled_counts.h>
#include <skewbench/workloads/traces/ordering/trace_replay.h>

#include <algorithm>
#include <optional>

namespace skewbench {
namespace {

class TraceReplay final : public Replay {
 public:
  TraceReplay(const KeyTable& table, const RequestOrder& order, const WorkloadTotals& totals,
              std::uint64_t warmup, std::uint64_t seed)
      : table_(table),
        order_(order),
        requests_(totals.requests),
        warmup_(warmup),
        has_operations_(totals.writes.has_value()),
        has_sizes_(totals.bytes.has_value()),
        has_times_(totals.seconds && totals.has_order) {
    entries_.reserve(table.size());
    table.for_each([&](const KeyEntry& entry) { entries_.push_back(&entry); });
    // Reads and writes are shuffled as separate items, so that each key keeps its own mix.
    if (!totals.has_order) {
      shuffled_.emplace(order.count_accesses(table.size()), RandomStream(seed, "trace order"));
    }
  }

  std::uint64_t warmup() const override { return warmup_; }
  std::uint64_t measured() const override { return requests_ - warmup_; }
  KeyIndex key_count() const override { return entries_.size(); }

  void read_keys(std::uint64_t position, std::span<KeyIndex> keys) const override {
    read_accesses(position, keys);
    for (KeyIndex& key : keys) key /= 2;
  }

  bool read_writes(std::uint64_t position, std::span<std::uint8_t> writes) const override {
    if (!has_operations_) return false;
    std::vector<KeyAccess> accesses(writes.size());
    read_accesses(position, accesses);
    std::ranges::transform(accesses, writes.begin(), [](KeyAccess access) { return access % 2; });
    return true;
  }

  bool read_times(std::uint64_t position, std::span<double> seconds) const override {
    return has_times_ && order_.origins.read_times(position, seconds);
  }
  double tick_seconds() const override { return order_.origins.tick_seconds(); }

  std::uint32_t client_count() const override {
    return shuffled_ ? 0 : order_.origins.client_count();
  }

  void read_clients(std::uint64_t position, std::span<std::uint32_t> clients) const override {
    order_.origins.read_clients(position, clients);
  }

  std::vector<double> request_sizes() const override {
    std::vector<double> sizes(has_sizes_ ? entries_.size() : 0);
    for (std::size_t key = 0; key < sizes.size(); ++key) {
      const auto bytes = static_cast<double>(table_.get(*entries_[key], KeyColumn::kBytes));
      sizes[key] = bytes / static_cast<double>(std::max<std::uint64_t>(entries_[key]->requests, 1));
    }
    return sizes;
  }

  void name_keys(std::span<const KeyIndex> keys, KeyNames& names) const override {
    names.keys.resize(keys.size());
    std::ranges::transform(keys, names.keys.begin(),
                           [&](KeyIndex key) { return entries_[key]->key(); });
  }

  std::vector<KeyShare> true_shares(std::uint64_t /*position*/, double least) const override {
    std::vector<KeyShare> shares;
    for (const KeyEntry* entry : entries_) {
      const double share = static_cast<double>(entry->requests) / static_cast<double>(requests_);
      if (share >= least) shares.push_back({entry->index, share});
    }
    std::ranges::sort(shares, {},
                      [](const KeyShare& hot) { return std::pair(-hot.share, hot.key); });
    return shares;
  }

 private:
  void read_accesses(std::uint64_t position, std::span<KeyAccess> accesses) const {
    if (shuffled_) {
      shuffled_->read(position, accesses);
    } else {
      order_.read(position, accesses);
    }
  }

  const KeyTable& table_;
  const RequestOrder& order_;
  std::uint64_t requests_;
  std::uint64_t warmup_;
  bool has_operations_;
  bool has_sizes_;
  bool has_times_;
  std::vector<const KeyEntry*> entries_;
  std::optional<ShuffledCounts> shuffled_;
};

}  // namespace

std::unique_ptr<Replay> replay_trace(const KeyTable& table, const RequestOrder& order,
                                     const WorkloadTotals& totals, std::uint64_t warmup,
                                     std::uint64_t seed) {
  if (warmup >= totals.requests) {
    throw UsageError("--warmup {} leaves nothing to measure: the trace has {} requests", warmup,
                     with_commas(totals.requests));
  }
  return std::make_unique<TraceReplay>(table, order, totals, warmup, seed);
}

}  // namespace skewbench
