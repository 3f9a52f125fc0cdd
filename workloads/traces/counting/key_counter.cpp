#include <skewbench/core/random.h>
#include <skewbench/workloads/traces/counting/key_counter.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

namespace skewbench {
namespace {

constexpr std::uint64_t kLeastCounterBytes = std::uint64_t{4} << 20;

/// How many times the sample can be halved and still hold this key; below 64.
int sample_depth(const KeyEntry& entry) {
  return std::countl_zero(mix(sampling_hash(entry.key())) | 1);
}

/// Gathers entries into blocks like `kind` for Scan::counted.
class EntryBlocks {
 public:
  EntryBlocks(const Scan& scan, unsigned worker, KeyBlock kind, const KeyTable& table,
              Recorded recorded)
      : scan_(scan), worker_(worker), block_(kind), table_(table), recorded_(recorded) {}

  void add(const KeyEntry& entry, WarmupCounts::Counts less = {}) {
    keys_[size_] = entry.key();
    requests_[size_] = entry.requests - less.requests;
    bytes_[size_] = table_.get(entry, KeyColumn::kBytes) - less.bytes;
    writes_[size_] = table_.get(entry, KeyColumn::kWrites) - less.writes;
    stored_[size_] = table_.get(entry, recorded_.piles_up ? KeyColumn::kBytes : KeyColumn::kStored);
    if (++size_ == kRows) flush();
  }

  void flush() {
    if (size_ == 0) return;
    block_.keys = {keys_.data(), size_};
    block_.requests = {requests_.data(), size_};
    block_.bytes = {bytes_.data(), recorded_.sizes ? size_ : 0};
    block_.writes = {writes_.data(), recorded_.operations ? size_ : 0};
    block_.stored = {stored_.data(), recorded_.sizes && !block_.partial ? size_ : 0};
    size_ = 0;
    scan_.counted(block_, worker_);
  }

 private:
  static constexpr std::size_t kRows = kBlockKeys / 4;  // Small, as it is outside the budget.

  const Scan& scan_;
  unsigned worker_;
  KeyBlock block_;
  const KeyTable& table_;
  Recorded recorded_;
  std::size_t size_ = 0;
  std::array<std::string_view, kRows> keys_;
  std::array<std::uint64_t, kRows> requests_;
  std::array<std::uint64_t, kRows> bytes_;
  std::array<std::uint64_t, kRows> writes_;
  std::array<std::uint64_t, kRows> stored_;
};

}  // namespace

// An eighth of the memory is for `missed_`.
KeyCounter::KeyCounter(const Scan& scan, std::uint64_t memory)
    : scan_(scan), table_(memory - memory / 8) {}

void KeyCounter::add(const RequestBatch& batch, std::span<const HashedKey> keys,
                     std::span<KeyIndex> indexes, unsigned worker) {
  recorded_.sizes &= batch.recorded.sizes;
  recorded_.operations &= batch.recorded.operations;
  recorded_.piles_up &= batch.recorded.piles_up;
  while (!(keys = table_.add(batch, keys, indexes)).empty()) evict(worker);
}

bool KeyCounter::in_sample(const KeyEntry& entry) const {
  return halvings_ == 0 || sample_depth(entry) >= halvings_;
}

std::uint64_t KeyCounter::most_missed(const KeyEntry& entry) const {
  return entry.index < missed_.size() ? missed_[entry.index] : cut_;
}

std::uint64_t KeyCounter::most_requests(const KeyEntry& entry) const {
  return entry.requests + std::min(most_missed(entry), ~entry.requests);  // Saturates.
}

void KeyCounter::shrink_sample(std::size_t room) {
  std::array<std::size_t, 64> bytes_at_depth{};
  table_.for_each([&](const KeyEntry& entry) {
    bytes_at_depth[sample_depth(entry)] += table_.footprint(entry);
  });
  int depth = std::ssize(bytes_at_depth);
  while (depth > halvings_ && bytes_at_depth[depth - 1] <= room) room -= bytes_at_depth[--depth];
  halvings_ = depth;
}

/// The lowest cut, from the present one up, above which the keys fit in `room`. Each pass over
/// the table narrows it down by eight bits, so nothing has to be sorted or copied.
std::uint64_t KeyCounter::next_cut(std::size_t room) const {
  constexpr int kDigitBits = 8;
  const auto excess = [&](const KeyEntry& entry) {
    return std::max(most_requests(entry), cut_) - cut_;
  };
  std::uint64_t largest = 0;
  table_.for_each([&](const KeyEntry& entry) { largest = std::max(largest, excess(entry)); });

  std::uint64_t digits = 0;
  for (int shift = static_cast<int>(std::bit_width(largest | 1) - 1) / kDigitBits * kDigitBits;
       shift >= 0; shift -= kDigitBits) {
    std::array<std::size_t, 1 << kDigitBits> bytes_at_digit{};
    table_.for_each([&](const KeyEntry& entry) {
      const std::uint64_t top = excess(entry) >> shift;
      if (top >> kDigitBits == digits)
        bytes_at_digit[top % bytes_at_digit.size()] += table_.footprint(entry);
    });
    std::size_t digit = bytes_at_digit.size() - 1;
    while (digit > 0 && bytes_at_digit[digit] <= room) room -= bytes_at_digit[digit--];
    digits = digits << kDigitBits | digit;
  }
  return cut_ + digits;
}

void KeyCounter::evict(unsigned worker) {
  overflowed_ = true;
  shrink_sample(table_.entry_bytes() / 3);
  const std::uint64_t cut = next_cut(table_.entry_bytes() / 4);
  const auto stays = [&](const KeyEntry& entry) {
    return most_requests(entry) > cut || in_sample(entry);
  };
  if (scan_.counted) {
    EntryBlocks partial(scan_, worker, {.in_key_sample = false, .partial = true}, table_,
                        recorded_);
    table_.for_each([&](const KeyEntry& entry) {
      if (!stays(entry)) partial.add(entry);
    });
    partial.flush();
  }

  // Survivors keep their order, so what is written here has already been read.
  std::size_t kept = 0;
  table_.retain([&](const KeyEntry& entry) {
    if (!stays(entry)) return false;
    const std::uint64_t missed = most_missed(entry);
    if (kept == missed_.size()) missed_.emplace_back();
    missed_[kept++] = missed;
    return true;
  });
  missed_.resize(kept);
  cut_ = cut;
}

KeyCounters::KeyCounters(const Scan& scan, std::uint64_t memory, std::size_t most) {
  const auto count =
      std::bit_floor(std::clamp<std::uint64_t>(memory / kLeastCounterBytes, 1, most));
  while (counters_.size() < count) counters_.emplace_back(scan, memory / count);
}

void KeyCounters::finish(unsigned threads, const WarmupCounts& warmup) {
  // Each sample holds every smaller one, so the smallest is exact in all counters.
  const int halvings = std::ranges::max_element(counters_, {}, &KeyCounter::halvings_)->halvings_;
  std::vector<std::pair<const KeyCounter*, std::size_t>> blocks;
  std::size_t keys = 0;
  for (KeyCounter& counter : counters_) {
    counter.halvings_ = halvings;
    keys += counter.table_.size();
    for (std::size_t block = 0; counter.scan_.counted && block < counter.table_.blocks(); ++block)
      blocks.emplace_back(&counter, block);
  }
  threads = static_cast<unsigned>(std::min<std::size_t>(threads, keys / kBlockKeys + 1));
  parallel_for(blocks.size(), threads, [&](std::size_t part, unsigned worker) {
    const KeyCounter& counter = *blocks[part].first;
    const auto blocks_for = [&](bool in_key_sample) {
      return EntryBlocks(counter.scan_, worker, {.in_key_sample = in_key_sample}, counter.table_,
                         counter.recorded_);
    };
    EntryBlocks sampled = blocks_for(true);
    EntryBlocks others = blocks_for(false);
    counter.table_.for_each_in(blocks[part].second, [&](const KeyEntry& entry) {
      (counter.in_sample(entry) ? sampled : others).add(entry, warmup.of(entry.index));
    });
    sampled.flush();
    others.flush();
  });
}

bool KeyCounters::overflowed() const {
  return std::ranges::any_of(counters_, &KeyCounter::overflowed_);
}

double KeyCounters::key_sample() const { return std::ldexp(1.0, -counters_[0].halvings_); }

std::uint64_t KeyCounters::distinct_keys() const {
  std::uint64_t held = 0;
  double sampled = 0;
  for (const KeyCounter& counter : counters_) {
    held += counter.table_.size();
    if (counter.halvings_ > 0)
      counter.table_.for_each([&](const KeyEntry& entry) { sampled += counter.in_sample(entry); });
  }
  return std::max<std::uint64_t>(held, std::min(sampled / key_sample(), 0x1p63));
}

std::uint64_t KeyCounters::most_requests_missed() const {
  return std::ranges::max_element(counters_, {}, &KeyCounter::cut_)->cut_;
}

}  // namespace skewbench
