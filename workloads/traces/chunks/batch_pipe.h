#pragma once

#include <skewbench/core/job_pool.h>
#include <skewbench/workloads/traces/request_batch.h>

#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

namespace skewbench {

/// For an empty batch that other cores may have read, and that will get about `text_bytes` of keys.
/// Wiping its memory takes it back from their caches in bulk, where filling it would wait for each
/// line in turn. Between distant cores that halves the time of a simple parser.
void reclaim(RequestBatch& batch, std::size_t text_bytes);

/// Carries batches from the pool's owner, which fills them, down several lanes. Each lane gets
/// every batch in order, and the lanes run side by side.
///
/// Batches go in rounds: while the lanes work through one, the next is filled.
class BatchPipe {
 public:
  static constexpr std::size_t kBatchesPerThread = 4;
  using Lane = std::function<void(const RequestBatch& batch, unsigned worker)>;

  /// Each batch has its keys dealt to `tables` tables, unless that is 0.
  BatchPipe(JobPool& pool, std::size_t batch_rows, std::size_t tables, std::vector<Lane> lanes);

  JobPool& pool() const { return pool_; }
  std::size_t tables() const { return tables_; }

  /// The batch to fill.
  RequestBatch& batch() { return *open_; }

  /// Passes batch() on and replaces it with an empty one. Rethrows what a lane has thrown: for the
  /// earliest batch, and of those the first lane's.
  void send();

  /// Waits until all that was sent has passed every lane. Rethrows as send() does.
  void finish();

 private:
  using Batches = std::vector<std::unique_ptr<RequestBatch>>;
  struct LaneRun {
    Lane take;
    std::size_t taken = 0;  // Of the running round.
  };

  void start_round();
  void end_round();

  JobPool& pool_;
  std::size_t batch_rows_;
  std::size_t tables_;
  std::vector<LaneRun> lanes_;
  std::unique_ptr<RequestBatch> open_;
  Batches sent_;
  Batches running_;
  Batches spare_;
  std::deque<Job> dealing_;  // Of `sent_`.
  std::deque<Job> lane_jobs_;
};

}  // namespace skewbench
