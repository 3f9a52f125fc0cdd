// Files are merged without being open together, which would take a descriptor, a window and a
// decompressor for each. They are read in the order in which they start, and only the rows that
// reach into the time of the next file wait on disk.
#include <skewbench/core/decompress.h>
#include <skewbench/workloads/traces/chunks/chunk_reader.h>
#include <skewbench/workloads/traces/chunks/files_ahead.h>
#include <skewbench/workloads/traces/merging/repeated_writes.h>
#include <skewbench/workloads/traces/merging/shared_span.h>
#include <skewbench/workloads/traces/merging/time_merge.h>
#include <skewbench/workloads/traces/merging/trace_totals.h>
#include <skewbench/workloads/traces/trace_reader.h>

#include <algorithm>
#include <future>
#include <numeric>
#include <optional>
#include <utility>

namespace skewbench {
namespace {

/// Small, since each thread has one.
constexpr std::size_t kHeldBatchRows = 1024;
/// Read together, more files than this keep the threads busy by themselves.
constexpr std::size_t kMostFilesInChunks = 8;

/// A file that reports its share of the work as it is read.
class WatchedFile final : public ByteSource {
 public:
  WatchedFile(const TraceInput& input, Resources resources)
      : file_(input.path),
        size_(input.size),
        unreported_(size_),
        resources_(std::move(resources)) {}

  std::size_t read(std::span<char> out) override {
    const std::size_t bytes = file_.read(out);
    report(bytes);
    return bytes;
  }

  std::optional<FilePlace> pass_over(std::size_t bytes) override {
    const auto place = file_.pass_over(bytes);
    if (place) report(bytes);
    return place;
  }

 private:
  void report(std::size_t bytes) {
    const auto reported = std::min<std::uint64_t>(bytes, unreported_);  // A log may still grow.
    unreported_ -= reported;
    resources_.advance(reported == 0 ? 0 : static_cast<double>(reported) / size_);
  }

  FileSource file_;
  std::uint64_t size_;
  std::uint64_t unreported_;
  Resources resources_;
};

struct FirstRow {
  std::int64_t time = kNoTime;
  bool of_capture = false;
};

class TraceReader {
 public:
  TraceReader(std::span<const TraceInput> inputs, const TraceOptions& options, BatchPipe& pipe,
              const Resources& resources)
      : inputs_(inputs),
        options_(options),
        resources_(resources),
        pipe_(pipe),
        batch_rows_(pipe.batch().most_rows),
        merge_(pipe, inputs.size()) {
    for (const TraceInput& input : inputs) {
      parts_.push_back({input_name(input.path), HeldRows(spool_)});
      all_bytes_ += static_cast<double>(input.size);
      pipes_ += input.size == 0;
    }
  }

  WorkloadTotals read() {
    std::vector<std::int64_t> starts(inputs_.size(), kEndOfTime);
    if (inputs_.size() == 1) return read_in_turn(starts);
    if (pipes_ > 0) return read_together();  // A pipe cannot be looked at beforehand.
    std::vector<std::optional<FirstRow>> firsts(inputs_.size());
    firsts[0] = first_row(inputs_[0]);
    const auto settles = [](const auto& first) {
      return first && (first->time == kNoTime || first->of_capture);
    };
    if (!settles(firsts[0])) {
      parallel_for(inputs_.size() - 1, pipe_.pool().threads(),
                   [&](std::size_t i, unsigned) { firsts[i + 1] = first_row(inputs_[i + 1]); });
    }
    if (const auto found = std::ranges::find_if(firsts, settles); found != firsts.end()) {
      // What counts of a capture depends on how the others end.
      return (*found)->of_capture ? read_together() : read_in_turn(starts);
    }
    std::ranges::transform(firsts, starts.begin(),
                           [](const auto& first) { return first.value_or(FirstRow()).time; });
    return read_in_turn(starts);
  }

 private:
  void parse(TraceFile& file) const {
    if (file.start().bytes.empty()) throw InputError("the file is empty");
    file.wants_clients = options_.keep_order;
    file.scope = &options_.scope;
    options_.format->read(file, options_.format.params);
    file.flush();
  }

  std::optional<FirstRow> first_row(const TraceInput& input) const {
    struct Enough : std::exception {};
    std::optional<FirstRow> first;
    reading(input.path, [&] {
      RequestBatch batch(1);
      FileSource source(input.path);
      const auto plain = decoded(source);
      TraceFile file(*plain, batch, [&] {
        first = {file.recorded.times ? batch.times[0] : kNoTime, file.capture.has_value()};
        throw Enough();
      });
      try {
        parse(file);
      } catch (const Enough&) {  // NOLINT(bugprone-empty-catch): a format has no other way out.
      }
    });
    return first;
  }

  Resources share_of(std::size_t index) const {
    return resources_.portion(static_cast<double>(inputs_[index].size) / std::max(1.0, all_bytes_));
  }

  /// Calls `take` each time that `batch` has more rows of the file.
  void read_file(std::size_t index, const Resources& progress, ChunkReader* chunks,
                 RequestBatch& batch, const FilesAhead::Take& take) {
    TracePart& part = parts_[index];
    reading(part.name, [&] {
      WatchedFile source(inputs_[index], progress);
      const auto plain = decoded(source);
      TraceFile file(
          *plain, batch,
          [&] {
            if (batch.recorded.times && parts_.size() > 1) {
              for (const std::int64_t time : std::span(batch.times).first(batch.size))
                part.span.add(time);
            }
            take(batch);
          },
          chunks);
      parse(file);
      part.found = file.findings();
    });
  }

  static std::vector<std::size_t> order_of(const std::vector<std::int64_t>& starts) {
    std::vector<std::size_t> order(starts.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [&](std::size_t index) { return std::pair(starts[index], index); });
    return order;
  }

  WorkloadTotals read_in_turn(const std::vector<std::int64_t>& starts) {
    const std::vector<std::size_t> order = order_of(starts);
    std::vector<std::uint64_t> sizes;
    std::ranges::transform(order, std::back_inserter(sizes),
                           [&](std::size_t index) { return inputs_[index].size; });
    BatchUse use = pipe_.use();
    use.needs_rows |= starts[order[0]] != kEndOfTime;  // They may be merged.
    ChunkReader chunks(pipe_.pool(), use);
    FilesAhead files(
        pipe_, use, std::move(sizes),
        [&](std::size_t turn, RequestBatch& batch, const FilesAhead::Take& take) {
          read_file(order[turn], {}, nullptr, batch, take);
        },
        [&](std::size_t turn, RequestBatch& batch, const FilesAhead::Take& take) {
          read_file(order[turn], share_of(order[turn]), &chunks, batch, take);
        });
    for (std::size_t turn = 0; turn < order.size(); ++turn) {
      const std::int64_t next_start =
          turn + 1 < order.size() ? starts[order[turn + 1]] : kEndOfTime;
      TracePart& part = parts_[order[turn]];
      const bool was_ahead = files.read_next([&](RequestBatch& batch) {
        std::size_t due = part.span.last <= next_start ? batch.size : 0;
        while (due < batch.size && part.held.empty() && batch.times[due] <= next_start) ++due;
        part.held.append(batch, due);
        merge_.play(batch, due);
      });
      if (was_ahead) share_of(order[turn]).advance(1);
      merge_.add(part);
    }
    merge_.drain();
    return trace_totals(parts_, {});
  }

  /// Holds back all rows that have times. A file without them waits for its turn instead.
  WorkloadTotals read_together() {
    std::vector<std::promise<void>> promises(parts_.size());
    std::vector<std::shared_future<void>> ends;
    ends.reserve(promises.size());
    for (std::promise<void>& promise : promises) ends.emplace_back(promise.get_future());

    // A pipe that nobody reads stops its writer, and MONITOR's output then piles up in the server.
    const unsigned threads = std::max(resources_.threads, pipes_);
    parallel_for(parts_.size(), threads, [&](std::size_t index, unsigned /*worker*/) {
      try {
        read_or_hold(index, std::span(ends).first(index));
        promises[index].set_value();
      } catch (...) {
        promises[index].set_exception(std::current_exception());
        throw;
      }
    });
    if (lacks_times_) {
      play_as_given(parts_.size());
      return trace_totals(parts_, {});
    }

    std::vector<std::string> notes = keep_shared_span(parts_);
    find_repeated_writes(parts_);
    std::vector<std::int64_t> starts;
    std::ranges::transform(parts_, std::back_inserter(starts),
                           [](const TracePart& part) { return part.span.first; });
    for (const std::size_t index : order_of(starts)) merge_.add(parts_[index]);
    merge_.drain();
    return trace_totals(parts_, std::move(notes));
  }

  void read_or_hold(std::size_t index, std::span<const std::shared_future<void>> earlier_ends) {
    RequestBatch batch(std::min(batch_rows_, kHeldBatchRows));
    // Threads that the files leave over share in them.
    JobPool pool(
        static_cast<unsigned>(std::max<std::size_t>(pipe_.pool().threads() / parts_.size(), 1)));
    ChunkReader chunks(pool);
    read_file(index, share_of(index), parts_.size() <= kMostFilesInChunks ? &chunks : nullptr,
              batch, [&](RequestBatch& /*batch*/) {
                if (batch.recorded.times) return parts_[index].held.append(batch, 0);
                for (const auto& end : std::exchange(earlier_ends, {})) end.get();
                lacks_times_ = true;
                play_as_given(index);
                merge_.play(batch, batch.size);
              });
  }

  /// Plays what the files before `end` still hold, one file after another.
  void play_as_given(std::size_t end) {
    for (; played_ < end; ++played_) {
      merge_.add(parts_[played_]);
      merge_.drain();
    }
  }

  std::span<const TraceInput> inputs_;
  const TraceOptions& options_;
  const Resources& resources_;
  BatchPipe& pipe_;
  std::size_t batch_rows_;
  unsigned pipes_ = 0;
  bool lacks_times_ = false;
  std::size_t played_ = 0;
  double all_bytes_ = 0;
  SpoolFile spool_;
  std::vector<TracePart> parts_;
  TimeMerge merge_;
};

}  // namespace

WorkloadTotals read_trace_files(std::span<const TraceInput> inputs, const TraceOptions& options,
                                BatchPipe& pipe, const Resources& resources) {
  return TraceReader(inputs, options, pipe, resources).read();
}

}  // namespace skewbench
