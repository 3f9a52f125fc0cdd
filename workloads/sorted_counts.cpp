#include <skewbench/core/parallel.h>
#include <skewbench/core/varint.h>
#include <skewbench/workloads/sorted_counts.h>

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <endian.h>

#include <algorithm>
#include <tuple>

namespace skewbench {
namespace {

constexpr std::size_t kSortedAtOnce = std::size_t{1} << 17;
constexpr std::size_t kSortedText = std::size_t{8} << 20;

std::array<std::uint64_t, 3> numbers_of_row(const CountedKey& row) {
  return {row.requests, 2 * row.size + (row.is_write ? 1 : 0), row.key.size()};
}

std::size_t packed_row_bytes(const CountedKey& row) {
  std::size_t bytes = row.key.size();
  for (const std::uint64_t number : numbers_of_row(row)) bytes += varint_bytes(number);
  return bytes;
}

CountedKey take_packed_row(const char*& in) {
  const std::uint64_t requests = take_varint(in);
  const std::uint64_t kind = take_varint(in);
  const std::uint64_t length = take_varint(in);
  in += length;
  return {{in - length, length}, requests, kind / 2, kind % 2 == 1};
}

}  // namespace

SortedCounts::SortEntry::SortEntry(const CountedKey& from) : row(from) {
  row.key.copy(reinterpret_cast<char*>(start.data()), sizeof start);
  for (std::uint64_t& word : start) word = be64toh(word);
}

inline bool SortedCounts::SortEntry::operator<(const SortEntry& other) const {
  const auto front = [](const SortEntry& entry) {
    return __uint128_t{~entry.row.requests} << 64 | entry.start[0];
  };
  if (front(*this) != front(other)) return front(*this) < front(other);
  if (start[1] != other.start[1]) return start[1] < other.start[1];
  return std::tie(row.key, row.is_write) < std::tie(other.row.key, other.row.is_write);
}

void SortedCounts::SortBatch::pack() {
  if (entries.empty()) return;
  boost::sort::pdqsort_branchless(entries.begin(), entries.end());
  std::size_t bytes = 0;
  for (const SortEntry& entry : entries) bytes += packed_row_bytes(entry.row);
  char* out = packed.emplace_back(bytes).data();
  for (const SortEntry& entry : entries) {
    for (const std::uint64_t number : numbers_of_row(entry.row)) out = put_varint(number, out);
    out = std::ranges::copy(entry.row.key, out).out;
  }
  entries.clear();
  text = {};
}

std::size_t SortedCounts::add(const CountedKey& row, unsigned worker) {
  SortBatch& batch = batches_[worker];
  if (batch.entries.size() == kSortedAtOnce || batch.text.bytes() >= kSortedText) batch.pack();
  batch.entries.emplace_back(row).row.key = batch.text.keep(row.key);
  return packed_row_bytes(row);
}

void SortedCounts::visit_in_order(const std::function<void(const CountedKey&)>& visit) {
  struct PackedRows {
    SortEntry entry;
    const char* next;
    const char* end;
  };
  parallel_for(batches_.size(), batches_.size(),
               [&](std::size_t batch, unsigned /*worker*/) { batches_[batch].pack(); });
  std::vector<PackedRows> readers;
  for (const SortBatch& batch : batches_) {
    for (const std::vector<char>& rows : batch.packed) {
      const char* next = rows.data();
      const SortEntry first(take_packed_row(next));
      readers.push_back({first, next, rows.data() + rows.size()});
    }
  }
  std::vector<PackedRows*> heap;
  heap.reserve(readers.size());
  for (PackedRows& reader : readers) heap.push_back(&reader);
  const auto is_later = [](const PackedRows* a, const PackedRows* b) {
    return b->entry < a->entry;
  };
  std::ranges::make_heap(heap, is_later);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, is_later);
    PackedRows& first = *heap.back();
    visit(first.entry.row);
    if (first.next == first.end) {
      heap.pop_back();
    } else {
      first.entry = SortEntry(take_packed_row(first.next));
      std::ranges::push_heap(heap, is_later);
    }
  }
}

}  // namespace skewbench
