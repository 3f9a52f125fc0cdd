#pragma once

// What may be advised for a system. The main job simulates the rest too.

#include <skewbench/strategies/mitigations/mitigation.h>
#include <skewbench/strategies/placement.h>

#include <optional>
#include <string>

namespace skewbench {

/// Nothing if the stage's system has the ability. Otherwise the reason, as a clause such as
/// `kafka has no reads by key for a cache to answer`.
std::optional<std::string> why_not_admitted(const Stage& stage, Ability ability);

/// The same for every layer of a stack. Whether it can serve this very cluster is for
/// check_mitigations() to say.
std::optional<std::string> why_not_admitted(const Stage& stage, const MitigationStack& stack);

}  // namespace skewbench
