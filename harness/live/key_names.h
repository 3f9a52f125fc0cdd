#pragma once

#include <skewbench/core/key_arena.h>
#include <skewbench/harness/live/fleet.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench::live {

/// `skewbench:`, 64 random bits and a colon.
std::string new_run_prefix();

/// Says what a key is called on the servers. Different keys never get one name, and every name
/// starts with the prefix.
class KeyNamer {
 public:
  /// `prefix` has no braces, and is empty on servers that hold nothing else.
  KeyNamer(FleetKind kind, std::string prefix) : kind_(kind), prefix_(std::move(prefix)) {}

  /// In a cluster the name has the key's own slot; in the lab it says `shardN:`, N being `site`.
  std::string name(std::string_view key, SiteId site) const;
  /// For a copy in a cluster, where only another slot can bring it to another node.
  std::string name_in_slot(std::string_view key, std::uint16_t slot) const;

  const std::string& prefix() const { return prefix_; }

 private:
  FleetKind kind_;
  std::string prefix_;
};

/// A number in StoredKeys.
using KeyRef = std::uint32_t;

/// The names that a run may use, and where each was last known to be. No command has another key.
class StoredKeys {
 public:
  KeyRef add(std::string_view name, SiteId site) {
    names_.push_back({text_.keep(name).begin(), static_cast<std::uint32_t>(name.size()), site});
    return size() - 1;
  }

  KeyRef size() const { return static_cast<KeyRef>(names_.size()); }
  std::string_view name(KeyRef key) const { return {names_[key].start, names_[key].size}; }
  SiteId site(KeyRef key) const { return names_[key].site; }
  void set_site(KeyRef key, SiteId site) { names_[key].site = site; }

 private:
  struct Name {
    const char* start = nullptr;
    std::uint32_t size = 0;
    SiteId site = 0;
  };

  std::vector<Name> names_;
  KeyArena text_;
};

}  // namespace skewbench::live
