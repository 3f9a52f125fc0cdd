#pragma once

#include <skewbench/core/catalog.h>
#include <skewbench/workloads/traces/file_start.h>
#include <skewbench/workloads/workload.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace skewbench {

class TraceFile;

/// What a file says of its requests, besides their keys.
struct Recorded {
  bool sizes = false;
  bool operations = false;
  bool order = true;
  bool times = false;
  bool traffic = true;    ///< False for a list of stored keys, such as a memory report.
  bool piles_up = false;  ///< A write is stored beside its key's earlier ones, as in a topic.
};

/// Stands for a client, whose address is never kept.
using ClientHash = std::uint64_t;
inline constexpr ClientHash kNoClient = 0;

/// One row of a trace: `count` requests for one key, each of `size` bytes.
struct TraceRow {
  std::string_view key;
  std::uint64_t count = 1;
  std::uint64_t size = 0;   ///< 0 where it is not known, as for a miss.
  std::uint64_t bytes = 0;  ///< In place of `size`, for a table that gives the row's total.
  bool write = false;
  std::int64_t time = kNoTime;    ///< Nanoseconds since 1970; without it, that of the row before.
  ClientHash client = kNoClient;  ///< Only a replay needs it.
};

/// One file, decompressed, as a format of one's own sees it. A format takes either lines or bytes.
/// Views last until the next call that reads.
class FormatInput {
 public:
  /// Not explicit, so that TraceFormatInfo::read can take this in place of the file.
  FormatInput(TraceFile& file) : file_(&file) {}  // NOLINT(*-explicit-*)

  /// Says which fields of the rows are in use. Call it before the first add().
  void records(const Recorded& recorded);

  /// Without its line break or a byte order mark. Throws InputError if the file is not text.
  bool next_line(std::string_view& line);
  /// Fewer than `count` only at the end.
  std::string_view next_bytes(std::size_t count);
  /// Parses the remaining lines on all threads. `read` gets each chunk of whole lines, and takes
  /// them all. It may change nothing but its argument, and may be called again for a chunk.
  void read_in_chunks(const std::function<void(FormatInput chunk)>& read);

  /// Copies the key. Throws InputError past a limit.
  void add(TraceRow row);
  /// The results note `text: count`, summed over the calls.
  void tally(std::string_view text, std::uint64_t count = 1);
  /// Throws an InputError about the current line.
  [[noreturn]] void fail(std::string_view why) const;

 private:
  TraceFile* file_;
};

struct TraceFormatInfo {
  std::string_view name;
  std::string_view summary;
  std::vector<Param> params;
  /// Whether a file that starts so is in this format; null if `auto` should never choose it. May
  /// throw InputError for a file that it knows and cannot read. `auto` asks the formats of the
  /// catalog from the last to the first, so one that is added comes before the built-in ones.
  bool (*recognises)(const FileStart& start) = nullptr;
  /// What anyone would assume of a file, so that `auto` need not say it chose this.
  bool is_plain = false;
  /// Hands each request in the file to add(). Throws InputError, whose message shows
  /// no part of a line that may be a value or a credential.
  std::function<void(TraceFile& file, const Params& params)> read;
};

Catalog<TraceFormatInfo> builtin_trace_formats();

/// What --trace-format and --log-format mean. `auto` then chooses among `formats`. Throws
/// UsageError.
Chosen<TraceFormatInfo> choose_trace_format(const Catalog<TraceFormatInfo>& formats,
                                            std::string_view spec,
                                            const std::optional<std::string>& log_format = {});

}  // namespace skewbench
