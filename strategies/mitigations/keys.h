#pragma once

#include <skewbench/core/memory_budget.h>
#include <skewbench/strategies/layout.h>
#include <skewbench/strategies/mitigations/operation.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace skewbench::routing {

inline void start_loading(const void* address) {
  __builtin_prefetch(address);
  // Or GCC finds that a function which only prefetches has no effect, and drops the calls of it.
  asm volatile("");
}

struct ShareOfKey {
  KeyId key = 0;
  double share = 0;
};

/// All that mitigations know of a workload besides its requests. For one thread.
class KeySource {
 public:
  virtual ~KeySource() = default;

  /// Every KeyId is below this.
  virtual KeyId count() const = 0;
  /// The keys that the cluster holds, those that are never requested included.
  virtual std::uint64_t stored() const = 0;
  /// The keys' text. The views last until the next call.
  virtual std::span<const std::string_view> names(std::span<const KeyId> keys) = 0;
  /// The text of up to `count` of those, evenly spread. The views last as above.
  virtual std::span<const std::string_view> stored_sample(std::size_t /*count*/) { return {}; }
  /// The keys whose true share of the requests at `position` is at least `least`, hottest first.
  virtual std::vector<ShareOfKey> true_shares(std::uint64_t position, double least) const = 0;
  /// The first position after `position` at which the true shares change.
  virtual std::uint64_t phase_end(std::uint64_t position) const = 0;
};

/// Words that a mitigation derives from each key's hash, once for all passes.
struct KeyNotes {
  std::size_t words = 0;
  /// Writes the words for `hashes[i]`, whose owner is `owners[i]`, from `notes[i * words]` on.
  std::function<void(std::span<const KeyHash> hashes, std::span<const NodeId> owners,
                     std::span<std::uint32_t> notes)>
      fill;
};

/// What a layout says of each key, side by side so that a request costs one cache miss. Copies
/// share their rows.
class KeyStates {
 public:
  /// Claims its memory, but knows nothing until place(). `source` must outlive it.
  KeyStates(KeySource& source, KeyNotes notes, MemoryBudget& memory);

  /// Names, hashes and places every key. `advance` is told each further fraction that is done.
  void place(const Layout& layout, const std::function<void(double)>& advance);

  KeySource& source() const { return *source_; }
  KeyId count() const { return count_; }

  NodeId owner(KeyId key) const { return *row(key); }
  /// A good hash of the key's text, whatever hash the layout uses.
  std::uint32_t fingerprint(KeyId key) const { return row(key)[1]; }
  std::span<const std::uint32_t> notes(KeyId key) const {
    return {row(key) + kFixedWords, notes_.words};
  }
  void prefetch(KeyId key) const { start_loading(row(key)); }

 private:
  static constexpr std::size_t kFixedWords = 2;

  const std::uint32_t* row(KeyId key) const { return rows_.get() + key * width_; }

  KeySource* source_;
  KeyNotes notes_;
  KeyId count_;
  std::size_t width_;
  std::shared_ptr<std::uint32_t[]> rows_;
};

/// One word for a key together with a node or a client, to look them up by.
constexpr std::uint64_t pair_of(std::uint32_t other, KeyId key) {
  return (std::uint64_t{other} << 32) | key;
}

/// Starts to load the element of each key, unless there are no elements.
template <class T>
void prefetch_each(const std::vector<T>& by_key, std::span<const KeyId> keys) {
  if (by_key.empty()) return;
  for (const KeyId key : keys) start_loading(&by_key[key]);
}

}  // namespace skewbench::routing
