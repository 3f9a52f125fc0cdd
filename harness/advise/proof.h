#pragma once

#include <skewbench/harness/advise/trials.h>

#include <map>
#include <optional>
#include <span>

namespace skewbench::advise {

/// Judges settings against the target, and keeps track of the cases that a search has used up. One
/// for each line of search, on one thread.
class Proof {
 public:
  Proof(const Trials& trials, double target) : trials_(&trials), target_(target) {}

  /// Runs the cases in order, up to the first miss if `stops`. Nothing if memory is lacking.
  /// If it `doubts`, a narrow miss on a short run is left to the whole one, to which chance adds
  /// less.
  std::optional<Scorecard> run(const Setting& setting, std::span<const TrialCase> cases, bool stops,
                               bool doubts = true);

  /// Runs the setting on unseen cases, and then whole on those that were asked for. If `stops`, it
  /// ends at the first miss. The unseen cases are then used up.
  std::optional<Choice> prove(const Setting& setting, bool stops);

  /// The load that the choice cannot be trusted to stay under, with its worst case, if that is over
  /// the target.
  std::optional<Trial> refutation(const Choice& choice) const;
  /// Less strict: it holds where it was asked to, and on 95% of the unseen cases.
  bool mostly_holds(const Choice& choice) const;

 private:
  const Trials* trials_;
  double target_;
  std::size_t used_ = 0;
  std::map<TrialCase, double> upheld_;  // The narrowest miss that the whole run has borne out.
};

}  // namespace skewbench::advise
