#include <skewbench/harness/advise/family.h>

#include <algorithm>

namespace skewbench::advise {
namespace {

std::string assignment(std::string_view name, std::string_view value) {
  return fmt::format(":{}={}", name, value);
}

Ladder ladder_through(std::string_view start, Ladder ladder) {
  const auto found = std::ranges::find(ladder.values, start);
  ladder.start =
      found == ladder.values.end() ? ladder.values.size() / 2 : found - ladder.values.begin();
  return ladder;
}

}  // namespace

Rungs Family::start() const {
  Rungs rungs(ladders.size());
  std::ranges::transform(ladders, rungs.begin(), &Ladder::start);
  return rungs;
}

std::string Family::spec(std::span<const std::size_t> rungs) const {
  std::vector<std::string> sized = layers;
  for (std::size_t i = 0; i < ladders.size(); ++i) {
    sized[ladders[i].layer] += assignment(ladders[i].name, ladders[i].values[rungs[i]]);
  }
  return joined(sized, "+");
}

std::vector<std::string> Family::specs() const {
  std::vector<std::string> all;
  Rungs rungs(ladders.size());
  while (true) {
    all.push_back(spec(rungs));
    std::size_t i = 0;
    for (; i < rungs.size() && ++rungs[i] == ladders[i].values.size(); ++i) rungs[i] = 0;
    if (i == rungs.size()) return all;
  }
}

std::vector<std::string_view> tried_values(const Param& param) {
  std::string_view tries;
  if (const auto* whole = std::get_if<IntParam>(&param)) tries = whole->tries;
  if (const auto* real = std::get_if<RealParam>(&param)) tries = real->tries;
  if (const auto* choice = std::get_if<ChoiceParam>(&param))
    tries = choice->tries.empty() ? choice->choices : choice->tries;
  return tries.empty() ? std::vector<std::string_view>() : split(tries, '|');
}

std::vector<Family> families_of(std::string_view name, const std::vector<Param>& declared,
                                const Params& params, std::string_view idle) {
  std::vector<std::string> specs{std::string(name)};
  std::vector<Ladder> ladders;
  for (const Param& param : declared) {
    const std::string_view called = param_name(param);
    const std::vector<std::string_view> values = tried_values(param);
    if (params.given(called)) {
      for (std::string& spec : specs) spec += assignment(called, params.text(called));
    } else if (std::holds_alternative<ChoiceParam>(param)) {
      if (called == idle) continue;
      std::vector<std::string> longer;
      for (const std::string_view value : values) {
        for (const std::string& spec : specs) longer.push_back(spec + assignment(called, value));
      }
      specs = std::move(longer);
    } else if (!values.empty()) {
      ladders.push_back(ladder_through(param_default(param), {.name = called, .values = values}));
    }
  }
  std::vector<Family> families;
  families.reserve(specs.size());
  for (const std::string& spec : specs) families.push_back({{spec}, ladders});
  return families;
}

Family stacked(Family front, const Family& back) {
  for (Ladder ladder : back.ladders) {
    ladder.layer += front.layers.size();
    front.ladders.push_back(std::move(ladder));
  }
  front.layers.insert(front.layers.end(), back.layers.begin(), back.layers.end());
  return front;
}

void keep_accepted(Family& family, const std::function<bool(const std::string& spec)>& accepts) {
  for (Ladder& ladder : family.ladders) {
    const Family alone{family.layers, {ladder}};
    ladder.values.clear();
    const Ladder& whole = alone.ladders[0];
    for (std::size_t rung = 0; rung < whole.values.size(); ++rung) {
      if (accepts(alone.spec({&rung, 1}))) ladder.values.push_back(whole.values[rung]);
    }
    ladder = ladder_through(whole.values[whole.start], ladder);
  }
  std::erase_if(family.ladders, [](const Ladder& ladder) { return ladder.values.empty(); });
}

}  // namespace skewbench::advise
