#include <skewbench/harness/advise/choice.h>

#include <algorithm>
#include <cmath>

namespace skewbench::advise {

const Trial& Scorecard::worst() const {
  return *std::ranges::max_element(trials, {}, &Trial::load);
}

double Scorecard::lowest() const {
  return std::ranges::min_element(trials, {}, &Trial::load)->load;
}

double Scorecard::bound() const {
  constexpr std::size_t kFewestForSpread = 5;
  if (trials.size() < kFewestForSpread) return worst().load;
  const auto count = static_cast<double>(trials.size());
  double mean = 0;
  double squares = 0;
  for (const Trial& trial : trials) mean += trial.load / count;
  for (const Trial& trial : trials) squares += (trial.load - mean) * (trial.load - mean);
  return std::max(worst().load, mean + 2 * std::sqrt(squares / (count - 1)));
}

std::size_t Scorecard::held(double target) const {
  return std::ranges::count_if(trials, [=](const Trial& trial) { return trial.load <= target; });
}

std::vector<TrialCase> Scorecard::hardest_first(std::vector<TrialCase> cases) const {
  std::ranges::stable_sort(cases, std::greater(), [&](const TrialCase& where) {
    const auto found = std::ranges::find(trials, where.whole(), &Trial::where);
    return found == trials.end() ? 0 : found->load;
  });
  return cases;
}

bool Scorecard::has_stale_reads() const {
  return std::ranges::any_of(trials, [](const Trial& any) { return any.costs.stale_reads > 0; });
}

}  // namespace skewbench::advise
