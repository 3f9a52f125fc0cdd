// How a TraceFile takes rows by the column.
#include <skewbench/core/vectorized.h>
#include <skewbench/workloads/traces/row_columns.h>
#include <skewbench/workloads/traces/trace_file.h>

#include <algorithm>
#include <type_traits>

namespace skewbench {
namespace {

/// Fills `to` from place `first` of `column`, or with `usual` if that is empty. Returns the sum.
template <class From, class To>
std::uint64_t copy_column(std::span<const From> column, std::size_t first, std::span<To> to,
                          std::type_identity_t<To> usual) {
  if (column.empty()) {
    std::ranges::fill(to, usual);
    return usual * to.size();
  }
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < to.size(); ++i) sum += to[i] = column[first + i];
  return sum;
}

}  // namespace

void TraceFile::add(const RowColumns& rows) {
  constexpr std::size_t kFewRows = 8;
  if (rows.key_starts.size() <= kFewRows) {
    for (std::size_t i = 0; i < rows.key_starts.size(); ++i) add(rows.row(i));
    return;
  }
  for (std::size_t first = 0; first < rows.key_starts.size();) {
    const std::string_view key(rows.key_starts[first], rows.key_stops[first]);
    if (!batch_->has_room(key)) make_room(key);
    first += vectorized([this, &rows, first] {
      const std::size_t count = append_keys(rows, first);
      append_amounts(rows, first, count);
      append_events(rows, first, count);
      batch_->size += count;
      return count;
    });
  }
}

/// Returns how many there was room for.
std::size_t TraceFile::append_keys(const RowColumns& rows, std::size_t first) {
  RequestBatch& batch = *batch_;
  const std::size_t most = std::min(rows.key_starts.size() - first, batch.most_rows - batch.size);
  if (lends_short_keys_ && lend_keys(rows, first, most)) return most;
  const char* const* const starts = &rows.key_starts[first];
  const char* const* const stops = &rows.key_stops[first];
  std::string_view* const copies = &batch.keys[batch.size];
  char* text = &batch.text[batch.text_used];
  const char* const text_end = &batch.text[batch.most_text];
  std::size_t count = 0;
  for (; count < most; ++count) {
    const std::string_view key(starts[count], stops[count]);
    if (std::ssize(key) > text_end - text) [[unlikely]]
      break;
    copy_padded_key(key, text);
    copies[count] = {text, key.size()};
    text += key.size();
  }
  batch.text_used = text - batch.text.data();
  return count;
}

/// Appends keys without copying them, if all are short and in the input.
bool TraceFile::lend_keys(const RowColumns& rows, std::size_t first, std::size_t count) {
  RequestBatch& batch = *batch_;
  const char* const* const starts = &rows.key_starts[first];
  const char* const* const stops = &rows.key_stops[first];
  std::uint64_t odd = 0;
  std::size_t text_used = batch.text_used;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t size = stops[i] - starts[i];
    odd |= (sizeof(KeyWords) - size) >> 63 | !input_.holds({starts[i], size});
    text_used += size;
  }
  if (odd != 0 || text_used > batch.most_text) return false;
  std::string_view* const keys = &batch.keys[batch.size];
  for (std::size_t i = 0; i < count; ++i) keys[i] = {starts[i], stops[i]};
  batch.text_used = text_used;
  return true;
}

void TraceFile::append_amounts(const RowColumns& rows, std::size_t first, std::size_t count) {
  RequestBatch& batch = *batch_;
  batch.amounts_used |= !rows.counts.empty() || !rows.sizes.empty();
  if (!batch.amounts_used) {
    sums_.requests += count;
    return;
  }
  const std::span requests(&batch.requests[batch.size], count);
  const std::span sizes(&batch.sizes[batch.size], count);
  const std::span bytes(&batch.bytes[batch.size], count);
  sums_.requests += copy_column(rows.counts, first, requests, 1);
  std::uint64_t all_bytes = copy_column(rows.sizes, first, sizes, 0);
  copy_column(rows.sizes, first, bytes, 0);
  if (!rows.counts.empty() && !rows.sizes.empty()) {
    if (rows.sizes_are_totals) {
      for (std::size_t i = 0; i < count; ++i) sizes[i] /= std::max<std::uint64_t>(requests[i], 1);
    } else {
      all_bytes = 0;
      for (std::size_t i = 0; i < count; ++i) all_bytes += bytes[i] *= requests[i];
    }
  }
  sums_.bytes += all_bytes;
}

void TraceFile::append_events(const RowColumns& rows, std::size_t first, std::size_t count) {
  RequestBatch& batch = *batch_;
  if (!rows.clients.empty()) batch.clients.resize(batch.keys.size());
  if (!batch.clients.empty())
    copy_column(rows.clients, first, std::span(&batch.clients[batch.size], count), kNoClient);
  batch.events_used |= !rows.writes.empty() || !rows.times.empty() || time_ != kNoTime;
  if (!batch.events_used) return;

  const std::span writes(&batch.writes[batch.size], count);
  std::uint64_t all_writes = copy_column(rows.writes, first, writes, 0);
  if (!rows.counts.empty()) {
    all_writes = 0;
    for (std::size_t i = 0; i < count; ++i) all_writes += writes[i] *= rows.counts[first + i];
  }
  sums_.writes += all_writes;

  const std::span times(&batch.times[batch.size], count);
  copy_column(rows.times, first, times, time_);
  if (!rows.times.empty() && std::ranges::count(times, kNoTime) > 0) {
    for (std::int64_t& time : times) time = time_ = time == kNoTime ? time_ : time;
  }
  time_ = times.back();
}

}  // namespace skewbench
