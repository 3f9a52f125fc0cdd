#pragma once

#include <skewbench/workloads/traces/request_batch.h>

#include <optional>
#include <span>
#include <vector>

namespace skewbench {

/// What will become of batches.
struct BatchUse {
  std::size_t tables = 0;  ///< To which their keys are dealt.
  bool needs_rows = true;  ///< Otherwise only the shares and the times will be read.
};

/// The batch that each worker parses into. As far as it can, it stays with that worker, since
/// memory that passes between cores costs more than a simple parser does.
class WorkerBatches {
 public:
  WorkerBatches(unsigned workers, BatchUse use) : use_(use), own_(workers) {}

  BatchUse use() const { return use_; }

  /// An empty one.
  RequestBatch& of(unsigned worker, std::size_t rows);
  /// Gives `to` what will be needed of `own`, which must then be cleared.
  void hand_over(RequestBatch& own, RequestBatch& to) const;
  /// For a single worker: undoes that once `to` has been used, so that it fills the same memory.
  void take_back(RequestBatch& to);

 private:
  bool needs_rows(const RequestBatch& to) const {
    return use_.needs_rows || !to.shares.are_usual();
  }

  BatchUse use_;
  std::vector<std::optional<RequestBatch>> own_;
};

/// Rows that were parsed before their turn. It keeps its memory when it is cleared.
class BatchesAhead {
 public:
  void keep(RequestBatch& own, const WorkerBatches& workers) {
    if (used_ == batches_.size()) batches_.emplace_back(own.most_rows);
    workers.hand_over(own, batches_[used_++]);
  }
  std::span<RequestBatch> kept() { return {batches_.data(), used_}; }
  void clear() { used_ = 0; }

 private:
  std::vector<RequestBatch> batches_;
  std::size_t used_ = 0;
};

/// For an empty batch that other cores may have read, and that will get about `text_bytes` of keys.
/// Wiping its memory takes it back from their caches in bulk, where filling it would wait for each
/// line in turn. Between distant cores that halves the time of a simple parser.
void reclaim(RequestBatch& batch, std::size_t text_bytes);

}  // namespace skewbench
