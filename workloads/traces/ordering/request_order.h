#pragma once

#include <skewbench/model/replay.h>
#include <skewbench/workloads/traces/ordering/request_origins.h>
#include <skewbench/workloads/traces/request_batch.h>
#include <skewbench/workloads/traces/spool_file.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace skewbench {

/// A key's index times two, plus one for a write. A key table holds fewer than 2^31 keys.
using KeyAccess = std::uint32_t;

/// The order of a trace's requests, on disk and readable from any position. A row takes 4 bytes,
/// and 8 more once some row has stood for several requests.
class RequestOrder {
 public:
  void append(const RequestBatch& batch, std::span<const KeyIndex> indexes);

  /// Reads the requests from `position` on.
  void read(std::uint64_t position, std::span<KeyAccess> accesses) const;

  /// The number of requests for each KeyAccess to the first `keys` keys.
  std::vector<std::uint64_t> count_accesses(KeyIndex keys) const;

  RequestOrigins origins;

 private:
  /// For the rows from `first` on, the position after each one's last request.
  void read_ends(std::uint64_t first, std::span<std::uint64_t> ends) const;
  std::uint64_t row_at(std::uint64_t position) const;

  SpoolFile accesses_;
  std::optional<SpoolFile> ends_;  // For the rows after the first `single_rows_`.
  std::uint64_t single_rows_ = 0;  // So many rows at the start are one request each.
  std::uint64_t rows_ = 0;
  std::uint64_t requests_ = 0;
};

}  // namespace skewbench
