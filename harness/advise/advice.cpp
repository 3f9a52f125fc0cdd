#include <skewbench/harness/advise/advice.h>
#include <skewbench/harness/advise/mitigation_search.h>
#include <skewbench/harness/advise/offers.h>
#include <skewbench/harness/advise/placements.h>

#include <algorithm>

namespace skewbench::advise {
namespace {

class Adviser {
 public:
  Adviser(const Question& question, const Catalogs& catalogs, Trials& trials, Advice& advice)
      : question_(question), catalogs_(catalogs), trials_(trials), advice_(advice) {}

  /// Sets Advice::now, and says whether that will do.
  bool judge_what_runs(const PlacingPtr& standing) {
    Proof proof(trials_, advice_.target);
    const Setting setting{standing, trials_.none()};
    advice_.now = {setting, *proof.run(setting, traffic().asked(false), false)};
    if (advice_.now.load() > advice_.target) return false;
    advice_.now = *proof.prove(setting, false);
    // The later half of a trace is only a noisier view of what has just held as a whole.
    return !traffic().is_generated() || proof.mostly_holds(advice_.now);
  }

  /// Returns those that mitigations may be tried on.
  std::vector<PlacingPtr> search_placings(const Placings& all) {
    Proof proof(trials_, advice_.target);
    std::vector<Choice> hopeful;
    advice_.closest = advice_.now;
    const std::vector<TrialCase> cases =
        advice_.now.record.hardest_first(traffic().searched(false));
    std::vector<PlacingPtr> placings = promising(all, cases[0], advice_.target, trials_);
    for (const PlacingPtr& placing : std::span(placings).subspan(1)) {
      const Setting setting{placing, trials_.none()};
      const Choice seen{setting, *proof.run(setting, cases, true)};
      if (seen.record.bound() <= advice_.target) hopeful.push_back(seen);
      if (!nearest_placing_ || seen.load() < nearest_placing_->load()) nearest_placing_ = seen;
    }
    std::ranges::stable_sort(
        hopeful, {}, [](const Choice& choice) { return choice.setting.placing->table_bytes; });
    for (const Choice& choice : hopeful) {
      const auto is_alike = [&](const Choice& other) {
        return other.setting.placing->stage().strategy->name ==
               choice.setting.placing->stage().strategy->name;
      };
      if (std::ranges::any_of(advice_.choices, is_alike)) continue;
      const Choice proved = *proof.prove(choice.setting, true);
      if (!proof.refutation(proved)) advice_.choices.push_back(proved);
    }
    std::erase_if(placings, [&](const auto& any) { return any != all[0] && !any->is_even; });
    return placings;
  }

  /// For when nothing holds: a placement alone may come closest.
  void complete_nearest_placing() {
    if (!nearest_placing_) return;
    Proof proof(trials_, advice_.target);
    const Setting& setting = nearest_placing_->setting;
    const Scorecard whole = *proof.run(setting, traffic().asked(false), false);
    if (whole.worst().load >= advice_.closest->load()) return;
    advice_.closest =
        whole.worst().load > advice_.target ? Choice{setting, whole} : proof.prove(setting, false);
    if (proof.mostly_holds(*advice_.closest)) advice_.choices.push_back(*advice_.closest);
  }

  void search_mitigations(std::span<const PlacingPtr> placings, const Resources& resources) {
    std::vector<MitigationStack> allowed;
    allowed.reserve(question_.study.mitigations.size());
    for (const auto& candidate : question_.study.mitigations) allowed.push_back(candidate.choice);
    if (!question_.may_mitigate()) return;
    const Result& standing = advice_.standing;
    if (standing.scenario.source->stats ||
        (standing.by != Measure::kRequests && standing.by != Measure::kBytes)) {
      advice_.left_out.push_back(
          standing.scenario.source->stats
              ? "No mitigation was tried: statistics have no requests to replay."
              : fmt::format("No mitigation was tried: they act on requests, not on {}.",
                            info_of(standing.by).noun));
      return;
    }
    const Advice before = advice_;
    advise::search_mitigations(allowed, ground_for(placings, allowed), resources, advice_);
    // A generator can always give more time to one that was still settling.
    if (advice_.choices.empty() && is_unsettled() && question_.chooses_warmup &&
        traffic().is_generated()) {
      constexpr std::uint64_t kLonger = 5;
      advice_ = before;
      trials_.set_warmup(kLonger * traffic().warmup());
      advise::search_mitigations(allowed, ground_for(placings, allowed), resources.portion(0),
                                 advice_);
    }
    advice_.is_too_short = advice_.choices.empty() && is_unsettled();
  }

  /// No warm-up may hide what is wrong with a trace.
  void choose_warmup() {
    if (!question_.chooses_warmup || !question_.may_mitigate() ||
        advice_.standing.scenario.source->stats)
      return;
    trials_.set_warmup(traffic().usual_warmup());
    if (traffic().is_generated() || !traffic().is_ordered()) return;
    if (trials_.load_after_warmup() <= advice_.target) trials_.set_warmup(0);
  }

 private:
  const TrialTraffic& traffic() const { return trials_.traffic(); }

  bool is_unsettled() const {
    constexpr double kStillFalling = 1.03;
    const Choice& closest = *advice_.closest;
    const auto waits = [&](const auto& candidate) {
      const MitigationTraits traits = candidate.choice.traits();
      return traits.detector == Detection::kOnline || traits.state == DataPath::kMove;
    };
    const auto& named = question_.study.mitigations;
    if (traffic().warmup() < traffic().window() &&
        (named.empty() || std::ranges::any_of(named, waits)))
      return true;
    const auto& settled = closest.costs().settled;
    return settled &&
           closest.load() > kStillFalling * (traffic().is_moving() ? settled->window_peak_load
                                                                   : settled->peak_load);
  }

  Ground ground_for(std::span<const PlacingPtr> placings,
                    std::span<const MitigationStack> allowed) {
    constexpr double kMostCachedShare = 0.1;
    const Result& standing = advice_.standing;
    Ground ground{
        trials_, catalogs_.mitigations, advice_.target, {placings.begin(), placings.end()}};
    // Where the keys are only badly placed, a cache of many of them is a second store.
    if (allowed.empty() &&
        (!advice_.choices.empty() || standing.diagnosis->cause == Cause::kHotPartition))
      ground.most_cached = kMostCachedShare * static_cast<double>(standing.totals().keys);

    ground.cases = advice_.now.record.hardest_first(traffic().searched(true));
    trials_.prepare_excerpts(ground.cases[0]);
    return ground;
  }

  const Question& question_;
  const Catalogs& catalogs_;
  Trials& trials_;
  Advice& advice_;
  std::optional<Choice> nearest_placing_;
};

/// Fresh before stale and single before stacked; then the least data to hold and move.
void put_in_order(std::vector<Choice>& choices) {
  std::ranges::stable_sort(choices, {}, [](const Choice& choice) {
    const MitigationStack& stack = choice.setting.stack;
    return std::tuple(choice.record.has_stale_reads(), stack.is_none() ? 0 : stack.layers.size(),
                      choice.costs().extra_copies + choice.costs().moved_keys);
  });
}

/// The study as far as the main job can check it: without mitigations, which are yet to be sized.
Study unmitigated(const Question& question) {
  Study study = question.study;
  const bool is_stats = !study.sources.empty() && study.sources[0].stats;
  const bool is_trace = !study.sources.empty() && study.sources[0].is_trace();
  study.always_replays = !is_stats && (question.may_mitigate() || is_trace);
  study.mitigations.clear();
  return study;
}

}  // namespace

bool Question::may_mitigate() const {
  return study.mitigations.empty() || std::ranges::any_of(study.mitigations, [](const auto& any) {
           return !any.choice.is_none();
         });
}

Advice find_advice(const Question& question, const Catalogs& catalogs, const Resources& resources) {
  constexpr double kScanPart = 0.1;
  const Study study = unmitigated(question);
  const Sweep sweep = expand(study, catalogs, resources.memory);
  Placings given;
  for (const Scenario& scenario : sweep.scenarios) {
    if (scenario.course->stages[0].layout == 1 &&
        (given.empty() || given.back()->course != scenario.course))
      given.push_back(std::make_shared<Placing>(Placing{scenario.course, study.steps}));
  }

  Trials trials(study, sweep.scenarios[0], given[0], catalogs, resources.portion(kScanPart));
  given[0]->table_bytes = trials.built(given[0])->layouts[0].table_bytes();
  Advice advice{.target = question.target,
                .standing = trials.standing(),
                .is_moving = trials.traffic().is_moving(),
                .window = trials.traffic().window(),
                .notes = sweep.notes};
  Adviser adviser(question, catalogs, trials, advice);
  if (adviser.judge_what_runs(given[0])) {
    advice.choices = {advice.now};
  } else {
    adviser.choose_warmup();
    const Placings all = placings_to_try(given, catalogs.strategies, trials);
    const std::vector<PlacingPtr> grown = grown_placings(*given[0]);
    std::vector<PlacingPtr> counted = grown;
    counted.insert(counted.end(), all.begin(), all.end());
    trials.count_ahead(counted, advice.now.record.worst().where);
    const std::vector<PlacingPtr> placings = adviser.search_placings(all);
    advice.more_nodes = offer_more_nodes(grown, advice.now, trials, question.target);
    advice.move = offer_moves(advice.now, trials, question.target);
    adviser.search_mitigations(placings, resources.portion(1 - kScanPart));
    if (advice.choices.empty()) adviser.complete_nearest_placing();
    if (!advice.choices.empty()) advice.closest.reset();
    put_in_order(advice.choices);
  }
  advice.warmup = trials.traffic().warmup();

  if (question.rows) {
    advice.rows = trials.rows_of(advice.closest ? std::vector{*advice.closest} : advice.choices,
                                 *question.rows);
  }
  return advice;
}

}  // namespace skewbench::advise
