#include <skewbench/workloads/traces/chunks/batch_pipe.h>

#include <algorithm>
#include <utility>

namespace skewbench {

BatchPipe::BatchPipe(JobPool& pool, std::size_t batch_rows, BatchUse use,
                     std::vector<BatchLane> lanes)
    : pool_(pool),
      batch_rows_(batch_rows),
      use_(use),
      open_(std::make_unique<RequestBatch>(batch_rows)) {
  for (BatchLane& lane : lanes) lanes_.push_back({std::move(lane)});
}

void BatchPipe::send() {
  RequestBatch& batch = *sent_.emplace_back(std::move(open_));
  if (use_.tables > 0 && !batch.is_dealt)
    dealing_.emplace_back(pool_, [this, &batch](unsigned /*worker*/) { batch.deal(use_.tables); });
  if (pool_.threads() == 1) {
    finish();  // While the batch is still in the cache.
  } else if (sent_.size() == pool_.threads() * kBatchesPerThread / 2) {
    start_round();
  }
  if (spare_.empty()) spare_.push_back(std::make_unique<RequestBatch>(batch_rows_));
  open_ = std::move(spare_.back());
  spare_.pop_back();
  open_->clear();
}

void BatchPipe::finish() {
  start_round();
  end_round();
}

void BatchPipe::start_round() {
  end_round();
  for (; !dealing_.empty(); dealing_.pop_front()) dealing_.front().wait();
  running_.swap(sent_);
  // Each job that passes between cores has its price, so lanes share them.
  const std::size_t jobs = std::min<std::size_t>(lanes_.size(), std::size_t{2} * pool_.threads());
  for (std::size_t job = 0; job < jobs; ++job) {
    lane_jobs_.emplace_back(
        pool_, [this, job, jobs](unsigned worker) { run_lanes(job, jobs, worker); },
        static_cast<unsigned>((job + 1) % pool_.threads()));
  }
}

void BatchPipe::run_lanes(std::size_t first, std::size_t step, unsigned worker) {
  for (std::size_t number = first; number < lanes_.size(); number += step) {
    LaneRun& lane = lanes_[number];
    try {
      for (lane.taken = 0; lane.taken < running_.size(); ++lane.taken)
        lane.take(*running_[lane.taken], worker);
    } catch (...) {
      lane.failure = std::current_exception();
      has_failed_ = true;
    }
  }
}

void BatchPipe::end_round() {
  for (Job& job : lane_jobs_) job.wait();
  // And again, if finish() follows.
  if (has_failed_)
    std::rethrow_exception(std::ranges::min_element(lanes_, {}, &LaneRun::taken)->failure);
  lane_jobs_.clear();
  std::ranges::move(running_, std::back_inserter(spare_));
  running_.clear();
}

}  // namespace skewbench
