#pragma once

#include <skewbench/harness/engine/result.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace skewbench {

/// Two figures differ if one is more than `ratio` times the other, with both raised to `floor`.
struct Margin {
  double ratio = 1;
  double floor = 0;
};

/// One thing that a mitigation costs or does. The summary, the reports and `advise` all go by the
/// one list of these.
struct CostInfo {
  std::string_view column;
  std::optional<double> (*value)(const Costs& costs) = nullptr;  ///< Nothing if it does not apply.
  std::string (*text)(double value) = nullptr;
  std::string_view phrase;  ///< What follows that text in a sentence, if it is said there.

  /// Mitigations are weighed against each other by those that have a heading. Less is better.
  std::string_view heading;
  int place = 0;          ///< In a grid, from the left.
  bool is_minor = false;  ///< A plain comparison leaves it out.
  Margin noise;           ///< What another seed could change.
  Margin trifle;          ///< What is not worth a second way to set up the same mitigations.
};

/// In the order of the summary's columns.
const std::vector<CostInfo>& cost_table();

/// Those with a heading, by their place.
std::vector<CostInfo> weighed_costs();

}  // namespace skewbench
