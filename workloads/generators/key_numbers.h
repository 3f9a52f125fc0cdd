#pragma once

#include <skewbench/core/large_vector.h>
#include <skewbench/core/parallel.h>
#include <skewbench/model/replay.h>

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace skewbench {

/// Throws OverBudget if a table of this many generated keys does not fit.
void check_key_table(std::uint64_t keys, std::uint64_t bytes_per_key, const Resources& resources);

/// Gives generated keys numbers from 0, so that state about them can live in arrays.
class KeyNumbers {
 public:
  enum class Scheme {
    kIds,     ///< Every key has a number, which is its id.
    kListed,  ///< In the order that they come, for much of the key space.
    kHashed,  ///< The same, for little of it.
  };
  static constexpr KeyIndex kNone = std::numeric_limits<KeyIndex>::max();

  KeyNumbers(std::uint64_t keys, Scheme scheme) : keys_(keys), scheme_(scheme) {}

  bool are_ids() const { return scheme_ == Scheme::kIds; }
  std::size_t size() const { return are_ids() ? keys_ : ids_.size(); }
  /// By number; empty if they are the numbers.
  std::span<const std::uint64_t> ids() const { return ids_; }

  void reserve(std::size_t count) { ids_.reserve(count); }
  /// Writes the number of each id, and gives one to those that have none.
  void add(std::span<const std::uint64_t> ids, std::span<KeyIndex> numbers);
  /// The same for ids that are known to be new and distinct, which it need not look up.
  void append(std::span<const std::uint64_t> ids, std::span<KeyIndex> numbers);
  /// Frees what finds a number by its id, until the next add().
  void drop_index();
  /// Writes kNone for an id that add() has not numbered.
  void find(std::span<const std::uint64_t> ids, std::span<KeyIndex> numbers) const;
  void find_ids(std::span<const KeyIndex> numbers, std::span<std::uint64_t> ids) const;

 private:
  KeyIndex& slot_of(std::uint64_t id);
  /// Calls `use(i)` for each id, once its slot has had time to load.
  template <class Use>
  void for_each_loaded(std::span<const std::uint64_t> ids, const Use& use) const;

  std::uint64_t keys_;
  Scheme scheme_;
  std::vector<std::uint64_t> ids_;
  std::size_t indexed_ = 0;  // The first this many ids can be found in one of the two below.
  LargeVector<KeyIndex> listed_;
  absl::flat_hash_map<std::uint64_t, KeyIndex> hashed_;
};

}  // namespace skewbench
