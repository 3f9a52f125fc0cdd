#pragma once

#include <skewbench/workloads/traces/counting/key_table.h>
#include <skewbench/workloads/traces/counting/warmup_counts.h>
#include <skewbench/workloads/workload.h>

#include <cstdint>
#include <deque>
#include <span>

namespace skewbench {

/// Groups the requests for some of a trace's keys for Scan::counted, in bounded memory.
///
/// When the table is full, most keys are passed on early as partial blocks. Two groups stay: a
/// sample chosen by hash, whose counts are exact because it only ever shrinks, and the heaviest
/// keys, ranked as in Space-Saving (Metwally et al., ICDT 2005) by the most requests that they can
/// have had, so that a key which turns hot late still displaces the early ones.
class alignas(64) KeyCounter {
 public:
  /// `scan` must outlive it.
  KeyCounter(const Scan& scan, std::uint64_t memory);

  /// Counts the rows that `keys` name. As KeyTable::add(), but `indexes` mean nothing once
  /// overflowed().
  void add(const RequestBatch& batch, std::span<const HashedKey> keys, std::span<KeyIndex> indexes,
           unsigned worker);

  const KeyTable& table() const { return table_; }

 private:
  friend class KeyCounters;

  void evict(unsigned worker);
  void shrink_sample(std::size_t room);
  std::uint64_t next_cut(std::size_t room) const;
  std::uint64_t most_missed(const KeyEntry& entry) const;
  std::uint64_t most_requests(const KeyEntry& entry) const;
  bool in_sample(const KeyEntry& entry) const;

  const Scan& scan_;
  KeyTable table_;
  Recorded recorded_{.sizes = true, .operations = true, .piles_up = true};
  bool overflowed_ = false;
  int halvings_ = 0;       // Of the sample.
  std::uint64_t cut_ = 0;  // No key that was evicted has had more requests.
  // For each key that outlasted the latest eviction, the cut when it came. Later keys have `cut_`.
  std::deque<std::uint64_t> missed_;
};

/// Counters that share out the keys by hash, so that they can work at the same time.
class KeyCounters {
 public:
  /// `scan` must outlive it. There are no more than `most`, and their number depends on `memory`
  /// alone, as it decides which keys are sampled.
  KeyCounters(const Scan& scan, std::uint64_t memory, std::size_t most);

  std::size_t size() const { return counters_.size(); }
  KeyCounter& at(std::size_t share) { return counters_[share]; }
  const KeyCounter& at(std::size_t share) const { return counters_[share]; }

  /// Passes on the keys that are still held, without the requests of `warmup`, which needs there to
  /// be only one counter.
  void finish(unsigned threads, const WarmupCounts& warmup);

  bool overflowed() const;
  /// These three are for after finish().
  double key_sample() const;
  /// Exact, or scaled up from the sample.
  std::uint64_t distinct_keys() const;
  /// No key that finish() passes on had more requests than this in partial blocks.
  std::uint64_t most_requests_missed() const;

 private:
  std::deque<KeyCounter> counters_;
};

}  // namespace skewbench
