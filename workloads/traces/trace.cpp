#include <skewbench/core/input_buffer.h>
#include <skewbench/core/numbers.h>
#include <skewbench/workloads/traces/chunks/chunk_reader.h>
#include <skewbench/workloads/traces/chunks/files_ahead.h>
#include <skewbench/workloads/traces/counting/key_counter.h>
#include <skewbench/workloads/traces/ordering/trace_clock.h>
#include <skewbench/workloads/traces/ordering/trace_replay.h>
#include <skewbench/workloads/traces/trace.h>
#include <skewbench/workloads/traces/trace_reader.h>

#include <algorithm>
#include <array>
#include <optional>

namespace skewbench {
namespace {

/// How memory is shared out. Threads play no part, because it decides which keys are sampled.
struct TraceBudget {
  explicit TraceBudget(std::uint64_t memory)
      : batch_rows(
            std::clamp<std::uint64_t>(memory / 8 / 2 / kThreadBytesPerRow, 128, kBlockKeys)) {
    const std::uint64_t thread_bytes = batch_rows * kThreadBytesPerRow;
    most_threads = std::clamp<std::uint64_t>(memory / 8 / thread_bytes, 2, kMostThreads);
    const std::uint64_t buffers = most_threads * thread_bytes + kInputBytes;
    keys = std::max(memory, buffers + kLeastKeyBytes) - buffers;
  }

  static constexpr std::uint64_t kThreadBytesPerRow =
      (BatchPipe::kBatchesPerThread + ChunkReader::kChunksPerThread * ChunkCutter::kMostBatches +
       2 + FilesAhead::kFilesPerThread * FilesAhead::kBatchesPerFile) *
          RequestBatch::kBytesPerRow +
      (ChunkReader::kChunksPerThread + 1) * ChunkCutter::kMostBytesPerLine;
  /// More would only wait for the key tables.
  static constexpr std::uint64_t kMostThreads = 2 * kMostKeyTables;
  static constexpr std::uint64_t kInputBytes = 4 * InputBuffer::kDefaultBytes;
  static constexpr std::uint64_t kLeastKeyBytes = std::uint64_t{128} << 10;

  std::size_t batch_rows;
  unsigned most_threads;
  std::uint64_t keys;
};

class Trace final : public Workload {
 public:
  explicit Trace(TraceOptions options) : options_(std::move(options)) {
    if (options_.paths.empty()) throw UsageError("--trace needs a file, or - for standard input");
    if (std::ranges::count(options_.paths, "-") > 1) {
      throw UsageError("--trace names standard input twice, but it can be read only once");
    }
    for (const std::string& path : options_.paths) {
      inputs_.push_back({path, reading(input_name(path), [&] { return input_size(path); })});
    }
  }

  WorkloadTotals scan(const Scan& scan, const Resources& resources) override {
    const bool has_counts = counters_ && scan_.counted && !counters_->overflowed();
    scan_ = scan;
    if (has_counts && !scan.ordered) {
      counters_->finish(resources.threads, warmup_);
      return warmup_.taken_from(totals_);
    }
    if (counters_ && has_pipe()) {
      throw RunError(
          "the trace must be counted again, and its keys did not fit in memory; raise --memory, or "
          "give a file and not a pipe");
    }
    const TraceBudget budget(resources.memory);
    if (options_.keep_order) order_.emplace();
    // A replay numbers the keys in the order in which they came, which takes one table.
    counters_.emplace(scan_, budget.keys, options_.keep_order ? 1 : kMostKeyTables);
    WarmupCounts& warmup = warmup_ = WarmupCounts(options_.warmup);
    TraceClock clock(options_.warmup);
    std::vector<BatchPipe::BatchLane> lanes{[&](const RequestBatch& batch, unsigned /*worker*/) {
      clock.add(batch);
      if (scan.ordered) scan.ordered(batch.block());
    }};
    const std::size_t tables = scan.counted || options_.keep_order ? counters_->size() : 0;
    for (std::size_t table = 0; table < tables; ++table) {
      lanes.emplace_back([this, table](const RequestBatch& batch, unsigned worker) {
        count(batch, table, worker);
      });
    }
    JobPool pool(std::min(resources.threads, budget.most_threads));
    const BatchUse use{tables, /*needs_rows=*/scan.ordered || order_ || options_.warmup > 0};
    BatchPipe pipe(pool, budget.batch_rows, use, std::move(lanes));
    totals_ = read_files(pipe, resources);
    // A table of counts is shuffled, so its warm-up is not its first rows but a fair part of all.
    // replay() refuses the other two cases.
    if (!totals_.has_order || !order_ || options_.warmup >= totals_.requests)
      warmup = WarmupCounts();
    counters_->finish(resources.threads, warmup);

    if (totals_.seconds) totals_.seconds = clock.seconds(/*with_warmup=*/warmup.requests() == 0);
    if (totals_.seconds && totals_.has_order && clock.is_far_from_sorted()) {
      if (order_ && clock.has_many_late_rows()) order_->origins.forget_times();
      totals_.notes.push_back(fmt::format(
          "time steps back by as much as {:.4g} s within a file, whose rows are played as they "
          "stand; sort it, or if it joins several logs, give each as a file of its own",
          clock.longest_step_back()));
    }
    totals_.keys = counters_->distinct_keys();
    totals_.key_sample = counters_->key_sample();
    totals_.can_be_counted_again = !counters_->overflowed() || !has_pipe();
    if (counters_->overflowed()) {
      totals_.notes.push_back(fmt::format(
          "the keys did not fit in {} (--memory), so figures about keys come from 1 key in {:.0f}, "
          "and a hot key's count may be low by up to {}; requests per node are exact",
          readable_bytes(static_cast<double>(resources.memory)), 1 / totals_.key_sample,
          with_commas(counters_->most_requests_missed())));
    }
    return warmup.taken_from(totals_);
  }

  std::unique_ptr<Replay> replay(std::uint64_t warmup, std::uint64_t seed,
                                 const Resources& /*resources*/) const override {
    if (!counters_) throw std::logic_error("replay() needs keep_order and a finished scan()");
    if (counters_->overflowed()) {
      throw RunError(
          "a mitigation needs all of the trace's keys in memory, and about {} did not fit; raise "
          "--memory, or use a part of the trace",
          with_commas(totals_.keys));
    }
    return replay_trace(counters_->at(0).table(), *order_, totals_, warmup, seed);
  }

 private:
  bool has_pipe() const { return std::ranges::count(inputs_, 0, &TraceInput::size) > 0; }

  void count(const RequestBatch& batch, std::size_t table, unsigned worker) {
    std::array<KeyIndex, kBlockKeys> room;
    const auto indexes = std::span(room).first(order_ ? batch.size : 0);
    counters_->at(table).add(batch, batch.shares.of(table), indexes, worker);
    if (order_ && counters_->overflowed()) order_.reset();
    if (!order_) return;
    order_->append(batch, indexes);
    warmup_.add(batch, indexes);
  }

  WorkloadTotals read_files(BatchPipe& pipe, const Resources& resources) {
    try {
      WorkloadTotals totals = read_trace_files(inputs_, options_, pipe, resources);
      pipe.finish();
      return totals;
    } catch (const InputError&) {
      pipe.finish();  // An earlier row's failure comes first, as it would on one thread.
      throw;
    }
  }

  TraceOptions options_;
  std::vector<TraceInput> inputs_;
  Scan scan_;  // The latest.
  WarmupCounts warmup_;
  std::optional<KeyCounters> counters_;
  std::optional<RequestOrder> order_;
  WorkloadTotals totals_;
};

}  // namespace

std::unique_ptr<Workload> open_trace(TraceOptions options) {
  return std::make_unique<Trace>(std::move(options));
}

}  // namespace skewbench
