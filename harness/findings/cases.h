#pragma once

#include <skewbench/harness/findings/run_tables.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

namespace skewbench::findings {

/// The load of whichever is busier: the busiest node, or a tier in front of the nodes.
double limiting_load(const SheetRow& summary);

/// The scenarios of a sweep that differ only in their seed.
struct Case {
  std::vector<std::string> axes;  ///< For people to read, in the order of study_axes().
  Rows runs;                      ///< Of the summary, from the lowest peak load to the highest.
  std::size_t contest = 0;        ///< Cases that differ only in strategy, hash or mitigation.
  std::size_t group = 0;          ///< Those that differ only in mitigation.
  double peak_load = 0;           ///< These are medians.
  double limiting_load = 0;

  /// The middle run, which stands for the case where one must be named.
  const SheetRow& example() const { return runs[(runs.size() - 1) / 2]; }
  double median(const std::function<double(const SheetRow&)>& value) const;
  double median(std::string_view column) const;
  bool is_mitigated() const { return !runs[0].is("mitigation", "none"); }
  /// It takes copying as free, and so is not ranked with the others.
  bool is_free() const { return runs[0].is("state", "free"); }
};

/// The cases of a run, which has at least one scenario.
class Cases {
 public:
  explicit Cases(const RunTables& run);

  /// By group, and in each from the best to the worst.
  const std::vector<Case>& all() const { return cases_; }
  /// The most uneven one, without a mitigation if there is such.
  const Case& subject() const;
  /// Those of the subject's contest that may be ranked, the best first.
  std::vector<const Case*> rivals() const;

  /// Whether mitigations are compared on traffic whose trouble the whole run hides.
  bool is_judged_by_windows() const {
    return subject().example().is("cause", "bursts") &&
           std::ranges::any_of(cases_, &Case::is_mitigated);
  }

  /// Places in Case::axes.
  const std::vector<std::size_t>& varied() const { return varied_; }
  /// What all cases have in common, as in `nodes 16`.
  std::vector<std::string> constants() const;
  /// What tells the case from the others; empty if there are none.
  std::string label(const Case& one) const;

 private:
  std::vector<Case> cases_;
  std::vector<std::size_t> varied_;
  bool hash_follows_strategy_ = false;
};

}  // namespace skewbench::findings
