#pragma once

#include <skewbench/core/job_pool.h>
#include <skewbench/workloads/traces/chunks/batches_ahead.h>

#include <atomic>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

namespace skewbench {

/// Carries batches from the pool's owner, which fills them, down several lanes. Each lane gets
/// every batch in order, and the lanes run side by side.
///
/// Batches go in rounds: while the lanes work through one, the next is filled.
class BatchPipe {
 public:
  static constexpr std::size_t kBatchesPerThread = 4;
  using BatchLane = std::function<void(const RequestBatch& batch, unsigned worker)>;

  BatchPipe(JobPool& pool, std::size_t batch_rows, BatchUse use, std::vector<BatchLane> lanes);

  JobPool& pool() const { return pool_; }
  BatchUse use() const { return use_; }

  /// The batch to fill.
  RequestBatch& batch() { return *open_; }

  /// Passes batch() on and replaces it with an empty one. Rethrows what a lane has thrown: for the
  /// earliest batch, and of those the first lane's.
  void send();

  /// Waits until all that was sent has passed every lane. Rethrows as send() does.
  void finish();

 private:
  using Batches = std::vector<std::unique_ptr<RequestBatch>>;
  struct alignas(64) LaneRun {
    BatchLane take;
    std::size_t taken = 0;  // Of the running round.
    std::exception_ptr failure;
  };

  void start_round();
  void run_lanes(std::size_t first, std::size_t step, unsigned worker);
  void end_round();

  JobPool& pool_;
  std::size_t batch_rows_;
  BatchUse use_;
  std::vector<LaneRun> lanes_;
  std::unique_ptr<RequestBatch> open_;
  std::atomic<bool> has_failed_ = false;
  Batches sent_;
  Batches running_;
  Batches spare_;
  std::deque<Job> dealing_;  // Of `sent_`.
  std::deque<Job> lane_jobs_;
};

}  // namespace skewbench
