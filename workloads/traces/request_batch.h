#pragma once

#include <skewbench/workloads/traces/counting/key_shares.h>
#include <skewbench/workloads/traces/counting/padded_key.h>
#include <skewbench/workloads/traces/format.h>
#include <skewbench/workloads/traces/time_span.h>
#include <skewbench/workloads/workload.h>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace skewbench {

inline ClientHash client_hash(std::string_view name) {
  return XXH3_64bits(name.data(), name.size()) | 1;
}

/// Rows on their way from a parser to the key table. It owns the text of every key that will be
/// read after deal(), so it can pass to another thread while the parser moves on. The first `size`
/// entries of each column are in use.
struct alignas(64) RequestBatch {
  static constexpr std::size_t kTextPerRow = 64;
  static constexpr std::size_t kBytesPerRow =
      kTextPerRow + sizeof(std::string_view) + 5 * sizeof(std::uint64_t) + 2 * sizeof(HashedKey);

  explicit RequestBatch(std::size_t rows)
      : keys(rows),
        requests(rows, 1),
        bytes(rows),
        sizes(rows),
        writes(rows),
        times(rows, kNoTime),
        text(rows * kTextPerRow + kKeyPadding),
        most_rows(rows),
        most_text(rows * kTextPerRow) {}

  bool has_room(std::string_view key) const {
    return size < most_rows && text_used + key.size() <= most_text;
  }

  /// Whether a row that is only a key needs no other column written.
  bool is_plain() const { return !amounts_used && !events_used && clients.empty(); }

  /// For an empty batch.
  void make_room(std::string_view key) {
    if (!has_room(key)) text.resize((most_text = key.size()) + kKeyPadding);
  }

  void append(const TraceRow& row) { row.key.copy(append_but_key(row), row.key.size()); }

  /// Returns where the caller must copy the key.
  [[gnu::always_inline]] char* append_but_key(const TraceRow& row) {
    const std::size_t i = size++;
    char* const copy = text.data() + text_used;
    text_used += row.key.size();
    keys[i] = {copy, row.key.size()};
    if (!amounts_used) [[unlikely]]
      amounts_used = row.count != 1 || row.size != 0 || row.bytes != 0;
    if (amounts_used) {
      requests[i] = row.count;
      bytes[i] = row.count * row.size + row.bytes;
      sizes[i] = row.bytes == 0 ? row.size : row.bytes / std::max<std::uint64_t>(row.count, 1);
    }
    if (!events_used) [[unlikely]]
      events_used = row.write || row.time != kNoTime;
    if (events_used) {
      writes[i] = row.write * row.count;
      times[i] = row.time;
    }
    if (row.client != kNoClient || !clients.empty()) {
      if (clients.empty()) clients.resize(keys.size());
      clients[i] = row.client;
    }
    return copy;
  }

  TraceRow row(std::size_t i) const {
    const ClientHash client = clients.empty() ? kNoClient : clients[i];
    if (!amounts_used)
      return {.key = keys[i], .write = writes[i] > 0, .time = times[i], .client = client};
    const bool has_total = bytes[i] != requests[i] * sizes[i];
    return {
        keys[i],  requests[i], has_total ? 0 : sizes[i], has_total ? bytes[i] : 0, writes[i] > 0,
        times[i], client};
  }

  void deal(std::size_t tables) {
    shares.deal(*this, tables);
    is_dealt = true;
  }

  /// Also takes back the room that one long key was given, so that where batches end does not
  /// depend on which batch is reused when.
  void clear() {
    size = text_used = 0;
    is_dealt = false;
    most_text = most_rows * kTextPerRow;
    text.resize(most_text + kKeyPadding);
    text.shrink_to_fit();
  }

  KeyBlock block() const {
    return {.keys = {keys.data(), size},
            .requests = {requests.data(), size},
            .bytes = {bytes.data(), recorded.sizes ? size : 0},
            .writes = {writes.data(), recorded.operations ? size : 0},
            .times = {times.data(), recorded.times ? size : 0}};
  }

  std::size_t size = 0;
  Recorded recorded;  ///< What these rows and all earlier ones have.
  std::vector<std::string_view> keys;
  KeyShares shares;  ///< Set by deal().
  bool is_dealt = false;
  std::vector<std::uint64_t> requests;
  std::vector<std::uint64_t> bytes;
  std::vector<std::uint64_t> sizes;
  std::vector<std::uint64_t> writes;
  std::vector<std::int64_t> times;
  std::vector<ClientHash> clients;  ///< Empty until a row has one.
  std::vector<char> text;
  std::size_t text_used = 0;
  std::size_t most_rows;
  std::size_t most_text;
  /// Until a row needs them, columns hold a plain row's values throughout, and are not written.
  bool amounts_used = false;  ///< `requests`, `bytes` and `sizes`.
  bool events_used = false;   ///< `writes` and `times`.
};

}  // namespace skewbench
