#pragma once

#include <skewbench/core/limits.h>
#include <skewbench/core/line_reader.h>
#include <skewbench/model/traffic_scope.h>
#include <skewbench/workloads/traces/capture.h>
#include <skewbench/workloads/traces/file_start.h>
#include <skewbench/workloads/traces/request_batch.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace skewbench {

struct TraceSums {
  static constexpr std::string_view kTooLarge =
      "the requests or their bytes add up to 2^64 or more, which is past the limit";

  std::uint64_t requests = 0;
  std::uint64_t writes = 0;
  std::uint64_t bytes = 0;
};

/// All that a format found in a file, but for the rows.
struct FileFindings {
  Recorded recorded;
  std::optional<Capture> capture;
  TraceSums sums;
  std::vector<std::pair<std::string, std::uint64_t>> notes;  ///< Each with its count, or 0.
};

class ChunkReader;
struct RowColumns;

/// A format's work on one chunk of a file.
struct ChunkGuess {
  std::function<void()> read;  ///< On any thread.
  std::function<bool()> join;  ///< In the chunk's turn; returns false, and does nothing, to refuse.
};

/// One file as its format sees it: input to take apart, and a place for the rows found there.
class TraceFile {
 public:
  /// Rows go to `batch`. `take` is called when it is full, and it is emptied after that.
  /// Without `chunks`, all is parsed in order.
  TraceFile(ByteSource& source, RequestBatch& batch, std::function<void()> take,
            ChunkReader* chunks = nullptr);
  /// A chunk of `whole`, which has had a request. ChunkReader gives it its text and batch.
  TraceFile(const TraceFile& whole, std::function<void()> take);

  const FileStart& start() const { return *start_; }
  /// For a binary format.
  InputBuffer& bytes() { return input_; }
  /// For a text format. Throws InputError if the file is not text. With `any_bytes`, only known
  /// kinds of file are refused. Only the first call checks.
  LineReader& lines(bool any_bytes = false);

  /// Lets a text format parse its remaining lines on all threads. `read(chunk, states...)` is
  /// called for each chunk of whole lines, and takes chunk.lines() until there are none. It may
  /// change nothing but its arguments, and may be called again for a chunk.
  ///
  /// A state is what runs from line to line, other than a tally(). It has
  /// - `fork()` or `fork(chunk)`: a state for a later chunk, perhaps not the next;
  /// - `admits(later)`: whether that fork parsed its chunk as this state would have;
  /// - `join(later)`, which then adds what the fork found.
  template <class Read, class... States>
  void read_in_chunks(const Read& read, States&... states) {
    read_rest([&] { read(*this, states...); },
              [&](TraceFile& chunk) {
                return guess(read, chunk, std::tie(states...), fork(states, chunk)...);
              });
  }

  /// Whether rows should say who sent them, if the file does. Only a replay needs that.
  bool wants_clients = false;
  const TrafficScope* scope = nullptr;  ///< May be null, and is for a chunk.
  /// The format sets `sizes`, `operations` and `times` before it adds a row.
  Recorded recorded;
  /// Set, before it adds a row, by a format in which one server logs its own commands.
  std::optional<Capture> capture;

  /// Copies the key. Throws InputError past a limit.
  [[gnu::always_inline]] void add(TraceRow row) {
    std::uint64_t row_bytes = 0;
    if (__builtin_add_overflow(sums_.requests, row.count, &sums_.requests) ||
        __builtin_mul_overflow(row.count, row.size, &row_bytes) ||
        __builtin_add_overflow(row.bytes, row_bytes, &row_bytes) ||
        __builtin_add_overflow(sums_.bytes, row_bytes, &sums_.bytes)) [[unlikely]] {
      refuse_sums();
    }
    sums_.writes += row.write * row.count;
    if (!batch_->has_room(row.key)) [[unlikely]] {
      make_room(row.key);
    }
    if (row.time == kNoTime) {
      row.time = time_;
    } else {
      time_ = row.time;
    }
    char* const copy = batch_->append_but_key(row);
    if (input_.holds(row.key)) {
      copy_padded_key(row.key, copy);
    } else {
      std::char_traits<char>::copy(copy, row.key.data(), row.key.size());
    }
  }

  /// The same for several rows, if takes_columns().
  void add(const RowColumns& rows);
  /// Not before the first request, which settles much, nor where a sum might overflow.
  bool takes_columns() const { return has_requests() && (sums_.requests | sums_.bytes) >> 63 == 0; }

  /// Adds some of the next lines as keys, many at once. It stops before any line that is blank, has
  /// a space or control character at either end, or ends in another way than the current one.
  void add_bare_lines();

  /// Sends the rows that are still held.
  void flush();
  const TraceSums& sums() const { return sums_; }
  /// Here, or before this chunk.
  bool has_requests() const { return is_chunk_ || sums_.requests > 0; }
  FileFindings findings() const;

  void note(std::string_view text) { find_note(text).is_shown = true; }
  /// Notes `text: count`, summed over the calls, unless that is 0.
  void tally(std::string_view text, std::uint64_t count) { find_note(text).count += count; }

  /// Throws an InputError about the current line.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    fail_at_line(lines_.number(), format, std::forward<Args>(args)...);
  }

 private:
  friend class ChunkReader;

  struct Note {
    std::string text;
    std::uint64_t count = 0;
    bool is_shown = false;
  };

  template <class State>
  static std::shared_ptr<State> fork(const State& state, TraceFile& chunk) {
    if constexpr (requires { state.fork(); }) {
      return std::make_shared<State>(state.fork());
    } else {
      return std::make_shared<State>(state.fork(chunk));
    }
  }

  template <class Read, class... States>
  static ChunkGuess guess(const Read& read, TraceFile& chunk, std::tuple<States&...> states,
                          const std::shared_ptr<States>&... forks) {
    return {.read = [&read, &chunk, forks...] { read(chunk, *forks...); },
            .join =
                [=] {
                  if (!(std::get<States&>(states).admits(*forks) && ...)) return false;
                  (std::get<States&>(states).join(*forks), ...);
                  return true;
                }};
  }

  void read_rest(const std::function<void()>& read_in_order,
                 const std::function<ChunkGuess(TraceFile& chunk)>& guess_for);
  bool admits(const TraceFile& chunk) const;
  void join(const TraceFile& chunk);
  std::size_t append_keys(const RowColumns& rows, std::size_t first);
  bool lend_keys(const RowColumns& rows, std::size_t first, std::size_t count);
  void append_amounts(const RowColumns& rows, std::size_t first, std::size_t count);
  void append_events(const RowColumns& rows, std::size_t first, std::size_t count);
  [[noreturn]] void refuse_sums() const;
  void make_room(std::string_view key);
  Note& find_note(std::string_view text);

  InputBuffer input_;
  std::shared_ptr<const FileStart> start_;
  LineReader lines_{input_};
  TraceSums sums_;
  std::int64_t time_ = kNoTime;
  RequestBatch* batch_ = nullptr;
  std::function<void()> take_;
  ChunkReader* chunks_ = nullptr;
  bool is_chunk_ = false;
  bool is_text_ = false;
  // The input outlasts the dealing of the batch, after which nothing reads its short keys.
  bool lends_short_keys_ = false;
  std::vector<Note> notes_;
};

}  // namespace skewbench
