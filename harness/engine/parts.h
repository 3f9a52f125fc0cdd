#pragma once

#include <skewbench/harness/engine/result.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace skewbench {

/// Which share of a sweep a run has, counting from 1.
struct SweepPart {
  std::uint64_t index = 1;
  std::uint64_t count = 1;
};

/// Reads `I/N`. Throws UsageError.
SweepPart parse_part(std::string_view text);

/// The part's share of the scenarios, in order and with their numbers. Shares differ in size by
/// at most one, and keep the scenarios of one workload together so that it is scanned less often.
std::vector<Scenario> scenarios_of_part(std::span<const Scenario> sweep, SweepPart part);

/// A digest of all that decides a sweep's counts, so that `merge` can tell a foreign part. A
/// trace counts by what `results` found in it.
std::string sweep_digest(std::span<const Scenario> sweep, const Needs& needs,
                         std::span<const Result> results);

}  // namespace skewbench
