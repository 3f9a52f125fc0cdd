#pragma once

#include <skewbench/core/parallel.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench {

class Replay;

/// No block is longer, so that a block and what is derived from it stay in cache.
inline constexpr std::size_t kBlockKeys = 4096;

/// Times are nanoseconds. This one stands for none, and is before every other.
inline constexpr std::int64_t kNoTime = std::numeric_limits<std::int64_t>::min();

/// Some keys and what was asked of them. Valid only during the call that receives it. If only the
/// first files of a trace record a column, only the first blocks have it: WorkloadTotals decides.
struct KeyBlock {
  std::span<const std::string_view> keys;
  std::span<const std::uint64_t> requests;  ///< For each key; 0 for one that is never requested.
  std::span<const std::uint64_t> bytes;     ///< Summed over those requests; empty without sizes.
  /// How many of those requests are writes; empty if the workload does not record operations.
  std::span<const std::uint64_t> writes;
  /// Each key's last known size, or 0; empty without sizes, and in `partial` and ordered blocks.
  /// Exact in a block `in_key_sample`. In another, a size may have gone with requests set aside.
  std::span<const std::uint64_t> stored;
  /// In an ordered block, nanoseconds since 1970 (or since the trace's own zero); empty without
  /// times. They are as recorded, so they step back where a log does.
  std::span<const std::int64_t> times;
  /// These keys count in figures about keys. No key is in two blocks that say so.
  bool in_key_sample = true;
  /// These requests were set aside to save memory, and the keys may come again in other blocks.
  bool partial = false;
};

/// What a reader wants from one pass over a workload. Either callback may be empty.
struct Scan {
  /// Gets every request exactly once, grouped by key, in no fixed order. Calls come from several
  /// threads; those with the same `worker`, which is below Resources::threads, never overlap.
  std::function<void(const KeyBlock& block, unsigned worker)> counted;
  /// Gets the requests in order, an entry for each request (or each row of a trace, with its
  /// count). Its calls never overlap each other.
  std::function<void(const KeyBlock& block)> ordered;
  /// A generator whose popularity never changes may end `ordered` after this many requests.
  std::uint64_t enough_if_steady = std::numeric_limits<std::uint64_t>::max();
};

struct WorkloadTotals {
  std::uint64_t keys = 0;  ///< A generator's key space; a trace's distinct keys, scaled up.
  std::uint64_t requests = 0;
  std::optional<std::uint64_t> writes;  ///< Of a trace that records operations.
  std::optional<std::uint64_t> bytes;   ///< Of a trace that records sizes.
  double key_sample = 1;                ///< The fraction of keys in blocks `in_key_sample`.
  /// The requests that one unit of KeyBlock::requests stands for. Expected shares are fractions,
  /// which are counted in tiny whole units so that sums do not depend on their order.
  double request_unit = 1;
  bool has_order = true;             ///< False for a table of counts.
  bool is_steady = false;            ///< A generator whose popularity never changes.
  bool can_be_counted_again = true;  ///< False for a pipe whose keys did not fit in memory.
  /// False for a list of stored keys, such as a memory report, whose "requests" are only its rows.
  bool is_traffic = true;
  /// From the first counted request to the last, if times are recorded. May be 0.
  std::optional<double> seconds;
  /// If each file is a capture of one server, as MONITOR's are, how many there are; otherwise 0. A
  /// server without requests may then just lack a capture.
  std::uint64_t captures = 0;
  std::uint64_t idle_captures = 0;  ///< Those of them that hold no request.
  /// What a reader of the results should know, a sentence each, such as the format that was
  /// recognised or how many lines named no key.
  std::vector<std::string> notes;
};

/// A generator or a trace. It may be scanned any number of times. A trace reads its input again
/// only for Scan::ordered or if its keys did not fit in memory, and a pipe cannot be read again.
class Workload {
 public:
  virtual ~Workload() = default;

  /// Throws RunError for damaged input, perhaps after some callbacks: show no result until it ends.
  virtual WorkloadTotals scan(const Scan& scan, const Resources& resources) = 0;

  /// The scanned requests in order, for mitigations. A generator puts `warmup` more in front; a
  /// trace gives up its first `warmup`. `seed` shuffles a workload that has no order of its own.
  /// For a trace, call it after scan(). The workload must outlive the replay.
  virtual std::unique_ptr<Replay> replay(std::uint64_t warmup, std::uint64_t seed,
                                         const Resources& resources) const = 0;
};

}  // namespace skewbench
