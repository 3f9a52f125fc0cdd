#pragma once

#include <skewbench/workloads/traces/chunks/batch_pipe.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace skewbench {

/// Reads files one after another. Those too small to be worth cutting into chunks are parsed
/// ahead, several at a time. As with a chunk, one that fails or proves large is read again in turn.
class FilesAhead {
 public:
  static constexpr std::size_t kFilesPerThread = 2;
  static constexpr std::size_t kBatchesPerFile = 3;

  using Take = std::function<void(RequestBatch& batch)>;
  /// Parses the file of this turn into `batch`, and calls `take` each time that has more rows.
  using Read = std::function<void(std::size_t turn, RequestBatch& batch, const Take& take)>;

  /// `sizes` has each turn's bytes. Any thread may call `read_ahead`.
  FilesAhead(BatchPipe& pipe, BatchUse use, std::vector<std::uint64_t> sizes, Read read_ahead,
             Read read_in_turn);

  /// Gives the rows of the next file to `take`, which may exchange a batch for another. Returns
  /// whether they had been read ahead.
  bool read_next(const Take& take);

 private:
  struct FileAhead {
    BatchesAhead batches;
    std::optional<Job> job;
  };

  void start(std::size_t turn);

  JobPool& pool_;
  std::size_t batch_rows_;
  std::vector<std::uint64_t> sizes_;
  Read read_ahead_;
  Read read_in_turn_;
  std::size_t turn_ = 0;
  std::size_t started_ = 1;      // The first file is the measure for the next.
  double batches_per_byte_ = 0;  // In the latest file.
  RequestBatch in_turn_;
  WorkerBatches workers_;
  std::vector<FileAhead> files_;  // A ring.
};

}  // namespace skewbench
