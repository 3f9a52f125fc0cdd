#include <skewbench/harness/advise/family.h>
#include <skewbench/harness/advise/placements.h>
#include <skewbench/harness/engine/course.h>

#include <algorithm>
#include <cmath>

namespace skewbench::advise {
namespace {

/// Adds the placing unless it is there already, and returns the size of its table.
std::size_t add_placing(const std::shared_ptr<Placing>& placing, const Trials& trials,
                        Placings& placings) {
  const auto known = std::ranges::find_if(placings, [&](const auto& other) {
    return other->course->strategy == placing->course->strategy &&
           other->course->hash == placing->course->hash;
  });
  if (known != placings.end()) return (*known)->table_bytes;
  placings.push_back(placing);
  return placing->table_bytes = trials.built(placing)->layouts[0].table_bytes();
}

/// They end where the table grows large.
void add_sizes(const Placing& given, const Family& family, const Catalog<StrategyInfo>& catalog,
               const Trials& trials, Placings& placings) {
  constexpr std::size_t kLargeTableBytes = std::size_t{16} << 20;
  Stage stage = given.stage();
  for (const std::string& spec : family.specs()) {
    const auto strategy = unless_refused([&] { return catalog.choose(spec); });
    if (!strategy) continue;
    stage.strategy = *strategy;
    const auto placing = placing_of(stage, given.steps);
    if (placing && add_placing(placing, trials, placings) > kLargeTableBytes) return;
  }
}

/// Each is built anew, as its command would build it, and compared with the first key by key.
void charge_migrations(const Placings& placings, const Trials& trials) {
  const Layout standing = trials.built(placings[0])->layouts[0];
  BuiltCourses built;
  std::vector<std::shared_ptr<const Course>> courses;
  for (const auto& placing : std::span(placings).subspan(1)) {
    courses.push_back(std::make_shared<const Course>(Course{{standing.stage(), placing->stage()}}));
    built[courses.back()] = std::make_shared<const BuiltCourse>(
        BuiltCourse{{standing, trials.built(placing)->layouts[0]}});
  }
  const auto results = trials.count(built, courses, {trials.standing().scenario.settings.seed});
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Movement moved = results[i].movement(1);
    placings[i + 1]->moved_keys = moved.keys.value_or(0);
    placings[i + 1]->moved_share = moved.key_share.value_or(0);
  }
}

void mark_first_even(const Placings& placings, const TrialCase& where, const Trials& trials) {
  constexpr double kAboutAsEven = 1.03;
  std::vector<double> peaks;
  for (const auto& placing : placings) peaks.push_back(trials.key_peak(placing, where));
  const double even = kAboutAsEven * std::ranges::min(peaks);
  const auto first = std::ranges::find_if(peaks, [&](double peak) { return peak <= even; });
  placings[first - peaks.begin()]->is_even = true;
}

}  // namespace

std::shared_ptr<Placing> placing_of(const Stage& stage, std::vector<Step> steps) {
  auto course = unless_refused([&] { return CourseMaker(UINT64_MAX).make(stage, steps); });
  if (!course) return nullptr;
  return std::make_shared<Placing>(
      Placing{std::make_shared<const Course>(*std::move(course)), std::move(steps)});
}

Placings placings_to_try(const Placings& given, const Catalog<StrategyInfo>& catalog,
                         const Trials& trials) {
  Placings placings;
  for (const auto& placing : given) add_placing(placing, trials, placings);
  // Statistics say nothing of where their keys would go under another rule.
  if (trials.standing().scenario.source->stats) return {placings[0]};
  for (const auto& placing : given)
    add_sizes(*placing, families_of(placing->stage().strategy)[0], catalog, trials, placings);
  // Another of a strategy's choices is only another throw of the dice, unless the hash is to blame.
  if (trials.standing().diagnosis->cause == Cause::kHash) {
    for (const auto& placing : given) {
      for (Family& family : families_of(placing->stage().strategy)) {
        family.ladders.clear();
        add_sizes(*placing, family, catalog, trials, placings);
      }
    }
  }
  return placings;
}

std::vector<PlacingPtr> promising(const Placings& placings, const TrialCase& hardest, double target,
                                  const Trials& trials) {
  const auto load_of = [&](const PlacingPtr& placing) {
    return trials.run({placing, trials.none()}, hardest)->load;
  };
  double closest = INFINITY;
  for (const auto& placing : std::span(placings).subspan(1)) {
    if (load_of(placing) > target) closest = std::min(closest, load_of(placing));
  }
  mark_first_even(placings, hardest.whole(), trials);
  Placings kept = placings;
  std::erase_if(kept, [&](const auto& placing) {
    return placing != placings[0] && !placing->is_even && load_of(placing) > closest;
  });
  charge_migrations(kept, trials);
  return {kept.begin(), kept.end()};
}

}  // namespace skewbench::advise
