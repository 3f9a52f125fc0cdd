#pragma once

#include <skewbench/workloads/traces/chunks/batch_pipe.h>
#include <skewbench/workloads/traces/merging/trace_part.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace skewbench {

/// Plays rows into a pipe in order of time: those that files have held back, and those of the file
/// that is being read. Each file's rows keep their own order, so a log need not be quite sorted.
/// Of rows with the same time, those that came here first go first.
class TimeMerge {
 public:
  /// There will be no more than `parts` calls of add().
  TimeMerge(BatchPipe& pipe, std::size_t parts);

  /// The part must outlive the merge, which counts in it the rows that it leaves out.
  void add(TracePart& part);

  /// Plays the first `rows` of `batch`, each after the held rows that are no later. If that is
  /// all of them, `batch` may be exchanged for an empty one.
  void play(RequestBatch& batch, std::size_t rows);

  /// Plays all held rows, and sends them on.
  void drain();

 private:
  struct PartCursor {
    std::optional<HeldRows::Reader> reader;  // While it has a row.
    TimeSpan whole;                          // No row in this span is left out.
    TracePart* part = nullptr;

    bool advance();
    bool leaves_out_row() const;
  };

  std::uint64_t rank_of(std::size_t cursor, std::int64_t time) const;
  std::uint64_t enter(std::size_t cursor, std::uint64_t rank);
  void rebase();
  void play_held(std::int64_t until);
  void play_row(const TraceRow& row);
  void send();

  BatchPipe& pipe_;
  std::size_t window_;
  Recorded columns_{.sizes = true, .operations = true, .times = true, .piles_up = true};
  std::vector<PartCursor> cursors_;
  std::size_t cursors_used_ = 0;
  std::size_t cursors_with_rows_ = 0;
  /// A rank is one word: a row's time since `base_`, and in its low bits the cursor.
  int cursor_bits_;
  std::int64_t base_ = kEndOfTime;
  /// A tournament: the second half has each cursor's rank, and entry `i` the lower of entries
  /// `2i` and `2i + 1`. Unlike in a heap, the places to compare are known beforehand.
  std::vector<std::uint64_t> ranks_;
};

}  // namespace skewbench
