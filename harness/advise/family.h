#pragma once

// What there is to search, as the descriptors of strategies and mitigations declare it.

#include <skewbench/core/catalog.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench::advise {

/// The values worth trying for one number, the cheapest first.
struct Ladder {
  std::size_t layer = 0;
  std::string_view name;
  std::vector<std::string_view> values;
  std::size_t start = 0;  ///< The rung of the default, or else the middle one.
};

/// A rung of each ladder.
using Rungs = std::vector<std::size_t>;

/// Specs that differ only in their sizes.
struct Family {
  /// The spec of each stacked component, with its choices and what the user fixed.
  std::vector<std::string> layers;
  std::vector<Ladder> ladders;

  Rungs start() const;
  std::string spec(std::span<const std::size_t> rungs) const;
  /// Every member, with the first ladder varying fastest.
  std::vector<std::string> specs() const;
};

/// The values that the parameter's descriptor says are worth trying: numbers the cheapest first.
std::vector<std::string_view> tried_values(const Param& param);

/// A family for each combination of the choices that `params` leaves open, the defaults first.
/// The choice called `idle` keeps its default.
std::vector<Family> families_of(std::string_view name, const std::vector<Param>& declared,
                                const Params& params, std::string_view idle = {});

template <class Info>
std::vector<Family> families_of(const Chosen<Info>& chosen, std::string_view idle = {}) {
  return families_of(chosen->name, chosen->params, chosen.params, idle);
}

/// The layers of `front`, then those of `back`.
Family stacked(Family front, const Family& back);

/// Takes out the values that are refused while the other numbers have their defaults, and any
/// ladder that is left with none.
void keep_accepted(Family& family, const std::function<bool(const std::string& spec)>& accepts);

}  // namespace skewbench::advise
