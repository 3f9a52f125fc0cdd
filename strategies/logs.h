#pragma once

#include <skewbench/strategies/placement.h>

namespace skewbench {

/// Whether it keeps records by partition and never looks one up by its key. A key that changes
/// partition then leaves its records behind.
inline bool is_log(const SystemRules& system) {
  return system.admits && system.admits->has(Ability::kMovePartitions) &&
         !system.admits->has(Ability::kAnswerReads);
}

}  // namespace skewbench
