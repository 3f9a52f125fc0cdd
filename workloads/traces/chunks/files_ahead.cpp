#include <skewbench/core/error.h>
#include <skewbench/workloads/traces/chunks/files_ahead.h>

#include <algorithm>
#include <utility>

namespace skewbench {

FilesAhead::FilesAhead(BatchPipe& pipe, BatchUse use, std::vector<std::uint64_t> sizes,
                       Read read_ahead, Read read_in_turn)
    : pool_(pipe.pool()),
      batch_rows_(pipe.batch().most_rows),
      sizes_(std::move(sizes)),
      read_ahead_(std::move(read_ahead)),
      read_in_turn_(std::move(read_in_turn)),
      in_turn_(batch_rows_),
      workers_(pool_.threads(), use),
      files_(pool_.threads() > 1 ? pool_.threads() * kFilesPerThread : 1) {}

bool FilesAhead::read_next(const Take& take) {
  double batches = 0;
  const auto measure_and_take = [&](RequestBatch& batch) {
    batches +=
        static_cast<double>(std::max(batch.size, batch.text_used / RequestBatch::kTextPerRow)) /
        static_cast<double>(batch_rows_);
    take(batch);
  };
  FileAhead& file = files_[turn_ % files_.size()];
  bool was_ahead = file.job.has_value();
  try {
    if (file.job) file.job->wait();
  } catch (const Error&) {
    was_ahead = false;
  }
  file.job.reset();
  if (was_ahead) {
    for (RequestBatch& batch : file.batches.kept()) measure_and_take(batch);
  } else {
    read_in_turn_(turn_, in_turn_, measure_and_take);
  }
  batches_per_byte_ = batches / std::max(1.0, static_cast<double>(sizes_[turn_++]));
  for (; started_ < std::min(turn_ + files_.size(), sizes_.size()); ++started_) {
    if (batches_per_byte_ * static_cast<double>(sizes_[started_]) < 0.9 * kBatchesPerFile)
      start(started_);
  }
  return was_ahead;
}

void FilesAhead::start(std::size_t turn) {
  FileAhead& file = files_[turn % files_.size()];
  file.batches.clear();
  file.job.emplace(pool_, [this, turn, &file](unsigned worker) {
    read_ahead_(turn, workers_.of(worker, batch_rows_), [&](RequestBatch& batch) {
      if (file.batches.kept().size() == kBatchesPerFile) throw Error("too large to read ahead");
      file.batches.keep(batch, workers_);
    });
  });
}

}  // namespace skewbench
