#include <skewbench/harness/advise/family.h>
#include <skewbench/harness/advise/placements.h>
#include <skewbench/harness/engine/course.h>

#include <algorithm>

namespace skewbench::advise {
namespace {

using Placings = std::vector<std::shared_ptr<Placing>>;

/// Adds the placing unless it is there already, and returns the size of its table.
std::size_t add_placing(const std::shared_ptr<Placing>& placing, const Trials& trials,
                        Placings& placings) {
  const auto known = std::ranges::find_if(placings, [&](const auto& other) {
    return other->course->strategy == placing->course->strategy &&
           other->course->hash == placing->course->hash;
  });
  if (known != placings.end()) return (*known)->table_bytes;
  placings.push_back(placing);
  return placing->table_bytes = trials.built(*placing)->layouts[0].table_bytes();
}

/// They end where the table grows large.
void add_sizes(const Placing& given, const Family& family, const Catalog<StrategyInfo>& catalog,
               const Trials& trials, Placings& placings) {
  constexpr std::size_t kLargeTableBytes = std::size_t{16} << 20;
  Stage stage = given.stage();
  for (const std::string& spec : family.specs()) {
    try {
      stage.strategy = catalog.choose(spec);
    } catch (const UsageError&) {
      continue;
    }
    const auto placing = placing_of(stage, given.steps);
    if (placing && add_placing(placing, trials, placings) > kLargeTableBytes) return;
  }
}

/// Each is built anew, as its command would build it, and compared with the first key by key.
void charge_migrations(const Placings& placings, const Trials& trials) {
  const Layout standing = trials.built(*placings[0])->layouts[0];
  BuiltCourses built;
  std::vector<std::shared_ptr<const Course>> courses;
  for (const auto& placing : std::span(placings).subspan(1)) {
    courses.push_back(std::make_shared<const Course>(Course{{standing.stage(), placing->stage()}}));
    built[courses.back()] = std::make_shared<const BuiltCourse>(
        BuiltCourse{{standing, trials.built(*placing)->layouts[0]}});
  }
  const auto results = trials.count(built, courses, {trials.standing().scenario.settings.seed});
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Movement moved = results[i].movement(1);
    placings[i + 1]->moved_keys = moved.keys.value_or(0);
    placings[i + 1]->moved_share = moved.key_share.value_or(0);
    placings[i + 1]->key_peak = results[i].evenness(1, Measure::kKeys).peak_load;
    placings[0]->key_peak = results[i].evenness(0, Measure::kKeys).peak_load;
  }
}

}  // namespace

std::shared_ptr<Placing> placing_of(const Stage& stage, std::vector<Step> steps) {
  try {
    auto course = std::make_shared<const Course>(CourseMaker(UINT64_MAX).make(stage, steps));
    return std::make_shared<Placing>(Placing{std::move(course), std::move(steps)});
  } catch (const UsageError&) {
    return nullptr;
  }
}

std::vector<PlacingPtr> placings_to_try(std::span<const std::shared_ptr<Placing>> given,
                                        const Catalog<StrategyInfo>& catalog,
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
  charge_migrations(placings, trials);
  return {placings.begin(), placings.end()};
}

}  // namespace skewbench::advise
