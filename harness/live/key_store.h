#pragma once

#include <skewbench/harness/live/driver.h>
#include <skewbench/harness/live/forecast.h>
#include <skewbench/harness/live/job.h>
#include <skewbench/harness/live/key_names.h>
#include <skewbench/harness/live/room.h>

#include <optional>
#include <span>
#include <vector>

namespace skewbench::live {

/// A run's keys on the servers: it names, loads, moves and counts them. On borrowed servers they
/// have the run's prefix and an expiry, and go when this object does.
class KeyStore {
 public:
  /// The references must outlive it. Writes nothing.
  KeyStore(Fleet& fleet, const KeySet& keys, const LiveSettings& settings);
  KeyStore(const KeyStore&) = delete;
  KeyStore& operator=(const KeyStore&) = delete;
  ~KeyStore();

  /// Brings every key to its node and makes ready for the copies of a mitigation. The first
  /// call loads the keys, if there is room; a later one moves them, unless a real cluster has.
  void arrange(const Layout& layout, const MitigationStack& stack, Forecast forecast,
               const Resources& resources);
  /// Deletes the copies, so that the next step starts without any.
  void drop_copies();

  /// The stored key that an operation of the simulation is about.
  KeyRef key_for(const routing::Operation& operation) const;
  Driver driver(Concurrency concurrency) {
    return {fleet_, stored_, concurrency, set_arguments_, watch_ ? &*watch_ : nullptr};
  }

  /// By site, as the servers report them. On borrowed servers nothing may be written afterwards.
  std::vector<std::uint64_t> count();

  const StepResult& predicted() const { return forecast_.step; }
  const std::string& prefix() const { return namer_.prefix(); }
  /// How many slots of a real cluster are not on the node that the layout says.
  std::size_t misplaced_slots() const { return misplaced_slots_; }

 private:
  StoredKeys name_keys(const Layout& layout, const MitigationStack& stack);
  std::vector<SiteId> read_slot_sites(const Layout& layout);
  std::vector<ServerDemand> demand_from(KeyRef first, const Layout& layout) const;
  void load(const Layout& layout, const Resources& resources);
  void remove_from(std::size_t server);
  Concurrency bulk_concurrency() const;
  KeyRef first_copy() const { return static_cast<KeyRef>(keys_.names().size()); }

  Fleet& fleet_;
  const KeySet& keys_;
  const LiveSettings& settings_;
  KeyNamer namer_;
  ServerCommand set_arguments_;
  Forecast forecast_;
  StoredKeys stored_;         // The keys in the order of the KeySet, then the copies.
  KeyRef maybe_written_ = 0;  // No later one has been sent.
  std::size_t misplaced_slots_ = 0;
  std::optional<EvictionWatch> watch_;  // While borrowed servers are written to.
};

}  // namespace skewbench::live
