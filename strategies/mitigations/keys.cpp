#include <skewbench/core/large_vector.h>
#include <skewbench/strategies/hashes/hashes.h>
#include <skewbench/strategies/mitigations/keys.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace skewbench::routing {

KeyStates::KeyStates(KeySource& source, KeyNotes notes, MemoryBudget& memory)
    : source_(&source),
      notes_(std::move(notes)),
      count_(source.count()),
      width_(kFixedWords + notes_.words) {
  memory.claim(static_cast<double>(count_ * width_) * sizeof(std::uint32_t));
  rows_ = {static_cast<std::uint32_t*>(allocate_large(count_ * width_ * sizeof(std::uint32_t))),
           std::free};
}

void KeyStates::place(const Layout& layout, const std::function<void(double)>& advance) {
  constexpr std::size_t kKeysAtOnce = 2048;
  const Hasher fingerprinter = hasher_of(xxh3_hash());
  const bool hashes_again = !layout.hasher().is_same_as(fingerprinter);
  std::vector<KeyId> keys;
  std::vector<KeyHash> hashes;
  std::vector<NodeId> owners;
  std::vector<std::uint32_t> notes;
  for (std::size_t first = 0; first < count_; first += kKeysAtOnce) {
    const std::size_t size = std::min(kKeysAtOnce, count_ - first);
    keys.resize(size);
    hashes.resize(size);
    owners.resize(size);
    notes.resize(size * notes_.words);
    std::iota(keys.begin(), keys.end(), static_cast<KeyId>(first));
    const auto names = source_->names(keys);
    layout.hasher().batch(names, hashes);
    layout.locate(hashes, owners);
    if (notes_.fill) notes_.fill(hashes, owners, notes);
    if (hashes_again) fingerprinter.batch(names, hashes);
    for (std::size_t i = 0; i < size; ++i) {
      std::uint32_t* const words = &rows_[(first + i) * width_];
      words[0] = owners[i];
      // The halves are folded because a placement may have gone by either half of this same hash.
      words[1] = static_cast<std::uint32_t>(hashes[i] ^ (hashes[i] >> 32));
      std::copy_n(notes.data() + i * notes_.words, notes_.words, words + kFixedWords);
    }
    advance(static_cast<double>(size) / count_);
  }
}

}  // namespace skewbench::routing
