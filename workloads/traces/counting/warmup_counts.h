#pragma once

#include <skewbench/model/replay.h>
#include <skewbench/workloads/traces/request_batch.h>

#include <algorithm>
#include <span>
#include <vector>

namespace skewbench {

/// What a trace's first requests add to each key, so that it can be left out of the results.
class WarmupCounts {
 public:
  struct Counts {
    std::uint64_t requests = 0;
    std::uint64_t bytes = 0;
    std::uint64_t writes = 0;
  };

  explicit WarmupCounts(std::uint64_t requests = 0) : wanted_(requests) {}

  /// Takes the rows in order, with their keys' indexes, until it has enough.
  void add(const RequestBatch& batch, std::span<const KeyIndex> indexes) {
    for (std::size_t row = 0; row < batch.size && all_.requests < wanted_; ++row) {
      const std::uint64_t requests = std::min(batch.requests[row], wanted_ - all_.requests);
      if (requests == 0) continue;
      const std::uint64_t bytes =
          requests == batch.requests[row] ? batch.bytes[row] : batch.sizes[row] * requests;
      if (indexes[row] >= by_key_.size()) by_key_.resize(indexes[row] + 1);
      for (Counts* counts : {&by_key_[indexes[row]], &all_}) {
        counts->requests += requests;
        counts->bytes += bytes;
        counts->writes += std::min(batch.writes[row], requests);
      }
    }
  }

  std::uint64_t requests() const { return all_.requests; }
  Counts of(KeyIndex key) const { return key < by_key_.size() ? by_key_[key] : Counts(); }

  WorkloadTotals taken_from(WorkloadTotals totals) const {
    totals.requests -= all_.requests;
    if (totals.bytes) *totals.bytes -= all_.bytes;
    if (totals.writes) *totals.writes -= all_.writes;
    return totals;
  }

 private:
  std::uint64_t wanted_;
  Counts all_;
  std::vector<Counts> by_key_;
};

}  // namespace skewbench
