#include <skewbench/core/vectorized.h>
#include <skewbench/harness/locate/held_keys.h>
#include <skewbench/strategies/empty_key.h>
#include <skewbench/strategies/simulation/simulation.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace skewbench {
namespace {

constexpr std::size_t kHeldBlockBytes = std::size_t{256} << 10;
/// A length is a sum of bytes, up to the first that is less than this.
constexpr std::uint8_t kLengthGoesOn = 255;

}  // namespace

bool HeldKeys::add_at_once(const KeyBlock& block) {
  constexpr std::size_t kFewestKeys = 256;
  const std::span<const std::string_view> keys = block.keys;
  if (keys.size() < kFewestKeys || keys.size() > kBlockKeys) return false;
  const bool is_usual = vectorized([keys, requests = block.requests] {
    const auto is_odd = [&](std::size_t i) {
      return (requests[i] ^ 1) | (keys[i].size() - 1 >= kLengthGoesOn - 1 ? 1 : 0);
    };
    const auto address = [&](std::size_t i) {
      return std::bit_cast<std::uintptr_t>(keys[i].data());
    };
    std::uint64_t odd = is_odd(0);
    for (std::size_t i = 1; i < keys.size(); ++i)
      odd |= is_odd(i) | (address(i) - address(i - 1) - keys[i - 1].size());
    return odd == 0;
  });
  if (!is_usual) return false;
  end_block();
  lengths_.resize(keys.size());
  std::ranges::transform(keys, lengths_.begin(), [](std::string_view key) {
    return static_cast<std::uint8_t>(key.size());
  });
  store({keys.front().begin(), keys.back().end()});
  return true;
}

void HeldKeys::add(const KeyBlock& block) {
  if (add_at_once(block)) return;
  for (std::size_t i = 0; i < block.keys.size(); ++i) {
    const std::string_view key = block.keys[i];
    if (block.requests[i] > 1) check_replay_length(block.requests[i]);
    for (std::uint64_t request = 0; request < block.requests[i]; ++request) {
      text_ += key;
      if (key.empty()) ++empty_keys_;
      std::size_t length = key.size();
      for (; length >= kLengthGoesOn; length -= kLengthGoesOn) lengths_.push_back(kLengthGoesOn);
      lengths_.push_back(static_cast<std::uint8_t>(length));
      if (lengths_.size() >= kBlockKeys || text_.size() >= kHeldBlockBytes) end_block();
    }
  }
}

void HeldKeys::end_block() {
  if (!lengths_.empty()) store(text_);
  text_.clear();
}

void HeldKeys::store(std::string_view text) {
  places_.push_back({spool_.append<std::uint8_t>(lengths_),
                     static_cast<std::uint32_t>(lengths_.size()),
                     static_cast<std::uint32_t>(text.size()), empty_keys_});
  spool_.append<char>(text);
  lengths_.clear();
}

void HeldKeys::read(std::size_t block, HeldBlock& into) const {
  const BlockPlace place = places_[block];
  const std::size_t size = place.length_bytes + place.text_bytes;
  into.bytes.resize(std::max(into.bytes.size(), size + HeldBlock::kPadding));
  spool_.read<char>(place.offset, std::span(into.bytes).first(size));
  into.text = std::string_view(into.bytes).substr(place.length_bytes, place.text_bytes);
  into.keys.resize(place.length_bytes);
  auto key = into.keys.begin();
  const char* start = into.bytes.data() + place.length_bytes;
  std::size_t length = 0;
  std::uint64_t turn = block == 0 ? 0 : places_[block - 1].empty_keys;
  for (const std::uint8_t part : std::string_view(into.bytes).substr(0, place.length_bytes)) {
    length += part;
    if (part == kLengthGoesOn) continue;
    *key++ = length == 0 ? empty_key_turn(turn++) : std::string_view(start, length);
    start += std::exchange(length, 0);
  }
  into.keys.erase(key, into.keys.end());
}

}  // namespace skewbench
