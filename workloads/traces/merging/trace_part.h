#pragma once

#include <skewbench/workloads/traces/merging/held_rows.h>
#include <skewbench/workloads/traces/trace_file.h>

#include <string>
#include <vector>

namespace skewbench {

/// One file of a trace, once it has been read.
struct TracePart {
  std::string name;
  HeldRows held;
  FileFindings found;
  TimeSpan span;  ///< Of its rows.

  /// Held rows are played only within `counted`, and held writes only outside `repeated`.
  TimeSpan counted{kNoTime, kEndOfTime};
  std::vector<TimeSpan> repeated;
  /// What those two left out.
  TraceSums uncounted;
  std::uint64_t repeated_writes = 0;
};

}  // namespace skewbench
