#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/live/key_store.h>
#include <skewbench/harness/live/spawned/key_moves.h>
#include <skewbench/strategies/systems/slots.h>

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace skewbench::live {

KeyStore::KeyStore(Fleet& fleet, const KeySet& keys, const LiveSettings& settings)
    : fleet_(fleet),
      keys_(keys),
      settings_(settings),
      namer_(fleet.kind(), fleet.is_borrowed() ? new_run_prefix() : ""),
      set_arguments_{std::string(settings.value_size, 'x')} {
  if (fleet.is_borrowed()) {
    set_arguments_.insert(set_arguments_.end(), {"EX", std::to_string(settings.expiry)});
  }
}

KeyStore::~KeyStore() {
  if (!fleet_.is_borrowed()) return;
  const Uninterrupted uninterrupted;
  // Server by server, so that one that has failed does not keep the others from being cleaned.
  for (std::size_t server = 0; server < fleet_.servers().size(); ++server) {
    try {
      remove_from(server);
    } catch (const std::exception&) {
      settings_.warn(fmt::format("keys named {}* may be left on {}; they expire within {} s",
                                 prefix(), fleet_.servers()[server].text(),
                                 with_commas(settings_.expiry)));
    }
  }
}

void KeyStore::remove_from(std::size_t server) {
  Driver remover(fleet_, stored_, bulk_concurrency(),
                 set_arguments_);  // Goes on after an eviction.
  for (KeyRef key = 0; key < maybe_written_; ++key) {
    if (fleet_.server_of(stored_.site(key)) == server) remover.send(Verb::kDelete, key);
  }
  remover.drain();
}

void KeyStore::arrange(const Layout& layout, const MitigationStack& stack, Forecast forecast,
                       const Resources& resources) {
  forecast_ = std::move(forecast);
  const StoredKeys before = std::exchange(stored_, name_keys(layout, stack));
  if (before.size() == 0) {
    load(layout, resources);
  } else if (fleet_.kind() != FleetKind::kCluster) {
    move_keys(fleet_, before, stored_, first_copy(), bulk_concurrency().pipeline);
  }
  maybe_written_ = stored_.size();
}

StoredKeys KeyStore::name_keys(const Layout& layout, const MitigationStack& stack) {
  const bool by_slot = fleet_.kind() == FleetKind::kCluster;
  const std::vector<SiteId> node_sites = fleet_.sites_of(layout.cluster());
  const std::vector<SiteId> slot_sites = by_slot ? read_slot_sites(layout) : std::vector<SiteId>();
  StoredKeys named;
  const auto add = [&](const std::string& name, NodeId node) {
    named.add(name, by_slot ? slot_sites[slot_of(name)] : node_sites[node]);
  };
  for (KeyRef key = 0; key < first_copy(); ++key) {
    add(namer_.name(keys_.names()[key], node_sites[forecast_.owners[key]]), forecast_.owners[key]);
  }
  absl::flat_hash_set<std::string> sub_keys;
  for (const auto& [node, replayed, salt] : forecast_.copies) {
    const std::string key = stored_key(stack, keys_.names()[keys_.index_of(replayed)], salt);
    if (salt != 0) sub_keys.insert(key);
    if (!by_slot || salt != 0) {
      add(namer_.name(key, node_sites[node]), node);
      continue;
    }
    const auto slot = std::ranges::find(slot_sites, node_sites[node]);
    if (slot == slot_sites.end()) {
      throw RunError("{} has no slots, so it cannot hold a copy of a hot key",
                     in_quotes(layout.cluster()[node].name));
    }
    add(namer_.name_in_slot(key, slot - slot_sites.begin()), node);
  }
  for (const std::string_view key : keys_.names()) {
    if (sub_keys.empty() || !sub_keys.contains(std::string(key))) continue;
    throw RunError("{} is a key of the workload, and salting another key would overwrite it",
                   in_quotes(key));
  }
  return named;
}

/// Requests follow the cluster's own map, so that a wrong prediction shows.
std::vector<SiteId> KeyStore::read_slot_sites(const Layout& layout) {
  std::vector<KeyHash> slots(kSlotCount);
  std::iota(slots.begin(), slots.end(), 0);
  std::vector<NodeId> predicted(kSlotCount);
  layout.locate(slots, predicted);
  const std::vector<SiteId> node_sites = fleet_.sites_of(layout.cluster());

  Connection member = fleet_.connect(node_sites[predicted[0]]);
  std::vector<SiteId> sites(kSlotCount);
  misplaced_slots_ = 0;
  for (const Cluster masters = read_masters(member); const Node& master : masters.nodes()) {
    const SiteId site = fleet_.site_at(parse_address(master.name));
    for (const PartitionRange range : master.partitions) {
      for (std::size_t slot = range.first; slot <= range.last; ++slot) {
        sites[slot] = site;
        misplaced_slots_ += node_sites[predicted[slot]] != site ? 1 : 0;
      }
    }
  }
  return sites;
}

std::vector<ServerDemand> KeyStore::demand_from(KeyRef first, const Layout& layout) const {
  std::vector<ServerDemand> by_server(fleet_.servers().size());
  std::size_t longest = 0;
  for (KeyRef key = first; key < stored_.size(); ++key) {
    ServerDemand& demand = by_server[fleet_.server_of(stored_.site(key))];
    ++demand.keys;
    demand.bytes += bytes_to_store(stored_.name(key).size(), settings_.value_size);
    longest = std::max(longest, stored_.name(key).size());
  }
  const double buffers =
      std::max(bytes_to_serve(settings_.concurrency, longest, settings_.value_size),
               bytes_to_serve(bulk_concurrency(), longest, settings_.value_size));
  // A key is set once and deleted once, besides the replay's writes.
  constexpr double kCommandFraming = 96;
  const double deletion = kCommandFraming + static_cast<double>(longest);
  const double write = deletion + static_cast<double>(settings_.value_size);
  for (ServerDemand& demand : by_server) {
    demand.bytes += buffers;
    demand.command_bytes = static_cast<double>(demand.keys) * (write + deletion);
  }
  for (NodeId node = 0; const SiteId site : fleet_.sites_of(layout.cluster())) {
    by_server[fleet_.server_of(site)].command_bytes +=
        static_cast<double>(forecast_.writes[node++]) * write;
  }
  return by_server;
}

void KeyStore::load(const Layout& layout, const Resources& resources) {
  // Other clients may be filling a server too, so its room is looked at again before each round.
  constexpr KeyRef kLoadRounds = 8;
  const KeyRef round_keys = first_copy() / kLoadRounds + 1;
  if (fleet_.is_borrowed()) watch_.emplace(fleet_);
  for (KeyRef key = 0; key < first_copy();) {
    require_room(fleet_, demand_from(key, layout));
    Driver loader = driver(bulk_concurrency());
    for (const KeyRef end = std::min(key + round_keys, first_copy()); key < end; ++key) {
      maybe_written_ = key + 1;
      loader.send(Verb::kSet, key);
    }
    loader.drain();
    resources.advance(1.0 / kLoadRounds);
  }
}

void KeyStore::drop_copies() {
  Driver remover = driver(bulk_concurrency());
  for (KeyRef key = first_copy(); key < stored_.size(); ++key) remover.send(Verb::kDelete, key);
  remover.drain();
}

KeyRef KeyStore::key_for(const routing::Operation& operation) const {
  const KeyRef key = keys_.index_of(operation.key);
  if (forecast_.copies.empty() || (operation.salt == 0 && operation.node == forecast_.owners[key]))
    return key;
  return first_copy() + (std::ranges::lower_bound(forecast_.copies, copy_of(operation)) -
                         forecast_.copies.begin());
}

std::vector<std::uint64_t> KeyStore::count() {
  std::vector<std::uint64_t> by_site;
  if (!fleet_.is_borrowed() && fleet_.kind() != FleetKind::kLab) {
    for (SiteId site = 0; site < fleet_.nodes().size(); ++site)
      by_site.push_back(fleet_.connect(site).call({"DBSIZE"}).integer);
    return by_site;
  }
  if (watch_) watch_->finish();
  // DBSIZE would count the keys of other clients or shards, and SCAN would walk through them all.
  Driver counter = driver(bulk_concurrency());
  for (KeyRef key = 0; key < stored_.size(); ++key) counter.send(Verb::kExists, key);
  counter.drain();
  for (const SiteTally& tally : counter.take_tallies()) by_site.push_back(tally.found);
  return by_site;
}

/// For work that is not measured: batches of about 64 KiB.
Concurrency KeyStore::bulk_concurrency() const {
  constexpr double kBulkBatchBytes = 64 << 10;
  constexpr std::size_t kTypicalNameBytes = 48;
  const double keys = kBulkBatchBytes / bytes_to_store(kTypicalNameBytes, settings_.value_size);
  return {.pipeline = static_cast<std::size_t>(keys) + 1, .connections = 1};
}

}  // namespace skewbench::live
