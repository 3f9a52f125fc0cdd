#pragma once

#include <skewbench/core/job_pool.h>
#include <skewbench/workloads/traces/chunks/batches_ahead.h>
#include <skewbench/workloads/traces/chunks/chunk_cutter.h>
#include <skewbench/workloads/traces/trace_file.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace skewbench {

/// Parses chunks of a file ahead, on a pool's threads, and hands their rows to the file in order.
///
/// Each such parse is a guess that the chunk starts a record and needs nothing from those before
/// it but what the format's states can add up. If it fails or is not admitted, the file's own
/// parser reads the chunk when its turn comes. So errors, their line numbers, and records of
/// several lines come out as if there were no chunks.
class ChunkReader final : private ByteSource {
 public:
  static constexpr std::size_t kChunksPerThread = 3;

  /// It keeps its memory from one file to the next.
  explicit ChunkReader(JobPool& pool, BatchUse use = {})
      : pool_(pool),
        workers_(pool.threads(), use),
        texts_(pool.threads()),
        chunks_(pool.threads() > 1 ? pool.threads() * kChunksPerThread : 1) {}

  /// For TraceFile::read_in_chunks().
  void read_rest(TraceFile& file, const std::function<void()>& read_in_order,
                 const std::function<ChunkGuess(TraceFile& chunk)>& guess_for);

 private:
  struct Chunk {
    ChunkText text;
    BatchesAhead batches;
    std::optional<TraceFile> file;
    ChunkGuess guess;
    std::optional<Job> job;
  };

  Chunk& cut_chunk();
  void start_guess(Chunk& chunk, TraceFile& file,
                   const std::function<ChunkGuess(TraceFile& chunk)>& guess_for);
  bool join(Chunk& chunk, TraceFile& file);
  void drop_first();

  /// The file's own parser gets the first chunk's text, and then a pause.
  bool go_on() override;
  std::size_t read(std::span<char> out) override;

  JobPool& pool_;
  WorkerBatches workers_;
  std::vector<std::vector<char>> texts_;  // By worker.
  std::optional<ChunkCutter> cutter_;
  std::vector<Chunk> chunks_;  // A ring.
  std::size_t first_ = 0;
  std::size_t held_ = 0;
  std::vector<char> served_text_;
  std::optional<std::string_view> unserved_;  // Of the first chunk, unless there is a pause.
};

}  // namespace skewbench
