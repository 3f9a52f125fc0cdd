#include <skewbench/workloads/traces/ordering/request_origins.h>

#include <algorithm>
#include <numeric>

namespace skewbench {
namespace {

/// Past so many, clients share numbers, so that a column of request ids takes no more memory.
constexpr std::uint32_t kMostClients = 1 << 20;

}  // namespace

void RequestOrigins::append(const RequestBatch& batch) {
  has_times_ = has_times_ && batch.recorded.times;
  if (has_times_) append_times(batch);
  const auto clients = std::span(batch.clients).first(std::min(batch.size, batch.clients.size()));
  has_clients_ = has_clients_ && clients.size() == batch.size &&
                 std::ranges::find(clients, kNoClient) == clients.end();
  if (has_clients_) {
    append_clients(batch);
  } else {
    client_numbers_.clear();
  }
}

void RequestOrigins::append_times(const RequestBatch& batch) {
  for (std::size_t row = 0; row < batch.size; ++row) {
    if (batch.requests[row] == 0) continue;
    const std::int64_t time = batch.times[row];
    if (span_.last == kNoTime) span_ = {time, time};
    if (time > span_.last) {
      const std::uint64_t step = static_cast<std::uint64_t>(time) - span_.last;
      if (tick_ == 0 || step % tick_ != 0) tick_ = std::gcd(tick_, step);
      span_.last = time;
    }
    times_.append(static_cast<std::uint64_t>(span_.last) - span_.first, batch.requests[row]);
  }
}

void RequestOrigins::append_clients(const RequestBatch& batch) {
  for (std::size_t row = 0; row < batch.size; ++row) {
    if (batch.requests[row] == 0) continue;
    const ClientHash client = batch.clients[row];
    auto known = client_numbers_.find(client);
    if (known == client_numbers_.end() && client_count() < kMostClients) {
      known = client_numbers_.emplace(client, client_count()).first;
    }
    clients_.append(known != client_numbers_.end() ? known->second : client / 2 % kMostClients,
                    batch.requests[row]);
  }
}

bool RequestOrigins::read_times(std::uint64_t position, std::span<double> seconds) const {
  if (!has_times_ || tick_ == 0) return false;
  const std::uint64_t end = position + seconds.size();
  times_.visit(position, end, [&](const RunColumn::ValueRun& run) {
    // Counted in ticks, no rounding can take a request past the start of the next.
    const std::uint64_t ticks = run.value / tick_;
    for (std::uint64_t at = std::max(position, run.start); at < std::min(end, run.end); ++at) {
      const double part =
          static_cast<double>(at - run.start) / static_cast<double>(run.end - run.start);
      seconds[at - position] =
          (static_cast<double>(ticks) + part) * static_cast<double>(tick_) / 1e9;
    }
  });
  return true;
}

void RequestOrigins::read_clients(std::uint64_t position, std::span<std::uint32_t> clients) const {
  const std::uint64_t end = position + clients.size();
  clients_.visit(position, end, [&](const RunColumn::ValueRun& run) {
    for (std::uint64_t at = std::max(position, run.start); at < std::min(end, run.end); ++at) {
      clients[at - position] = run.value;
    }
  });
}

}  // namespace skewbench
