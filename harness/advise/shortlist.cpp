#include <skewbench/core/numbers.h>
#include <skewbench/harness/advise/shortlist.h>
#include <skewbench/harness/report/grid.h>

#include <algorithm>
#include <cmath>

namespace skewbench::advise {
namespace {

struct Contender {
  std::size_t place = 0;
  std::vector<double> costs;
  std::vector<std::string_view> layers;
  std::size_t changed_choices = 0;

  Contender(std::size_t index, const Choice& choice) : place(index) {
    for (const Criterion& cost : criteria()) costs.push_back(cost.value(choice));
    for (const MitigationChoice& layer : choice.setting.stack.layers) {
      layers.push_back(layer->name);
      changed_choices += std::ranges::count_if(layer->params, [&](const Param& param) {
        return std::holds_alternative<ChoiceParam>(param) &&
               layer.params.text(param_name(param)) != param_default(param);
      });
    }
  }

  bool beats(const Contender& other) const {
    return costs != other.costs && std::ranges::equal(costs, other.costs, std::less_equal());
  }

  /// Whether `other` saves nothing that would make anyone choose it instead. A stack, or another
  /// way to set up the same mitigation, must save more than a different mitigation must.
  bool stands_for(const Contender& other) const {
    return is_about_as_cheap(other,
                             layers == other.layers ||
                                 (other.layers.size() > 1 && layers.size() <= other.layers.size()));
  }

  bool is_about_as_cheap(const Contender& other, bool is_strict) const {
    for (std::size_t i = 0; i < costs.size(); ++i) {
      const Margin margin = is_strict ? criteria()[i].trifle : criteria()[i].noise;
      if (costs[i] > margin.ratio * std::max(other.costs[i], margin.floor)) return false;
    }
    return true;
  }
};

}  // namespace

const std::vector<Criterion>& criteria() {
  static const std::vector<Criterion> all = [] {
    constexpr double kKiB = 1024;
    std::vector<Criterion> list;
    for (const CostInfo& cost : weighed_costs()) {
      list.push_back({cost.heading,
                      [cost](const Choice& r) { return cost.value(r.costs()).value_or(0); },
                      cost.text, cost.noise, cost.trifle});
    }
    list.push_back({"tier",
                    [](const Choice& r) -> double { return r.setting.stack.traits().tier.servers; },
                    [](double servers) { return with_commas(std::llround(servers)); },
                    {1, 0},
                    {2, 0}});
    list.push_back({"table",
                    [](const Choice& r) -> double { return r.setting.placing->table_bytes; },
                    readable_bytes,
                    {1.1, kKiB},
                    {2, kKiB}});
    list.push_back(
        {"resize",
         [](const Choice& r) -> double {
           return !guarantees_of(r.setting.placing->stage().strategy).minimal_on_add;
         },
         [](double more) -> std::string { return more > 0 ? "no promise" : "minimal"; }});
    return list;
  }();
  return all;
}

std::vector<std::size_t> shortlist(std::span<const Choice* const> choices) {
  std::vector<Contender> all;
  all.reserve(choices.size());
  for (const Choice* choice : choices) all.emplace_back(all.size(), *choice);
  std::ranges::stable_sort(all, {}, [](const Contender& contender) {
    return std::pair(contender.layers.size(), contender.changed_choices);
  });

  std::vector<Contender> kept;
  for (const Contender& next : all) {
    if (std::ranges::any_of(all, [&](const Contender& c) { return c.beats(next); }) ||
        std::ranges::any_of(kept, [&](const Contender& c) { return c.stands_for(next); })) {
      continue;
    }
    std::erase_if(kept, [&](const Contender& c) { return next.stands_for(c); });
    kept.push_back(next);
  }
  std::vector<std::size_t> places(kept.size());
  std::ranges::transform(kept, places.begin(), &Contender::place);
  std::ranges::sort(places);
  return places;
}

bool leaves_nothing_to_save(const Choice& choice, const Setting& front) {
  const Choice costless{front, {{Trial{}}}};
  return Contender(0, choice).is_about_as_cheap(Contender(0, costless), /*is_strict=*/true);
}

}  // namespace skewbench::advise
