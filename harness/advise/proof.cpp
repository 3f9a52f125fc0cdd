#include <skewbench/harness/advise/proof.h>

namespace skewbench::advise {

std::optional<Scorecard> Proof::run(const Setting& setting, std::span<const TrialCase> cases,
                                    bool stops, bool doubts) {
  Scorecard record;
  for (const TrialCase& where : cases) {
    std::optional<Trial> trial = trials_->run(setting, where);
    if (doubts && trial && where.span == Span::kShort && trial->load > target_) {
      double& beyond_doubt =
          upheld_.try_emplace(where, target_ * trials_->traffic().short_noise()).first->second;
      if (const double miss = trial->load; miss < beyond_doubt) {
        trial = trials_->run(setting, where.whole());
        if (trial && trial->load > target_) beyond_doubt = miss;
      }
    }
    if (!trial) return std::nullopt;
    record.trials.push_back(*trial);
    if (stops && trial->load > target_) break;
  }
  return record;
}

std::optional<Choice> Proof::prove(const Setting& setting, bool stops) {
  constexpr std::size_t kUnseenCases = 20;
  const TrialTraffic& traffic = trials_->traffic();
  const bool is_mitigated = !setting.stack.is_none();
  std::vector<TrialCase> cases;
  for (std::size_t i = 0; i < kUnseenCases; ++i) {
    if (const auto where = traffic.unseen(is_mitigated, used_ + i)) cases.push_back(*where);
  }
  const std::optional<Scorecard> unseen = run(setting, cases, stops);
  if (!unseen) return std::nullopt;
  // A trace has one later part, which a single look uses up for every seed.
  used_ += cases.size() < kUnseenCases ? cases.size() : unseen->trials.size();
  if (stops && !unseen->trials.empty() && unseen->bound() > target_)
    return Choice{setting, *unseen, *unseen};
  const std::optional<Scorecard> asked = run(setting, traffic.asked(is_mitigated), stops);
  if (!asked) return std::nullopt;
  return Choice{setting, *asked, *unseen};
}

std::optional<Trial> Proof::refutation(const Choice& choice) const {
  if (!choice.unseen.trials.empty() && choice.unseen.bound() > target_)
    return Trial{choice.unseen.worst().where, choice.unseen.bound()};
  return choice.load() > target_ ? std::optional(choice.record.worst()) : std::nullopt;
}

bool Proof::mostly_holds(const Choice& choice) const {
  return choice.load() <= target_ &&
         20 * choice.unseen.held(target_) >= 19 * choice.unseen.trials.size();
}

}  // namespace skewbench::advise
