#pragma once

// Looking at one part of a run, where the whole would give a wrong answer.

#include <skewbench/harness/engine/result.h>
#include <skewbench/model/replay.h>

#include <cstdint>

namespace skewbench {

/// Some of a replay's measured requests, which are numbered from 0.
struct Interval {
  std::uint64_t first = 0;
  std::uint64_t requests = 0;

  bool operator==(const Interval&) const = default;
};

/// A source with only the traffic of an interval, each request at its key's mean size. It holds no
/// keys, unless it is given the `whole` source to take them from. `counted` is a result of that
/// source. The replay must outlive what is returned.
OpenSource traffic_during(Interval interval, const Replay& replay, const Result& counted,
                          const OpenSource* whole = nullptr);

/// Whether it can be read in order only once, and after that only replayed.
bool reads_pipe(const Source& source);

/// The peak load that hardly any window of this many requests passes by chance, given that of the
/// whole run.
double chance_window_load(double peak_load, double requests, const Cluster& cluster);

}  // namespace skewbench
