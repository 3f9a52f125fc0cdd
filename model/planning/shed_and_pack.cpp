// Most copies are light: once shed, they fit somewhere. Those that do not are marked heavy, and are
// placed first, where the light ones that must make room for them cost least. Often the hottest
// partition then stays, and its neighbours leave.
#include <skewbench/model/planning/shelf.h>

#include <algorithm>
#include <optional>
#include <set>

namespace skewbench::planning {
namespace {

constexpr int kMostRounds = 40;
constexpr double kShedderSteps = 6e6;
constexpr std::size_t kRoomiestTried = 12;

class Shedder {
 public:
  explicit Shedder(const Packing& packing)
      : packing_(packing), shelves_(shelves_of(packing)), settled_(packing.kept) {
    for (NodeId node = 0; node < shelves_.size(); ++node) {
      nodes_.push_back({.excess = shelves_[node].total() - packing.limits[node]});
      adjust(node, {});
    }
    double all = 1;
    for (const Demand& demand : packing.demands) all += demand.size + packing.toll;
    overflow_rate_ = 1e3 * all;
  }

  Assignment run() {
    for (int round = 1;; ++round) {
      Assignment packed = settled_;
      const std::vector<CopyId> misfits = pack(packed);
      if (misfits.empty() || round == kMostRounds || effort_.is_spent()) return packed;
      for (const CopyId copy : misfits) {
        heavy_.push_back(copy);
        if (packing_.must_leave(copy)) continue;
        const NodeId home = std::exchange(settled_.places[copy], kNoNode);
        shelves_[home].remove(copy);
        adjust(home, Amount{} - packing_.amount_of(copy));
      }
      for (const CopyId copy : misfits) move_to_cheapest(copy);
      while (improve_heavy()) {
      }
    }
  }

 private:
  struct Burden {
    Amount excess;        // With its heavy copies and all its light ones.
    double shedding = 0;  // The estimated price of that.
    std::optional<std::vector<CopyId>> cover;
  };

  double shedding(NodeId node, Amount more) const {
    const Amount excess = nodes_[node].excess + more;
    const Amount beyond = (excess - shelves_[node].total()).above_zero();
    return shelves_[node].split_price(excess) + overflow_rate_ * packing_.bulk_of(beyond);
  }

  void adjust(NodeId node, Amount more) {
    nodes_[node] = {.excess = nodes_[node].excess + more, .shedding = shedding(node, more)};
  }

  double fare(CopyId copy, NodeId node) const {
    return node == packing_.home.places[copy] ? 0 : packing_.price_of(copy);
  }

  bool allows(Assignment& assignment, CopyId copy, NodeId node) const {
    return assignment.width == 1 || packing_.allows(assignment.row(packing_.partition_of(copy)),
                                                    copy % assignment.width, node);
  }

  void put(CopyId copy, NodeId node) {
    const NodeId from = std::exchange(settled_.places[copy], node);
    if (from != kNoNode) adjust(from, Amount{} - packing_.amount_of(copy));
    adjust(node, packing_.amount_of(copy));
  }

  bool move_to_cheapest(CopyId copy) {
    const Amount amount = packing_.amount_of(copy);
    const NodeId from = settled_.places[copy];
    NodeId best = from;
    double lowest = kBoundless;
    if (from != kNoNode) {
      lowest = kClearGain *
               (fare(copy, from) + nodes_[from].shedding - shedding(from, Amount{} - amount));
    }
    const auto consider = [&](NodeId node) {
      const double added = std::clamp(nodes_[node].excess.work + amount.work, 0.0, amount.work);
      const double at_least =
          std::max(0.0, nodes_[node].excess.size > 0 ? 0 : added * shelves_[node].lowest_rate());
      if (node == from || fare(copy, node) + at_least >= lowest) return;
      const double price = fare(copy, node) + shedding(node, amount) - nodes_[node].shedding;
      if (price >= lowest || !allows(settled_, copy, node)) return;
      lowest = price;
      best = node;
    };
    if (!packing_.must_leave(copy)) consider(packing_.home.places[copy]);
    std::ranges::for_each(packing_.open, consider);
    effort_.spend(packing_.open.size());
    if (best != from) put(copy, best);
    return best != from;
  }

  bool swap_if_cheaper(CopyId one, CopyId other) {
    const NodeId a = settled_.places[one];
    const NodeId b = settled_.places[other];
    const Amount net = packing_.amount_of(one) - packing_.amount_of(other);
    const double now =
        kClearGain * (fare(one, a) + fare(other, b) + nodes_[a].shedding + nodes_[b].shedding);
    if (a == b ||
        fare(one, b) + fare(other, a) + shedding(a, Amount{} - net) + shedding(b, net) >= now ||
        !allows(settled_, one, b) || !allows(settled_, other, a)) {
      return false;
    }
    put(one, b);
    put(other, a);
    return true;
  }

  bool improve_heavy() {
    bool has_changed = false;
    for (std::size_t i = 0; i < heavy_.size() && !effort_.is_spent(); ++i) {
      has_changed |= move_to_cheapest(heavy_[i]);
      for (std::size_t j = 0; j < i; ++j) has_changed |= swap_if_cheaper(heavy_[i], heavy_[j]);
      effort_.spend(4 * i);
    }
    return has_changed;
  }

  /// Takes each node's cover out of `packed`, and returns all that has no place, largest first.
  std::vector<CopyId> shed(Assignment& packed, std::vector<Amount>& rooms) {
    std::vector<CopyId> loose;
    for (CopyId copy = 0; copy < packed.places.size(); ++copy) {
      if (packed.places[copy] == kNoNode && packing_.must_leave(copy)) loose.push_back(copy);
    }
    for (const NodeId node : packing_.open) {
      Burden& state = nodes_[node];
      if (!state.cover) state.cover = shelves_[node].cover(state.excess).copies;
      rooms[node] = Amount{} - state.excess;
      for (const CopyId copy : *state.cover) {
        rooms[node] += packing_.amount_of(copy);
        packed.places[copy] = kNoNode;
        loose.push_back(copy);
      }
    }
    std::ranges::sort(loose, std::greater(), [&](CopyId copy) {
      return std::pair(packing_.bulk_of(packing_.amount_of(copy)), copy);
    });
    return loose;
  }

  /// Puts each light copy where both limits keep most room. Returns those that overfilled a node.
  std::vector<CopyId> pack(Assignment& packed) {
    std::vector<Amount> rooms(nodes_.size());
    const std::vector<CopyId> loose = shed(packed, rooms);
    const auto tightness = [&](Amount room) {
      return -std::min(room.work / packing_.mean.work, room.size / packing_.mean.size);
    };
    std::set<std::pair<double, NodeId>> roomiest;
    for (const NodeId node : packing_.open) roomiest.emplace(tightness(rooms[node]), node);

    std::vector<CopyId> misfits;
    for (const CopyId copy : loose) {
      const Amount amount = packing_.amount_of(copy);
      std::pair<double, NodeId> best{kBoundless, kNoNode};
      const auto consider = [&](NodeId node) {
        const std::pair left{tightness(rooms[node] - amount), node};
        if (left < best && allows(packed, copy, node)) best = left;
      };
      std::size_t tried = 0;
      for (auto it = roomiest.begin(); it != roomiest.end() && tried++ < kRoomiestTried; ++it) {
        consider(it->second);
      }
      if (best.first > 0) {
        std::ranges::for_each(packing_.open, consider);
        effort_.spend(packing_.open.size());
      }
      effort_.spend(tried);
      packed.places[copy] = best.second;
      if (best.first > 0) {
        misfits.push_back(copy);
        continue;
      }
      auto entry = roomiest.extract({tightness(rooms[best.second]), best.second});
      rooms[best.second] -= amount;
      entry.value() = best;
      roomiest.insert(std::move(entry));
    }
    return misfits;
  }

  static constexpr double kClearGain = 1 - 1e-9;  // Keeps rounding from passing for progress.

  const Packing& packing_;
  std::vector<Shelf> shelves_;  // The light copies.
  Assignment settled_;          // Light copies at home, and heavy ones where they are to be.
  std::vector<Burden> nodes_;
  std::vector<CopyId> heavy_;
  double overflow_rate_ = 0;
  Effort effort_{kShedderSteps};
};

}  // namespace

Assignment shed_and_pack(const Packing& packing) {
  Assignment packed = Shedder(packing).run();
  for (PartitionId partition = 0; partition < packing.leaders.size(); ++partition) {
    const auto home = packing.home.row(partition);
    const auto rank = std::ranges::find(home, packing.leaders[partition]) - home.begin();
    std::swap(packed.row(partition)[0], packed.row(partition).begin()[rank]);
  }
  return packed;
}

}  // namespace skewbench::planning
