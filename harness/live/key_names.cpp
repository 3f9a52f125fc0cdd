#include <skewbench/harness/live/key_names.h>
#include <skewbench/strategies/systems/slots.h>

#include <fmt/core.h>

#include <random>

namespace skewbench::live {
namespace {

/// The lowest number whose text is in the slot.
const std::string& tag_for_slot(std::uint16_t slot) {
  static const std::vector<std::string> tags = [] {
    std::vector<std::string> found(kSlotCount);
    for (std::uint32_t number = 0, missing = kSlotCount; missing > 0; ++number) {
      std::string text = std::to_string(number);
      std::string& tag = found[slot_of(text)];
      if (!tag.empty()) continue;
      tag = std::move(text);
      --missing;
    }
    return found;
  }();
  return tags[slot];
}

}  // namespace

std::string new_run_prefix() {
  std::random_device random;
  return fmt::format("skewbench:{:08x}{:08x}:", random(), random());
}

std::string KeyNamer::name(std::string_view key, SiteId site) const {
  if (kind_ == FleetKind::kLab) return fmt::format("{}shard{}:{}", prefix_, site, key);
  if (kind_ == FleetKind::kShards || prefix_.empty()) return fmt::format("{}{}", prefix_, key);
  // The server hashes the same bytes as it would of the bare key, wherever braces can hold them.
  std::string_view tag = hash_tag_of(key).value_or(key);
  if (tag.empty() || tag.find('}') != std::string_view::npos) tag = tag_for_slot(slot_of(key));
  return fmt::format("{}{{{}}}{}", prefix_, tag, key);
}

std::string KeyNamer::name_in_slot(std::string_view key, std::uint16_t slot) const {
  return fmt::format("{}copy:{{{}}}{}", prefix_, tag_for_slot(slot), key);
}

}  // namespace skewbench::live
