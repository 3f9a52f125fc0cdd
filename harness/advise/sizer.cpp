#include <skewbench/harness/advise/sizer.h>
#include <skewbench/harness/engine/course.h>
#include <skewbench/strategies/mitigations/shared_params.h>

#include <algorithm>

namespace skewbench::advise {

void Ground::check(const MitigationStack& stack) const {
  const std::uint32_t copies = stack.traits().copies;
  for (const PlacingPtr& placing : placings) {
    if (const std::uint32_t now = placing->stage().copies; copies > 0 && now > 1 && copies != now)
      throw UsageError("it has {} copies, and the cluster has {}", copies, now);
    const Course course = copies > 0 ? trials.course_of({placing, stack}, 1) : *placing->course;
    check_mitigations_on(stack, course);
  }
}

std::optional<MitigationStack> Ground::stack_of(const std::string& spec) const {
  return unless_refused([&] {
    MitigationStack stack = choose_mitigations(catalog, spec);
    check(stack);
    return stack;
  });
}

Sizer::Sizer(Family family, const Ground& ground)
    : family_(std::move(family)),
      ground_(&ground),
      proof_(ground.trials, ground.target),
      rungs_(family_.start()),
      cases_(ground.cases) {
  rungs_.push_back(0);
}

void Sizer::screen() {
  fit_tier();
  for (std::size_t ladder = 0; ladder < rungs_.size(); ++ladder) {
    if (!sizes_tier(ladder)) search_ladder(ladder);
  }
  descend();
}

void Sizer::confirm() {
  constexpr int kMostProofs = 6;
  if (is_sized_) {
    is_confirmed_ = prove() || ++proofs_ == kMostProofs;
    if (is_confirmed_) return;
  } else {
    is_sized_ = true;
    verdicts_.clear();
  }
  fit_tier();
  for (std::size_t ladder = 0; ladder < rungs_.size(); ++ladder) {
    if (!sizes_tier(ladder)) climb(ladder);
  }
  if (proofs_ == 0) descend();
  is_confirmed_ = !passes(rungs_);
}

/// False if the search is to go on.
bool Sizer::prove() {
  Verdict& verdict = verdicts_.at(rungs_);
  verdict.choice = proof_.prove(verdict.choice->setting, true);
  lacked_memory_ |= !verdict.choice;
  if (!verdict.choice) verdict = {};
  const auto refutation = verdict.choice ? proof_.refutation(*verdict.choice) : std::nullopt;
  if (!refutation) return true;
  // It goes on with that case in view, and what passed without it is tried again.
  verdict.load = refutation->load;
  cases_.insert(cases_.begin(), refutation->where);
  std::erase_if(verdicts_, [&](const auto& known) { return known.second.load <= ground_->target; });
  return false;
}

void Sizer::complete() {
  Verdict& verdict = verdicts_.at(rungs_);
  if (!verdict.choice) return;
  const Setting setting = verdict.choice->setting;
  const auto whole = proof_.run(setting, ground_->trials.traffic().asked(true), false);
  verdict = whole ? Verdict{Choice{setting, *whole}, whole->worst().load} : Verdict();
  if (verdict.load > ground_->target) return;
  verdict.choice = proof_.prove(setting, false);
  if (!verdict.choice) verdict = {};
}

std::size_t Sizer::rung_count(std::size_t ladder) const {
  return ladder < family_.ladders.size() ? family_.ladders[ladder].values.size()
                                         : ground_->placings.size();
}

bool Sizer::sizes_tier(std::size_t ladder) const {
  return ladder < family_.ladders.size() && family_.ladders[ladder].name == routing::kServers.name;
}

Rungs Sizer::moved(std::size_t ladder, std::size_t rung) const {
  Rungs rungs = rungs_;
  rungs[ladder] = rung;
  return rungs;
}

const Sizer::Verdict& Sizer::judge(const Rungs& rungs) {
  if (!verdicts_.contains(rungs)) verdicts_[rungs] = judge_anew(rungs);
  return verdicts_.at(rungs);
}

Sizer::Verdict Sizer::judge_anew(const Rungs& rungs) {
  const auto stack = ground_->stack_of(family_.spec(rungs));
  if (!stack) return {};
  const Setting setting{ground_->placings[rungs.back()], *stack};
  // One that misses a short run is no hope beside one that misses none.
  const bool has_better =
      verdicts_.contains(rungs_) && choice() && choice()->load() <= ground_->target;
  const auto record = proof_.run(
      setting, is_sized_ ? cases_ : std::vector{ground_->trials.excerpt()}, true, !has_better);
  lacked_memory_ |= !record;
  if (!record) return {};
  if (stack->layers[0]->is_front &&
      static_cast<double>(record->worst().costs.extra_copies) > ground_->most_cached)
    return {};
  // The next member will most likely fail on the same case, if it fails at all.
  const auto last = cases_.begin() + static_cast<std::ptrdiff_t>(record->trials.size()) - 1;
  if (record->worst().load > ground_->target) std::rotate(cases_.begin(), last, last + 1);
  return {Choice{setting, *record}, record->bound()};
}

/// For a family that does not hold yet.
bool Sizer::move_if_better(const Rungs& rungs) {
  constexpr double kWorthAMove = 0.997;
  const Verdict& now = judge(rungs_);
  const TrialCase failed = cases_.front();
  const double load = judge(rungs).load;
  const bool passed_that_case = cases_.front() != failed;
  const bool is_better =
      load <= ground_->target || passed_that_case || load < kWorthAMove * now.load;
  if (is_better) rungs_ = rungs;
  return is_better;
}

/// A tier's load hardly depends on the other sizes, so its servers are sized apart from them.
void Sizer::fit_tier() {
  constexpr double kWorthMoreServers = 0.99;
  const auto tier_load = [&](const Rungs& rungs) {
    const std::optional<Choice>& choice = judge(rungs).choice;
    return choice ? choice->costs().tier_load.value_or(0) : 0;
  };
  while (tier_load(rungs_) > ground_->target) {
    Rungs more = rungs_;
    for (std::size_t ladder = 0; ladder < more.size(); ++ladder) {
      if (sizes_tier(ladder) && more[ladder] + 1 < rung_count(ladder)) ++more[ladder];
    }
    if (tier_load(more) > kWorthMoreServers * tier_load(rungs_)) return;
    rungs_ = more;
  }
}

/// Probes a few rungs, since more is not always better, and bisects below the first that holds.
void Sizer::search_ladder(std::size_t ladder) {
  constexpr std::size_t kProbes = 3;
  const std::size_t count = rung_count(ladder);
  std::size_t low = 0;  // The rungs below this are taken to fail.
  for (std::size_t probe = 1; probe <= kProbes && !passes(rungs_); ++probe) {
    const std::size_t rung = (probe * count - 1) / kProbes;
    move_if_better(moved(ladder, rung));
    if (!passes(rungs_)) low = rung + 1;
  }
  while (passes(rungs_) && low < rungs_[ladder]) {
    const std::size_t middle = (low + rungs_[ladder]) / 2;
    if (passes(moved(ladder, middle))) {
      rungs_[ladder] = middle;
    } else {
      low = middle + 1;
    }
  }
}

/// Moves up, or else down, for as long as that brings the target nearer.
void Sizer::climb(std::size_t ladder) {
  const std::size_t from = rungs_[ladder];
  // Noise can hide what one small step gains, so it takes two in a row to give up.
  for (std::size_t rung = from + 1;
       rung < std::min(rung_count(ladder), rungs_[ladder] + 3) && !passes(rungs_); ++rung) {
    move_if_better(moved(ladder, rung));
  }
  for (std::size_t rung = from; rung > 0 && rungs_[ladder] == rung && !passes(rungs_); --rung) {
    move_if_better(moved(ladder, rung - 1));
  }
}

/// Takes each step down that still holds, the placement's first.
void Sizer::descend() {
  if (!passes(rungs_)) return;
  for (std::size_t ladder = rungs_.size(); ladder-- > 0;) {
    if (sizes_tier(ladder)) continue;
    while (rungs_[ladder] > 0 && passes(moved(ladder, rungs_[ladder] - 1))) --rungs_[ladder];
  }
}

}  // namespace skewbench::advise
