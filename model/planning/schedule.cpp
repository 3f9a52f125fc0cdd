#include <skewbench/model/planning/packing.h>

#include <algorithm>
#include <tuple>

namespace skewbench::planning {
namespace {

class Scheduler {
 public:
  Scheduler(const Packing& packing, const Assignment& after)
      : packing_(packing), nodes_(packing.limits.size()), made_{.after = after} {
    const std::vector<Amount> sums = packing.sums(packing.home);
    for (const NodeId node : packing.open) {
      fullest_ = std::max(fullest_, sums[node].size / share_of(node));
    }
    for (NodeId node = 0; node < nodes_.size(); ++node) {
      const Amount limit = packing.limits[node];
      const Amount usual{std::max(limit.work, sums[node].work),
                         std::max(limit.size, sums[node].size)};
      nodes_[node] = {sums[node], usual, std::max({1.0, usual.size, fullest_ * share_of(node)})};
    }
    for (PartitionId partition = 0; partition < after.size(); ++partition) {
      for (const NodeId node : packing.home[partition]) ++nodes_[node].copies;
      for (const NodeId node : after[partition]) nodes_[node].ends_empty = false;
    }
  }

  std::optional<Schedule> run() {
    // Leaders change last, when their copies are in place. Moves between the same two nodes are
    // kept together, since servers take such a batch in one command.
    std::vector<Move> moves = moves_between(packing_.home, made_.after);
    std::ranges::sort(moves, {}, [](const Move& move) {
      return std::tuple(move.kind, move.from, move.to, move.partition);
    });
    const auto leaders = std::ranges::find(moves, Move::Kind::kLeader, &Move::kind);
    for (const Move& move : std::span(moves.begin(), leaders)) {
      const bool leads = packing_.home.row(move.partition)[0] == move.from;
      waiting_.push_back({move, packing_.demands[move.partition].at(leads ? 0 : 1)});
    }
    // Too much work for a while slows a node, but too much data can lose some.
    while (!waiting_.empty()) {
      if (!make_each(/*minds_work=*/true) && !make_each(/*minds_work=*/false) &&
          !make_least_filling() && !park_one()) {
        return std::nullopt;
      }
    }
    made_.moves.insert(made_.moves.end(), leaders, moves.end());
    made_.price = made_.moved_size + packing_.toll * static_cast<double>(made_.moves.size());
    return std::move(made_);
  }

 private:
  struct Holder {
    Amount sum;
    Amount usual;        // Its limits, or what it began with.
    double ceiling = 0;  // The size that it never exceeds.
    std::size_t copies = 0;
    bool ends_empty = true;

    double room() const { return ceiling - sum.size; }
  };
  struct Trip {
    Move move;
    Amount amount;
    bool is_parked = false;
  };

  double share_of(NodeId node) const { return static_cast<double>(packing_.shares[node]); }

  bool may_leave(const Trip& trip) const {
    const Holder& source = nodes_[trip.move.from];
    return packing_.moving != Moving::kNeverEmptying || source.copies > 1 || source.ends_empty;
  }

  void make(const Trip& trip, NodeId to) {
    nodes_[trip.move.from].sum -= trip.amount;
    --nodes_[trip.move.from].copies;
    nodes_[to].sum += trip.amount;
    ++nodes_[to].copies;
    made_.moves.push_back({trip.move.partition, trip.move.from, to});
    made_.moved_size += trip.amount.size;
    const double size = nodes_[to].sum.size;
    if (packing_.moving != Moving::kAtOnce && size > fullest_ * share_of(to)) {
      made_.crest = std::max(made_.crest, size / share_of(to));
    }
  }

  bool make_each(bool minds_work) {
    return std::erase_if(waiting_, [&](const Trip& trip) {
             const Holder& target = nodes_[trip.move.to];
             const Amount room{minds_work ? target.usual.work : kBoundless, target.usual.size};
             if (!(target.sum + trip.amount).fits_in(room) || !may_leave(trip)) return false;
             make(trip, trip.move.to);
             return true;
           }) > 0;
  }

  bool make_least_filling() {
    const auto filling = [&](const Trip& trip) {
      const Holder& target = nodes_[trip.move.to];
      return may_leave(trip) ? (target.sum.size + trip.amount.size) / target.ceiling : kBoundless;
    };
    const auto least = std::ranges::min_element(waiting_, {}, filling);
    if (filling(*least) > 1 && packing_.moving != Moving::kAtOnce) return false;
    make(*least, least->move.to);
    waiting_.erase(least);
    return true;
  }

  /// The first of `roomiest` that can hold the copy for a while, if any.
  NodeId stopover(const Trip& trip, std::span<const NodeId> roomiest) const {
    const auto last = made_.after.row(trip.move.partition);
    std::vector<NodeId> row(last.begin(), last.end());
    const auto rank = static_cast<std::size_t>(std::ranges::find(row, trip.move.to) - row.begin());
    for (const NodeId node : roomiest) {
      if (nodes_[node].room() < trip.amount.size) break;
      if (node != trip.move.to && !nodes_[node].ends_empty && packing_.allows(row, rank, node) &&
          std::ranges::count(packing_.home.row(trip.move.partition), node) == 0) {
        return node;
      }
    }
    return kNoNode;
  }

  /// Full nodes wait for each other. One copy makes way, through a third node: the smallest that
  /// lets another in, or else the largest.
  bool park_one() {
    std::vector<double> lacking(nodes_.size(), kBoundless);
    for (const Trip& trip : waiting_) {
      double& least = lacking[trip.move.to];
      if (may_leave(trip)) least = std::min(least, trip.amount.size - nodes_[trip.move.to].room());
    }
    std::vector<NodeId> roomiest = packing_.open;
    std::ranges::stable_sort(roomiest, std::greater(),
                             [&](NodeId node) { return nodes_[node].room(); });
    const auto rank = [&](const Trip& trip) {
      const bool suffices = trip.amount.size >= lacking[trip.move.from];
      return std::pair(!suffices, suffices ? trip.amount.size : -trip.amount.size);
    };
    Trip* best = nullptr;
    for (Trip& trip : waiting_) {
      if (trip.is_parked || trip.amount.size == 0 || lacking[trip.move.from] == kBoundless)
        continue;
      if (best != nullptr && rank(trip) >= rank(*best)) continue;
      if (may_leave(trip) && stopover(trip, roomiest) != kNoNode) best = &trip;
    }
    if (best == nullptr) return false;
    const NodeId node = stopover(*best, roomiest);
    make(*best, node);
    best->move.from = node;
    best->is_parked = true;
    return true;
  }

  const Packing& packing_;
  std::vector<Holder> nodes_;
  double fullest_ = 0;  // The most that a node began with, for its share.
  std::vector<Trip> waiting_;
  Schedule made_;
};

}  // namespace

std::optional<Schedule> schedule(const Packing& packing, const Assignment& after) {
  return Scheduler(packing, after).run();
}

}  // namespace skewbench::planning
