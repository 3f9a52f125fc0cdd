#include <skewbench/workloads/traces/chunks/batch_pipe.h>

#include <algorithm>
#include <utility>

namespace skewbench {

void reclaim(RequestBatch& batch, std::size_t text_bytes) {
  const auto wipe = [](auto... columns) {
    (std::ranges::fill(std::as_writable_bytes(columns), std::byte()), ...);
  };
  wipe(std::span(batch.keys), std::span(batch.text).first(std::min(text_bytes, batch.text.size())));
  if (batch.amounts_used)
    wipe(std::span(batch.requests), std::span(batch.bytes), std::span(batch.sizes));
  if (batch.events_used) wipe(std::span(batch.writes), std::span(batch.times));
  for (std::size_t table = 0; table < kMostKeyTables; ++table) wipe(batch.shares.of(table));
}

BatchPipe::BatchPipe(JobPool& pool, std::size_t batch_rows, std::size_t tables,
                     std::vector<Lane> lanes)
    : pool_(pool),
      batch_rows_(batch_rows),
      tables_(tables),
      open_(std::make_unique<RequestBatch>(batch_rows)) {
  for (Lane& lane : lanes) lanes_.push_back({std::move(lane)});
}

void BatchPipe::send() {
  RequestBatch& batch = *sent_.emplace_back(std::move(open_));
  if (tables_ > 0 && !batch.is_dealt)
    dealing_.emplace_back(pool_, [this, &batch](unsigned /*worker*/) { batch.deal(tables_); });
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
  for (LaneRun& lane : lanes_) {
    const auto run = [this, &lane](unsigned worker) {
      for (lane.taken = 0; lane.taken < running_.size(); ++lane.taken)
        lane.take(*running_[lane.taken], worker);
    };
    const auto home = static_cast<unsigned>((lane_jobs_.size() + 1) % pool_.threads());
    lane_jobs_.emplace_back(pool_, run, Job::Home{home, /*is_strong=*/true});
  }
}

void BatchPipe::end_round() {
  std::exception_ptr failure;
  std::size_t failed_batch = running_.size();
  for (std::size_t lane = 0; lane < lane_jobs_.size(); ++lane) {
    try {
      lane_jobs_[lane].wait();
    } catch (...) {
      if (lanes_[lane].taken < failed_batch) failure = std::current_exception();
      failed_batch = std::min(failed_batch, lanes_[lane].taken);
    }
  }
  if (failure) std::rethrow_exception(failure);  // And again, if finish() follows.
  lane_jobs_.clear();
  std::ranges::move(running_, std::back_inserter(spare_));
  running_.clear();
}

}  // namespace skewbench
