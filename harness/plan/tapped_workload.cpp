#include <skewbench/core/random.h>
#include <skewbench/harness/engine/counting/key_load.h>
#include <skewbench/harness/plan/tapped_workload.h>
#include <skewbench/model/replay.h>

#include <algorithm>

namespace skewbench {
namespace {

constexpr std::size_t kMostPeriods = 16;
constexpr std::size_t kMostPeriodBytes = std::size_t{64} << 20;
constexpr std::size_t kMostWeighedKeys = std::size_t{1} << 20;

class TappedWorkload final : public Workload {
 public:
  TappedWorkload(std::shared_ptr<Workload> workload, Scan tap)
      : workload_(std::move(workload)), tap_(std::move(tap)) {}

  WorkloadTotals scan(const Scan& scan, const Resources& resources) override {
    Scan both = scan;
    chain(both.counted, tap_.counted);
    chain(both.ordered, tap_.ordered);
    return workload_->scan(both, resources);
  }

  std::unique_ptr<Replay> replay(std::uint64_t warmup, std::uint64_t seed,
                                 const Resources& resources) const override {
    return workload_->replay(warmup, seed, resources);
  }

 private:
  template <class Callback>
  static void chain(Callback& first, const Callback& second) {
    if (!second) return;
    first = [first, second](const auto&... arguments) {
      if (first) first(arguments...);
      second(arguments...);
    };
  }

  std::shared_ptr<Workload> workload_;
  Scan tap_;
};

void add_period(const std::vector<Load>& period, std::vector<Load>& sums) {
  for (std::size_t partition = 0; partition < sums.size(); ++partition)
    sums[partition] += period[partition];
}

double priority_of(const WeighedKey& key) {
  return key.amount / unit_interval(seeded_mix(key.hash, 0));
}

}  // namespace

std::shared_ptr<Workload> tapped(std::shared_ptr<Workload> workload, Scan tap) {
  return std::make_shared<TappedWorkload>(std::move(workload), std::move(tap));
}

void Periods::add(const KeyBlock& block) {
  const PartitionId count = layout_.assignment().size();
  const std::size_t most =
      2 * std::clamp<std::size_t>(kMostPeriodBytes / sizeof(Load) / count / 2, 2, kMostPeriods / 2);
  std::vector<KeyHash> hashes(block.keys.size());
  std::vector<PartitionId> partitions(hashes.size());
  layout_.hasher().batch(block.keys, hashes);
  layout_.partition(block.keys, hashes, partitions);
  for (std::size_t row = 0; row < partitions.size(); ++row, ++rows_) {
    if (rows_ == length_ * most) {
      for (std::size_t i = 0; i < most; i += 2) {
        add_period(periods_[i + 1], periods_[i]);
        std::swap(periods_[i / 2], periods_[i]);
      }
      periods_.resize(most / 2);
      length_ *= 2;
    }
    if (rows_ == length_ * periods_.size()) periods_.emplace_back(count);
    periods_.back()[partitions[row]] += load_of_key(block, row);
  }
}

Halves Periods::halves() const {
  const std::vector<Load> none(layout_.assignment().size());
  Halves halves{none, none};
  for (std::size_t i = 0; i < periods_.size(); ++i) {
    add_period(periods_[i], (2 * i + 1) * length_ < rows_ ? halves.earlier : halves.later);
  }
  return halves;
}

void KeySample::add(const KeyBlock& block) {
  std::vector<KeyHash> hashes(block.keys.size());
  hasher_.batch(block.keys, hashes);
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    const WeighedKey key{hashes[i], static_cast<double>(amount_of(load_of_key(block, i), by_))};
    if (priority_of(key) > threshold_) keys_.push_back(key);
  }
  if (keys_.size() >= 2 * kMostWeighedKeys) thin();
}

void KeySample::thin() {
  if (keys_.size() <= kMostWeighedKeys) return;
  std::ranges::nth_element(keys_, keys_.begin() + kMostWeighedKeys, std::greater(), priority_of);
  threshold_ = priority_of(keys_[kMostWeighedKeys]);
  std::erase_if(keys_, [&](const WeighedKey& key) { return priority_of(key) <= threshold_; });
}

std::vector<WeighedKey> KeySample::take() {
  thin();
  for (WeighedKey& key : keys_) key.amount = std::max(key.amount, threshold_);
  std::ranges::sort(keys_, {},
                    [](const WeighedKey& key) { return std::pair(key.hash, key.amount); });
  return std::move(keys_);
}

}  // namespace skewbench
