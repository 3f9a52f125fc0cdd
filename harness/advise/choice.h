#pragma once

// What is tried, on what, and how it did.

#include <skewbench/harness/engine/result.h>

#include <compare>
#include <memory>
#include <vector>

namespace skewbench::advise {

/// One way to place keys.
struct Placing {
  std::shared_ptr<const Course> course;
  std::vector<Step> steps;       ///< Those of the course.
  NodeId added_nodes = 0;        ///< By a last step of its own, which alone is judged.
  std::uint64_t moved_keys = 0;  ///< To get here from what runs now.
  double moved_share = 0;
  std::size_t table_bytes = 0;
  bool is_even = false;  ///< It is the first that spreads keys about as well as any.

  const Stage& stage() const { return course->stages[0]; }
};

using PlacingPtr = std::shared_ptr<const Placing>;

struct Setting {
  PlacingPtr placing;
  MitigationStack stack;
};

/// Which of a seed's requests are measured.
enum class Span : std::uint8_t {
  kWhole,
  kShort,    ///< A shorter run of a steady generator.
  kEarlier,  ///< The halves of a trace.
  kLater,
  kExcerpt,  ///< A few stretches, for a quick estimate.
};

struct TrialCase {
  std::uint64_t seed = 1;
  std::uint32_t layout = 1;
  Span span = Span::kWhole;

  TrialCase whole() const { return {seed, layout}; }
  auto operator<=>(const TrialCase&) const = default;
};

struct Trial {
  TrialCase where;
  /// What the target limits: the most at any step, on a node or in a shared tier, and in the worst
  /// window if the traffic moves.
  double load = 0;
  Costs costs;  ///< At step 0, with what the placing moves.
};

/// The trials of one setting.
struct Scorecard {
  std::vector<Trial> trials;

  // These need at least one.
  const Trial& worst() const;  ///< The first, on a tie.
  double lowest() const;
  /// The load that a further case is unlikely to pass: the worst, or the mean and two standard
  /// deviations if there are enough trials to tell those.
  double bound() const;

  std::size_t held(double target) const;
  bool has_stale_reads() const;
  /// `cases`, with those first that were worst here.
  std::vector<TrialCase> hardest_first(std::vector<TrialCase> cases) const;
};

struct Choice {
  Setting setting;
  Scorecard record;  ///< Once it is confirmed, of the whole runs that were asked for.
  Scorecard unseen;  ///< On cases that played no part in choosing it.

  double load() const { return record.worst().load; }
  const Costs& costs() const { return record.worst().costs; }
};

}  // namespace skewbench::advise
