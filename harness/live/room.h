#pragma once

// A run must not make a server evict anything or run out of memory.

#include <skewbench/harness/live/fleet.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <span>
#include <thread>
#include <vector>

namespace skewbench::live {

/// What is still to be written to one server.
struct ServerDemand {
  std::uint64_t keys = 0;
  double bytes = 0;
  double command_bytes = 0;  ///< Of the writes, which it passes on to replicas and its AOF.
};

/// More than a server takes for a string with an expiry.
double bytes_to_store(std::size_t name_size, std::size_t value_size);

/// The same for the buffers of its connections.
double bytes_to_serve(Concurrency concurrency, std::size_t name_size, std::size_t value_size);

/// Throws RunError unless each server has room for its demand and for the buffers that this fills:
/// below its maxmemory, and in the memory of its machine, which the servers of one host share.
void require_room(const Fleet& fleet, std::span<const ServerDemand> by_server);

/// Throws RunError if that many bytes cannot fit however they are spread. A fleet without servers
/// stands for those that this machine is about to start.
void require_total_room(const Fleet& fleet, double bytes);

/// Notices when a server evicts a key. It asks on a thread and connections of its own, so that no
/// request waits for it.
class EvictionWatch {
 public:
  explicit EvictionWatch(const Fleet& fleet);

  /// Throws RunError if a server has evicted keys since the start, or can no longer be asked.
  void check() const {
    if (has_failed_) std::rethrow_exception(failure_);
  }

  /// Stops watching, after a last look and check().
  void finish();

 private:
  void look();

  std::vector<Connection> servers_;
  std::vector<std::uint64_t> evicted_;
  std::exception_ptr failure_;
  std::atomic<bool> has_failed_ = false;
  std::jthread watcher_;  // Last, so that it stops before the rest goes.
};

}  // namespace skewbench::live
