#pragma once

#include <skewbench/core/catalog.h>
#include <skewbench/model/traffic_scope.h>
#include <skewbench/workloads/traces/format.h>
#include <skewbench/workloads/workload.h>

#include <memory>
#include <string>
#include <vector>

namespace skewbench {

struct TraceOptions {
  std::vector<std::string> paths;  ///< Merged by time if all have it. `-` is standard input.
  Chosen<TraceFormatInfo> format;
  /// Whether replay() will be called, for which the order is kept in a temporary file.
  bool keep_order = false;
  /// With `keep_order`: the first requests, which are replayed but not counted.
  std::uint64_t warmup = 0;
  TrafficScope scope;
};

/// Real requests, from files. Checks that the files can be opened, and reads nothing yet.
/// Keys are counted only for Scan::counted or `keep_order`; otherwise their total is 0.
std::unique_ptr<Workload> open_trace(TraceOptions options);

}  // namespace skewbench
