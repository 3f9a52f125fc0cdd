#pragma once

#include <skewbench/workloads/traces/ordering/run_column.h>
#include <skewbench/workloads/traces/request_batch.h>

#include <cstdint>
#include <span>
#include <unordered_map>

namespace skewbench {

/// When each request of a trace came, and from which client, as a Replay gives them.
class RequestOrigins {
 public:
  void append(const RequestBatch& batch);
  void forget_times() { has_times_ = false; }

  bool read_times(std::uint64_t position, std::span<double> seconds) const;
  double tick_seconds() const { return static_cast<double>(tick_) / 1e9; }
  std::uint32_t client_count() const { return client_numbers_.size(); }
  void read_clients(std::uint64_t position, std::span<std::uint32_t> clients) const;

 private:
  void append_times(const RequestBatch& batch);
  void append_clients(const RequestBatch& batch);

  bool has_times_ = true;
  TimeSpan span_;
  std::uint64_t tick_ = 0;  // Of the log's clock: what all steps in time are a multiple of.
  RunColumn times_;         // Since `span_.first`.

  bool has_clients_ = true;
  std::unordered_map<ClientHash, std::uint32_t> client_numbers_;
  RunColumn clients_;
};

}  // namespace skewbench
