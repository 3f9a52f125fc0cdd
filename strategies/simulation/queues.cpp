#include <skewbench/strategies/simulation/queues.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace skewbench::simulation {
namespace {

/// In vector types, since compilers make branches or a long chain of the plain loop.
template <std::size_t Size>
std::uint64_t count_after(const std::array<double, Size>& times, double now) {
  using TwoTimes = double __attribute__((vector_size(16)));
  using TwoCounts = std::int64_t __attribute__((vector_size(16)));
  TwoCounts counts = {};
  for (std::size_t i = 0; i < Size; i += 2) {
    TwoTimes two;
    std::memcpy(&two, &times[i], sizeof(two));
    counts += static_cast<TwoCounts>(two > TwoTimes{now, now});
  }
  return -(counts[0] + counts[1]);  // True is -1.
}

}  // namespace

Queues::Queues(std::span<const double> mean_services, const QueueSettings& settings)
    : OpCounter(static_cast<NodeId>(mean_services.size())),
      random_(settings.seed, "service"),
      settings_(settings),
      queues_(mean_services.size()) {
  only_counts_in(nullptr, nullptr);
  for (NodeId node = 0; node < queues_.size(); ++node) {
    queues_[node].mean_service = mean_services[node];
    queues_[node].next_service = service_time(node, 0);
  }
  if (!settings.tracks_total) return;
  // With this many ticks to a turn, few nodes are met before their departure is due.
  wheel_.assign(std::bit_ceil(std::max<std::size_t>(8 * queues_.size(), 2048)), kNoNode);
  calendar_.resize(wheel_.size() / kTicksInPage);
  page_sizes_.resize(calendar_.size());
  last_page_ = calendar_.size() - 1;
}

routing::Reply Queues::perform(const routing::Operation& operation) {
  OpCounter::perform(operation);
  if (operation.cost != 1) return start_ops(operation.node, operation.cost);
  return {.finish = start_op(operation.node), .node = operation.node};
}

[[gnu::noinline]] routing::Reply Queues::start_ops(NodeId node, std::uint64_t count) {
  routing::Reply reply{.finish = now_};
  for (std::uint64_t op = 0; op < count; ++op) reply = {.finish = start_op(node), .node = node};
  return reply;
}

std::uint64_t Queues::in_flight(NodeId node) {
  const Queue& queue = queues_[node];
  const std::uint64_t recent = count_after(queue.last_finishes, now_);
  if (recent < queue.last_finishes.size()) return recent;
  return count_long_queue(node);
}

bool Queues::has_fewer_in_flight(NodeId node, std::uint64_t ops) {
  const Queue& queue = queues_[node];
  if (ops > queue.last_finishes.size()) return in_flight(node) < ops;
  // Ops finish in order, so it is enough to look at the one that started so many ago.
  return queue.last_finishes[(queue.started - ops) % queue.last_finishes.size()] <= now_;
}

[[gnu::noinline]] std::uint64_t Queues::count_long_queue(NodeId node) {
  settle(node);
  return queues_[node].started - queues_[node].finished;
}

std::uint64_t Queues::total_in_flight() {
  if (!settings_.tracks_total) return 0;
  const std::size_t page = (tick_ / kTicksInPage) & last_page_;
  return in_wheel_ + (latest_ > now_ ? 1 : 0) + in_calendar_ - page_sizes_[page] +
         count_after(calendar_[page].finishes, now_);
}

void Queues::change_speed(NodeId node, double mean_service) {
  Queue& queue = queues_[node];
  earlier_.resize(queues_.size());
  // The time of the next op is already drawn.
  earlier_[node] = {queue.started + 1, std::exchange(queue.mean_service, mean_service)};
}

std::vector<double> Queues::backlogs() const {
  std::vector<double> times(queues_.size());
  std::ranges::transform(queues_, times.begin(),
                         [&](const Queue& queue) { return std::max(0.0, queue.idle_at - now_); });
  return times;
}

inline double Queues::service_time(NodeId node, std::uint64_t op) const {
  const bool is_earlier = !earlier_.empty() && op < earlier_[node].until_op;
  const double mean = is_earlier ? earlier_[node].mean_service : queues_[node].mean_service;
  // Node ids fit 20 bits, which leaves each node 1.7e13 words of the stream.
  return settings_.constant_service
             ? mean
             : mean * exponential_(random_.at((std::uint64_t{node} << 44) + op));
}

[[gnu::always_inline]] inline double Queues::start_op(NodeId node) {
  Queue& queue = queues_[node];
  const std::uint64_t op = queue.started++;
  // All ones if it was idle. A branch on that would often be mispredicted.
  const std::uint64_t restarts = -static_cast<std::uint64_t>(queue.idle_at <= now_);
  const auto restarted = [restarts](std::uint64_t old, std::uint64_t fresh) {
    return (old & ~restarts) | (fresh & restarts);
  };
  const double finish = std::max(queue.idle_at, now_) + queue.next_service;
  queue.idle_at = queue.last_finishes[op % queue.last_finishes.size()] = finish;
  queue.finished = restarted(queue.finished, op);
  queue.first_finish = std::bit_cast<double>(restarted(
      std::bit_cast<std::uint64_t>(queue.first_finish), std::bit_cast<std::uint64_t>(finish)));
  if (settings_.tracks_total && (queue.first_in_wheel != kNoOp || !add_to_calendar(finish)))
    add_to_wheel(node);
  queue.next_service = service_time(node, op + 1);
  return finish;
}

inline bool Queues::add_to_calendar(double finish) {
  if (const double earlier = std::exchange(latest_, 0); earlier > now_) {
    calendar_[latest_page_].finishes[page_sizes_[latest_page_]++] = earlier;
    ++in_calendar_;
  }
  const std::uint64_t number = tick_of(finish) / kTicksInPage;
  latest_page_ = number & last_page_;
  if (number - tick_ / kTicksInPage > last_page_ ||
      page_sizes_[latest_page_] == Page().finishes.size())
    return false;
  latest_ = finish;
  return true;
}

/// For the op that has just started.
[[gnu::noinline]] void Queues::add_to_wheel(NodeId node) {
  if (Queue& queue = queues_[node]; queue.first_in_wheel == kNoOp) {
    settle(node);
    queue.first_in_wheel = queue.started - 1;
    schedule(node);
  }
  ++in_wheel_;
}

void Queues::settle(NodeId node) {
  Queue& queue = queues_[node];
  while (queue.first_finish <= now_ && queue.finished < queue.started) {
    in_wheel_ -= queue.finished >= queue.first_in_wheel ? 1 : 0;
    // The next op was waiting, so this repeats the sum that gave its finish, bit for bit.
    queue.first_finish += service_time(node, ++queue.finished);
  }
}

void Queues::schedule(NodeId node) {
  NodeId& first = wheel_[tick_of(queues_[node].first_finish) & (wheel_.size() - 1)];
  queues_[node].next_in_wheel = std::exchange(first, node);
}

[[gnu::noinline]] void Queues::turn_wheel(std::uint64_t first_tick) {
  // The tick of the last arrival comes again, for what was due later within it.
  for (std::uint64_t tick = first_tick; tick <= tick_; ++tick) {
    for (NodeId node = std::exchange(wheel_[tick & (wheel_.size() - 1)], kNoNode);
         node != kNoNode;) {
      Queue& queue = queues_[node];
      const NodeId next = queue.next_in_wheel;
      settle(node);
      if (queue.finished < queue.started) {
        schedule(node);
      } else {
        queue.first_in_wheel = kNoOp;
      }
      node = next;
    }
  }
}

}  // namespace skewbench::simulation
