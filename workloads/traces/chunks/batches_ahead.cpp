#include <skewbench/workloads/traces/chunks/batches_ahead.h>

#include <algorithm>
#include <utility>

namespace skewbench {
namespace {

template <class Item>
void wipe(std::span<Item> items) {
  std::ranges::fill(std::as_writable_bytes(items), std::byte());
}

void swap_rows(RequestBatch& one, RequestBatch& other) {
  std::swap(one, other);
  std::swap(one.shares, other.shares);
}

}  // namespace

void reclaim(RequestBatch& batch, std::size_t text_bytes) {
  wipe(std::span(batch.keys));
  wipe(std::span(batch.text).first(std::min(text_bytes, batch.text.size())));
  if (batch.amounts_used) {
    for (auto* column : {&batch.requests, &batch.bytes, &batch.sizes}) wipe(std::span(*column));
  }
  if (batch.events_used) {
    wipe(std::span(batch.writes));
    wipe(std::span(batch.times));
  }
}

RequestBatch& WorkerBatches::of(unsigned worker, std::size_t rows) {
  std::optional<RequestBatch>& own = own_[worker];
  if (!own) own.emplace(rows);
  own->clear();
  return *own;
}

void WorkerBatches::take_back(RequestBatch& to) {
  if (own_[0] && needs_rows(to)) swap_rows(*own_[0], to);
}

void WorkerBatches::hand_over(RequestBatch& own, RequestBatch& to) const {
  const bool is_shared = own_.size() > 1;
  if (use_.tables > 0) {
    for (std::size_t table = 0; is_shared && table < use_.tables; ++table)
      wipe(to.shares.of(table));
    to.shares.deal(own, use_.tables);
  }
  if (needs_rows(to)) {
    swap_rows(own, to);
    if (is_shared) reclaim(own, to.text_used);
  } else {
    to.size = own.size;
    to.text_used = own.text_used;
    to.recorded = own.recorded;
    if (own.recorded.times) {
      std::swap(own.times, to.times);
      std::swap(own.writes, to.writes);
      std::swap(own.events_used, to.events_used);
      if (is_shared && own.events_used) wipe(std::span(own.times));
    }
  }
  to.is_dealt = use_.tables > 0;
}

}  // namespace skewbench
