#include <skewbench/workloads/traces/ordering/request_order.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace skewbench {

void RequestOrder::append(const RequestBatch& batch, std::span<const KeyIndex> indexes) {
  std::array<KeyAccess, kBlockKeys> accesses;
  std::array<std::uint64_t, kBlockKeys> ends;
  origins.append(batch);
  std::size_t rows = 0;
  for (std::size_t row = 0; row < batch.size; ++row) {
    accesses[rows] = indexes[row] * 2 + (batch.writes[row] > 0);
    ends[rows] = requests_ += batch.requests[row];
    rows += batch.requests[row] > 0;
  }
  rows_ += rows;
  accesses_.append<KeyAccess>({accesses.data(), rows});
  if (requests_ == rows_) {
    single_rows_ = rows_;
    return;
  }
  if (!ends_) ends_.emplace();
  ends_->append<std::uint64_t>({ends.data(), rows});
}

void RequestOrder::read_ends(std::uint64_t first, std::span<std::uint64_t> ends) const {
  const auto singles = std::min<std::uint64_t>(ends.size(), std::max(first, single_rows_) - first);
  std::iota(ends.begin(), ends.begin() + singles, first + 1);
  if (singles < ends.size()) ends_->read(first + singles - single_rows_, ends.subspan(singles));
}

std::uint64_t RequestOrder::row_at(std::uint64_t position) const {
  std::uint64_t low = position - std::min(position, requests_ - rows_);
  std::uint64_t high = std::min(position, rows_ - 1);
  while (low < high) {
    const std::uint64_t middle = std::midpoint(low, high);
    std::uint64_t end = 0;
    read_ends(middle, {&end, 1});
    if (end > position) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

void RequestOrder::read(std::uint64_t position, std::span<KeyAccess> accesses) const {
  if (position + accesses.size() <= single_rows_) return accesses_.read(position, accesses);

  std::array<KeyAccess, kBlockKeys> row_accesses;
  std::array<std::uint64_t, kBlockKeys> ends;
  for (std::uint64_t first = row_at(position); !accesses.empty(); first += kBlockKeys) {
    const auto rows = std::min<std::uint64_t>({kBlockKeys, accesses.size(), rows_ - first});
    accesses_.read<KeyAccess>(first, {row_accesses.data(), rows});
    read_ends(first, {ends.data(), rows});
    for (std::size_t row = 0; row < rows && !accesses.empty(); ++row) {
      const auto repeats = std::min<std::uint64_t>(ends[row] - position, accesses.size());
      std::fill_n(accesses.begin(), repeats, row_accesses[row]);
      accesses = accesses.subspan(repeats);
      position += repeats;
    }
  }
}

std::vector<std::uint64_t> RequestOrder::count_accesses(KeyIndex keys) const {
  std::vector<std::uint64_t> counts(2 * std::size_t{keys});
  std::array<KeyAccess, kBlockKeys> accesses;
  std::array<std::uint64_t, kBlockKeys> ends;
  std::uint64_t position = 0;
  for (std::uint64_t first = 0; first < rows_; first += kBlockKeys) {
    const auto rows = std::min<std::uint64_t>(kBlockKeys, rows_ - first);
    accesses_.read<KeyAccess>(first, {accesses.data(), rows});
    read_ends(first, {ends.data(), rows});
    for (std::size_t row = 0; row < rows; ++row) {
      counts[accesses[row]] += ends[row] - position;
      position = ends[row];
    }
  }
  return counts;
}

}  // namespace skewbench
