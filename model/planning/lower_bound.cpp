#include <skewbench/model/planning/shelf.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace skewbench::planning {
namespace {

constexpr std::size_t kMostSetAside = 64;

/// Each node sheds its cheapest cover, and what it sheds vanishes.
double bound_by_covers(const Packing& packing, const std::vector<Shelf>& shelves) {
  double sum = 0;
  for (const NodeId node : packing.open) {
    sum += shelves[node].cover(shelves[node].total() - packing.limits[node]).least_price;
  }
  return sum;
}

/// With the hottest partitions set aside, each node sheds by fractions. Each of those then adds its
/// cheapest home: its size if it moves, and what that node must shed to make room. Split prices are
/// convex, so two on one node cost at least what each would alone.
double bound_by_hottest(const Packing& packing, std::vector<Shelf> shelves) {
  std::vector<CopyId> hottest(packing.home.size());
  std::iota(hottest.begin(), hottest.end(), 0);
  const std::size_t most = std::min(kMostSetAside, hottest.size());
  std::ranges::partial_sort(
      hottest, hottest.begin() + static_cast<std::ptrdiff_t>(most), std::greater(),
      [&](CopyId copy) { return std::pair(packing.amount_of(copy).work, copy); });
  const auto shedding = [&](NodeId node, double more) {
    return shelves[node].split_price(
        {shelves[node].total().work + more - packing.limits[node].work});
  };

  double bound = 0;
  std::vector<double> alone(shelves.size());
  for (std::size_t count = 1; count <= most; ++count) {
    shelves[packing.home.places[hottest[count - 1]]].remove(hottest[count - 1]);
    if (count > 4 && !std::has_single_bit(count)) continue;
    double sum = 0;
    for (const NodeId node : packing.open) sum += alone[node] = shedding(node, 0);
    for (const CopyId copy : std::span(hottest).first(count)) {
      const Amount amount = packing.amount_of(copy);
      double cheapest = kBoundless;
      for (const NodeId node : packing.open) {
        const bool is_free = packing.must_leave(copy) || node == packing.home.places[copy];
        const double moved = is_free ? 0 : amount.size;
        if (moved >= cheapest || amount.work > packing.limits[node].work) continue;
        cheapest = std::min(cheapest, moved + shedding(node, amount.work) - alone[node]);
      }
      sum += cheapest;
    }
    bound = std::max(bound, sum);
  }
  return bound;
}

/// A node can lead only what it holds, and within its limit. The other work needs new copies.
double bound_by_leaders(const Packing& packing) {
  std::vector<double> within_reach(packing.limits.size());
  std::vector<Shelf::Item> partitions;
  double unled = 0;
  for (PartitionId partition = 0; partition < packing.home.size(); ++partition) {
    const Demand& demand = packing.demands[partition];
    for (const NodeId node : packing.home[partition]) within_reach[node] += demand.lead;
    partitions.push_back({partition, demand.at(0), demand.size});
    unled += demand.lead;
  }
  for (const NodeId node : packing.open) {
    unled -= std::min(within_reach[node], packing.limits[node].work);
  }
  return Shelf(std::move(partitions)).split_price({unled, 0});
}

}  // namespace

double least_moved_size(const Packing& packing) {
  // Which of two copies in one zone leaves is a choice, so here both are taken to stay.
  Packing plain = packing;
  plain.toll = 0;
  double forced = 0;
  double drained = 0;
  for (CopyId copy = 0; copy < plain.home.places.size(); ++copy) {
    if (!plain.must_leave(copy)) continue;
    forced += plain.price_of(copy);
    if (std::ranges::binary_search(plain.open, plain.home.places[copy])) {
      plain.kept.places[copy] = plain.home.places[copy];
    } else {
      drained += plain.price_of(copy);
    }
  }
  std::vector<Shelf> shelves = shelves_of(plain);
  const double by_covers = drained + bound_by_covers(plain, shelves);
  const double by_homes = plain.home.width == 1
                              ? drained + bound_by_hottest(plain, std::move(shelves))
                              : bound_by_leaders(plain);
  const double bound = std::max({forced, by_covers, by_homes});
  // Sizes are whole, but rounding errors must not carry the bound to the next one.
  return std::max(0.0, std::ceil(bound * (1 - 1e-13) - 1e-3));
}

}  // namespace skewbench::planning
