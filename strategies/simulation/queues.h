#pragma once

#include <skewbench/core/random.h>
#include <skewbench/strategies/simulation/exponential.h>
#include <skewbench/strategies/simulation/op_counter.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace skewbench::simulation {

struct QueueSettings {
  std::uint64_t seed = 1;
  bool constant_service = false;
  /// Keeps total_in_flight(), which takes work at every departure.
  bool tracks_total = false;
  double arrival_rate = 1;  ///< Only for speed: it sets how finely departures are sorted.
};

/// Nodes that each serve their ops one at a time, in order of arrival, as fast as their weight.
///
/// The time of a node's j-th op is a function of the node and j. A queue therefore holds no list
/// of its ops, and memory stays the same however long an overloaded one grows.
///
/// Following departures one by one costs a mispredicted branch each. So the usual few finishes
/// that are still to come are also kept side by side, and counted without a branch.
class Queues final : public OpCounter {
 public:
  Queues(std::span<const double> mean_services, const QueueSettings& settings);

  /// Moves the clock, which never goes back.
  void advance_to(double time) {
    now_ = time;
    if (settings_.tracks_total) follow_departures();
  }

  routing::Reply perform(const routing::Operation& operation) override;
  std::uint64_t in_flight(NodeId node) override;
  std::uint64_t total_in_flight() override;
  bool has_fewer_in_flight(NodeId node, std::uint64_t ops) override;

  /// For the ops that it has not begun. Call it at most once for a node.
  void change_speed(NodeId node, double mean_service);

  double now() const { return now_; }
  /// For each node, the time that it needs to finish what it has.
  std::vector<double> backlogs() const;

 private:
  static constexpr std::uint64_t kNoOp = std::numeric_limits<std::uint64_t>::max();
  static constexpr std::uint64_t kTicksInPage = 4;

  struct alignas(64) Queue {
    std::array<double, 8> last_finishes = {};  // By op number, round and round.
    double idle_at = 0;
    double first_finish = 0;  // Of op number `finished`, if that has started.
    double next_service = 0;
    double mean_service = 1;
    std::uint64_t started = 0;
    std::uint64_t finished = 0;            // May lag until settle().
    std::uint64_t first_in_wheel = kNoOp;  // It and all later ops are not in the calendar.
    NodeId next_in_wheel = kNoNode;
  };

  /// The finishes in some ticks. The rest of it holds times that are past.
  struct alignas(64) Page {
    std::array<double, 16> finishes = {};
  };

  struct EarlierSpeed {
    std::uint64_t until_op = 0;
    double mean_service = 1;
  };

  double service_time(NodeId node, std::uint64_t op) const;
  /// Returns its finish.
  double start_op(NodeId node);
  routing::Reply start_ops(NodeId node, std::uint64_t count);
  /// Returns whether it fits.
  bool add_to_calendar(double finish);
  void add_to_wheel(NodeId node);
  std::uint64_t count_long_queue(NodeId node);
  void settle(NodeId node);
  void schedule(NodeId node);
  void turn_wheel(std::uint64_t first_tick);

  std::uint64_t tick_of(double time) const {
    return static_cast<std::int64_t>(std::min(time * settings_.arrival_rate, 1e18));
  }

  void follow_departures() {
    const std::uint64_t last_tick = std::exchange(tick_, tick_of(now_));
    const std::uint64_t current = tick_ / kTicksInPage;
    // One turn is masked, as whether there is one would often be mispredicted.
    std::uint64_t page = last_tick / kTicksInPage;
    do {
      std::uint32_t& size = page_sizes_[page & last_page_];
      const std::uint32_t past = size & -static_cast<std::uint32_t>(page < current);
      in_calendar_ -= past;
      size -= past;
    } while (++page < current);
    if (in_wheel_ > 0) turn_wheel(last_tick);
  }

  ExponentialTimes exponential_;
  RandomStream random_;
  QueueSettings settings_;
  double now_ = 0;
  std::vector<Queue> queues_;
  std::vector<EarlierSpeed> earlier_;  // By node; empty until a speed changes.
  // The rest is for total_in_flight(). A tick is the mean time between arrivals.
  std::uint64_t tick_ = 0;
  std::vector<Page> calendar_;  // From the current tick on, round and round.
  std::vector<std::uint32_t> page_sizes_;
  std::size_t last_page_ = 0;
  std::uint64_t in_calendar_ = 0;
  // The latest finish is entered only with the next. Its place takes long to work out, and the
  // loads of the next request would wait for a store to it.
  double latest_ = 0;
  std::size_t latest_page_ = 0;
  // A timing wheel, for nodes with ops that did not fit: each is under the tick of its next
  // departure.
  std::vector<NodeId> wheel_;
  std::uint64_t in_wheel_ = 0;
};

}  // namespace skewbench::simulation
