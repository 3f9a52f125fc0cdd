#pragma once

#include <skewbench/model/cluster.h>
#include <skewbench/model/load.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench {

enum class Cause {
  kNone,
  kFewKeys,
  kHotKeys,
  kLayout,
  kHotPartition,
  kHash,
  kFewRequests,
  kBursts
};

std::string_view cause_name(Cause cause);

/// One part of the load of the node that is busiest by some measure.
struct Hotspot {
  Measure by = Measure::kRequests;
  NodeId node = 0;
  /// `node` for all of it; a `key`, `tag` or `partition`; `space` for what it owns of the hash
  /// space; or `noise` for what too few requests may give it.
  std::string_view kind;
  std::optional<std::string> name;
  std::optional<double> share;  ///< Of the whole workload.
  double load = 0;              ///< On that node, over its fair share.
};

/// The worst window of a stream whose windows are more uneven than its totals can explain.
struct Burst {
  NodeId node = 0;
  double peak_load = 0;
  std::uint64_t first_request = 0;  ///< From 1.
  std::uint64_t requests = 0;
  std::optional<double> time;      ///< Seconds from the first request of all to its own first.
  std::optional<std::string> key;  ///< One on that node that explains much of it.
  double key_share = 0;            ///< Of the window's requests.

  /// With the same requests in a random order, 99 times in 100 no window would be above this.
  double chance_load = 0;
  std::uint64_t window_requests = 0;
  std::uint64_t windows = 0;
  std::uint64_t windows_over = 0;  ///< Above `chance_load`.
  double lowest_load = 0;          ///< The lowest peak of any window.
};

struct PeakRange {
  double low = 1;  ///< The 5th percentile.
  double median = 1;
  double high = 1;  ///< The 95th percentile.
};

/// Why the load of step 0 is uneven, before any mitigation.
struct Diagnosis {
  double peak_load = 0;
  std::optional<double> key_peak;  ///< The peak load if every key had one request.
  double floor_load = 0;           ///< What no placement can beat, with these copies and reads.
  double layout_peak = 0;          ///< The peak ownership of the hash space.
  PeakRange ideal;                 ///< The peak load under a perfect random hash.
  Cause cause = Cause::kNone;
  std::vector<Hotspot> hotspots;  ///< By the chosen measure, and by one that is clearly worse.
  std::optional<Burst> burst;     ///< With Needs::bursts.
};

/// Something that was tried on a scenario's own input, and helped.
struct Remedy {
  std::string name;    ///< `move`, `nodes`, `strategy`, `keys`, `replica-reads`, or a mitigation's.
  std::string change;  ///< What to do, as a short phrase.
  double peak_change = 1;  ///< The busiest node's work with it, over that without.
  std::optional<double> moved_key_share;
  /// Where bursts are the cause, the same as `peak_change` for the worst window.
  std::optional<double> window_change;

  /// The command that shows it: its name, empty for the main job, and the options that it takes in
  /// place of the scenario's own. No options if there is no such command.
  std::string_view job;
  std::vector<std::pair<std::string_view, std::string>> options;
  std::string command;  ///< The same in full, once the command line has spelled it.
};

}  // namespace skewbench
