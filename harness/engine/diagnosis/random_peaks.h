#pragma once

#include <skewbench/harness/engine/diagnosis.h>
#include <skewbench/harness/engine/diagnosis/key_profile.h>
#include <skewbench/harness/engine/step_result.h>

#include <span>

namespace skewbench {

/// The peak loads that chance gives: each key goes to node i with probability `chances[i]`, and
/// load is measured against `fair_shares[i]`. `classes` is descending.
///
/// The heavy keys are thrown one by one, in up to 1,000 seeded trials. What the light keys add to
/// each node is drawn from a law with the right mean, variance and skew.
PeakRange random_peaks(std::span<const CountClass> classes, std::span<const double> chances,
                       std::span<const double> fair_shares);

/// The worst peak load in the windows of `requests` independent requests, each of which goes to one
/// node as those of `step` did. Of very many windows or nodes, it draws only some windows.
double worst_random_window(const StepResult& step, std::uint64_t window, std::uint64_t requests);

}  // namespace skewbench
