#pragma once

#include <skewbench/core/params.h>
#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/records/operations.h>
#include <skewbench/workloads/traces/records/record.h>
#include <skewbench/workloads/traces/records/times.h>
#include <skewbench/workloads/traces/trace_file.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace skewbench {

/// Which part of a record is hashed. All but kWhole are for HTTP requests.
enum class KeyPart { kWhole, kUrl, kTarget, kPath, kAddress };

/// `name` is one of whole, url, target, path and address.
KeyPart key_part_named(std::string_view name);

/// The choices of a parameter that gives the unit of times that are numbers.
inline constexpr ChoiceParam kTimeUnit{
    .name = "unit",
    .choices = "auto|s|ms|us|ns",
    .help = "of times that are numbers; auto goes by their size"};
/// Nanoseconds, or 0 for auto.
std::int64_t time_unit(const Params& params);

/// What the records of a file have.
struct RecordShape {
  std::string_view format;  ///< For messages that name its parameters; empty if it has none.
  KeyPart part = KeyPart::kWhole;
  bool has_op = false;
  bool are_writes = false;  ///< All of them, in place of `has_op`.
  bool has_count = false;
  bool has_size = false;
  bool has_time = false;
  bool has_client = false;
  std::int64_t time_unit = 0;
  /// A count stands for requests that came close together, so the rows have an order.
  bool counts_are_runs = false;
  /// A record without a key is Kafka's, which its producer sent to any partition.
  bool has_null_keys = false;
};

/// Whether `text` is how a log or a table says that it has no size.
bool is_missing_size(std::string_view text);
/// The host in a field that says who sent a request.
ClientHash logged_client(std::string_view text);

/// Turns the records of one file into its rows, whatever syntax they came in.
class RecordRows {
 public:
  /// Sets what `file` records.
  RecordRows(TraceFile& file, const RecordShape& shape);

  /// Adds the record, unless it has no key. Returns what a totals row would sum: the count, or
  /// else the size. Throws InputError.
  std::uint64_t add(const Record& record);

  /// As a state of TraceFile::read_in_chunks().
  RecordRows fork(TraceFile& chunk) const;
  bool admits(const RecordRows& later) const;
  void join(const RecordRows& later);

  /// Writes the notes. Counts have an order only with times that never go back.
  void finish();

 private:
  friend class BlockRows;

  std::string_view http_key(const Record& record, std::string_view& method);
  std::string_view next_null_key();
  std::uint64_t written_number(std::string_view text, std::string_view role) const;
  std::uint64_t written_size(std::string_view text);
  [[gnu::always_inline]] std::int64_t read_time(std::string_view text) {
    const std::int64_t time = times_.read(text);
    if (time == kNoTime) [[unlikely]]
      return unread_time(text);
    if (read_times_++ == 0) first_time_ = time;
    steps_back_ += time < latest_time_;
    return latest_time_ = time;
  }
  std::int64_t unread_time(std::string_view text);

  TraceFile& file_;
  RecordShape shape_;
  Operations operations_;
  TimeReader times_;
  std::string target_;
  std::string with_query_;
  std::string null_key_;
  std::int64_t first_time_ = kNoTime;
  std::int64_t latest_time_ = kNoTime;
  std::uint64_t read_times_ = 0;
  std::uint64_t unread_times_ = 0;
  std::uint64_t steps_back_ = 0;
  std::uint64_t keyless_ = 0;
  std::uint64_t null_keys_ = 0;
  std::uint64_t empty_keys_ = 0;
  std::uint64_t missing_sizes_ = 0;
};

}  // namespace skewbench
