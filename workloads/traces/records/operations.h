#pragma once

#include <skewbench/workloads/traces/name_map.h>
#include <skewbench/workloads/traces/trace_file.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace skewbench {

/// Whether an operation writes; nothing if it is unknown. Knows plain words, and the operations of
/// memcached, Valkey, CacheLib, HTTP, SQL and SCSI, in any letter case.
std::optional<bool> operation_writes(std::string_view name);

/// Tells writes from reads in one file. An unknown operation counts as a read, with a note.
class Operations {
 public:
  /// A word may be loaded from the start of `name`, unless it is empty.
  [[gnu::always_inline]] bool writes(std::string_view name) {
    const std::optional<bool> found = find(name);
    if (!found) [[unlikely]]
      count_unknown(name);
    return found.value_or(false);
  }
  /// The same, but it gives nothing for an unknown one, and does not count it.
  [[gnu::always_inline]] std::optional<bool> find(std::string_view name) {
    return recent_.find(name, operation_writes);
  }
  void count_unknown(std::string_view name) {
    if (unknown_rows_++ == 0) first_unknown_ = name;
  }

  /// As a state of TraceFile::read_in_chunks().
  static Operations fork() { return {}; }
  static bool admits(const Operations& /*later*/) { return true; }
  void join(const Operations& later) {
    if (unknown_rows_ == 0) first_unknown_ = later.first_unknown_;
    unknown_rows_ += later.unknown_rows_;
  }

  void note_unknown(TraceFile& file) const;

 private:
  RecentNames<std::optional<bool>> recent_;
  std::string first_unknown_;
  std::uint64_t unknown_rows_ = 0;
};

}  // namespace skewbench
