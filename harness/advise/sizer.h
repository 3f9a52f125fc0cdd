#pragma once

#include <skewbench/harness/advise/family.h>
#include <skewbench/harness/advise/proof.h>

#include <limits>
#include <map>
#include <optional>
#include <vector>

namespace skewbench::advise {

/// What all the families of one search share. It outlives them.
struct Ground {
  const Trials& trials;
  const Catalog<MitigationInfo>& catalog;
  double target = 1;
  /// What runs now, then perhaps a more even one for where that fails.
  std::vector<PlacingPtr> placings;
  std::vector<TrialCase> cases;  ///< Those that may be searched, the hardest first.
  /// A front layer that holds more keys than this is no remedy.
  double most_cached = std::numeric_limits<double>::infinity();

  /// Throws UsageError if the stack cannot serve the placings.
  void check(const MitigationStack& stack) const;
  /// Nothing if the spec is refused or cannot serve the cluster.
  std::optional<MitigationStack> stack_of(const std::string& spec) const;
};

/// Finds the cheapest member of one family of mitigations that holds the target. For one thread.
class Sizer {
 public:
  Sizer(Family family, const Ground& ground);

  /// Searches the ladders with quick estimates.
  void screen();
  /// Goes on from there by one step: it sizes the family on every searched case, or tries to prove
  /// that size. Call it until is_confirmed(), or until the family is seen to be too costly.
  void confirm();
  /// For a family that does not hold: runs the cases that confirm() skipped.
  void complete();

  const Family& family() const { return family_; }
  bool is_sized() const { return is_sized_; }
  bool is_confirmed() const { return is_confirmed_; }
  bool lacked_memory() const { return lacked_memory_; }
  /// The cheapest member that holds, or else the closest; nothing if none could be run.
  const std::optional<Choice>& choice() const { return verdicts_.at(rungs_).choice; }
  double load() const { return verdicts_.at(rungs_).load; }

 private:
  struct Verdict {
    std::optional<Choice> choice;
    double load = std::numeric_limits<double>::infinity();
  };

  std::size_t rung_count(std::size_t ladder) const;
  bool sizes_tier(std::size_t ladder) const;
  Rungs moved(std::size_t ladder, std::size_t rung) const;
  const Verdict& judge(const Rungs& rungs);
  Verdict judge_anew(const Rungs& rungs);
  bool passes(const Rungs& rungs) { return judge(rungs).load <= ground_->target; }
  bool move_if_better(const Rungs& rungs);
  bool prove();
  void fit_tier();
  void search_ladder(std::size_t ladder);
  void climb(std::size_t ladder);
  void descend();

  Family family_;
  const Ground* ground_;
  Proof proof_;
  Rungs rungs_;  // The family's, and then one of Ground::placings.
  std::vector<TrialCase> cases_;
  std::map<Rungs, Verdict> verdicts_;
  int proofs_ = 0;
  bool is_sized_ = false;
  bool is_confirmed_ = false;
  bool lacked_memory_ = false;
};

}  // namespace skewbench::advise
