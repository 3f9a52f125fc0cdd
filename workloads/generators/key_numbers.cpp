#include <skewbench/core/memory_budget.h>
#include <skewbench/workloads/generators/key_numbers.h>

#include <algorithm>
#include <numeric>

namespace skewbench {

void check_key_table(std::uint64_t keys, std::uint64_t bytes_per_key, const Resources& resources) {
  if (keys >= KeyNumbers::kNone || keys * bytes_per_key > resources.memory) {
    throw OverBudget(fmt::format(
        "this needs a table of at least {} keys ({}), which is past --memory {}; raise that, or "
        "lower --keys or --requests",
        with_commas(keys), readable_bytes(static_cast<double>(keys) * bytes_per_key),
        readable_bytes(resources.memory)));
  }
}

inline KeyIndex& KeyNumbers::slot_of(std::uint64_t id) {
  return scheme_ == Scheme::kListed ? listed_[id] : hashed_.try_emplace(id, kNone).first->second;
}

template <class Use>
void KeyNumbers::for_each_loaded(std::span<const std::uint64_t> ids, const Use& use) const {
  constexpr std::size_t kLookAhead = 32;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const std::uint64_t later = ids[std::min(i + kLookAhead, ids.size() - 1)];
    scheme_ == Scheme::kListed ? __builtin_prefetch(&listed_[later]) : hashed_.prefetch(later);
    use(i);
  }
}

void KeyNumbers::add(std::span<const std::uint64_t> ids, std::span<KeyIndex> numbers) {
  if (are_ids()) return find(ids, numbers);
  if (scheme_ == Scheme::kListed) listed_.resize(keys_, kNone);
  if (scheme_ == Scheme::kHashed) hashed_.reserve(ids_.size());
  for_each_loaded(std::span(ids_).subspan(indexed_),
                  [&](std::size_t i) { slot_of(ids_[indexed_ + i]) = indexed_ + i; });
  for_each_loaded(ids, [&](std::size_t i) {
    KeyIndex& number = slot_of(ids[i]);
    if (number == kNone) {
      number = ids_.size();
      ids_.push_back(ids[i]);
    }
    numbers[i] = number;
  });
  indexed_ = ids_.size();
}

void KeyNumbers::append(std::span<const std::uint64_t> ids, std::span<KeyIndex> numbers) {
  if (are_ids()) return find(ids, numbers);
  std::iota(numbers.begin(), numbers.end(), ids_.size());
  ids_.insert(ids_.end(), ids.begin(), ids.end());
}

void KeyNumbers::drop_index() {
  indexed_ = 0;
  listed_ = decltype(listed_)();
  hashed_ = decltype(hashed_)();
}

void KeyNumbers::find(std::span<const std::uint64_t> ids, std::span<KeyIndex> numbers) const {
  if (are_ids()) {
    std::ranges::copy(ids, numbers.begin());
  } else if (indexed_ == 0) {
    std::ranges::fill(numbers, kNone);
  } else if (scheme_ == Scheme::kListed) {
    for_each_loaded(ids, [&](std::size_t i) { numbers[i] = listed_[ids[i]]; });
  } else {
    for_each_loaded(ids, [&](std::size_t i) {
      const auto entry = hashed_.find(ids[i]);
      numbers[i] = entry == hashed_.end() ? kNone : entry->second;
    });
  }
}

void KeyNumbers::find_ids(std::span<const KeyIndex> numbers, std::span<std::uint64_t> ids) const {
  if (are_ids()) {
    std::ranges::copy(numbers, ids.begin());
  } else {
    std::ranges::transform(numbers, ids.begin(), [&](KeyIndex key) { return ids_[key]; });
  }
}

}  // namespace skewbench
