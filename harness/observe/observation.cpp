#include <skewbench/core/numbers.h>
#include <skewbench/harness/observe/capture.h>
#include <skewbench/harness/observe/observation.h>
#include <skewbench/harness/observe/shards.h>
#include <skewbench/harness/observe/watched_server.h>
#include <skewbench/strategies/systems/slots.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <future>
#include <stop_token>
#include <thread>
#include <utility>

namespace skewbench::observe {
namespace {

struct WatchedMaster {
  WatchedServer server;
  std::vector<std::uint16_t> slots;
  SlotTable figures;
};

class Observer {
 public:
  Observer(const Shards& shards, const ServerAccess& access) : access_(access) {
    // Replicas only add a note, so nothing of theirs ends the observation.
    for (const auto& [id, shard] : shards) {
      for (const Address& replica : shard.replicas) {
        try_replica([&] { replicas_.emplace_back(replica, access); });
      }
    }
    for (const auto& [id, shard] : shards) {
      masters_.push_back({{shard.master, access}, shard.slots});
      if (masters_.back().server.is_master()) continue;
      throw RunError("{} has just had a failover; observe again", shard.master.text());
    }
  }

  Observation run(Seconds length, bool with_capture, const Resources& resources) {
    for (WatchedMaster& master : masters_) {
      // This finds a gap in the ACL before the wait.
      Connection& connection = master.server.connection();
      master.figures = read_slot_statistics(connection, master.slots);
      if (master.figures.empty()) count_keys_by_slot(connection, std::span(master.slots).first(1));
    }
    look();
    if (with_capture) {
      capture(length, resources);
    } else {
      wait(length, resources, [](SteadyClock::time_point /*end*/) {});
    }
    for (WatchedMaster& master : masters_) {
      Connection& connection = master.server.connection();
      master.figures = since(master.figures, read_slot_statistics(connection, master.slots),
                             connection.address());
    }
    look();
    for (WatchedMaster& master : masters_) {
      if (master.figures.contains("keys")) continue;
      master.figures["keys"] = count_keys_by_slot(master.server.connection(), master.slots);
    }
    gather_columns();
    note_commands();
    return std::move(seen_);
  }

 private:
  template <class Work>
  bool try_replica(const Work& work) {
    try {
      work();
      return true;
    } catch (const RunError& error) {
      if (!std::exchange(lacks_replica_, true)) {
        seen_.notes.push_back("a replica's reads are unknown: " + error.message());
      }
      return false;
    }
  }

  void look() {
    for (WatchedMaster& master : masters_) master.server.look();
  }

  /// Looks at the masters each second, to fail soon and to keep idle connections open.
  void wait(Seconds length, const Resources& resources,
            const std::function<void(SteadyClock::time_point end)>& meanwhile) {
    const auto start = SteadyClock::now();
    const double rounds = std::ceil(length.count());
    for (std::uint64_t round = 1; static_cast<double>(round) <= rounds; ++round) {
      const auto end = time_after(length * static_cast<double>(round) / rounds, start);
      meanwhile(end);
      std::this_thread::sleep_until(end);
      // A slow answer must not make the observation longer.
      if (SteadyClock::now() < time_after(length, start)) look();
      resources.advance(1 / rounds);
    }
  }

  void capture(Seconds length, const Resources& resources) {
    std::vector<Address> addresses;
    addresses.reserve(masters_.size());
    for (const WatchedMaster& master : masters_) addresses.push_back(master.server.address());
    seen_.trace = std::make_unique<TraceSpool>();
    // On a thread of its own, so that it reads on while a master is slow to answer INFO.
    std::stop_source failed;
    auto notes =
        std::async(std::launch::async, [&] {
          return capture_keys(addresses, access_, length, failed.get_token(), *seen_.trace);
        }).share();
    try {
      wait(length, resources, [&](SteadyClock::time_point end) {
        if (notes.wait_until(end) == std::future_status::ready) notes.get();  // May throw.
      });
    } catch (...) {
      failed.request_stop();
      throw;
    }
    for (const std::string& note : notes.get()) seen_.notes.push_back(note);
  }

  void gather_columns() {
    for (const auto& [name, figures] : masters_[0].figures) seen_.by_slot[name].resize(kSlotCount);
    for (const WatchedMaster& master : masters_) {
      std::erase_if(seen_.by_slot,
                    [&](const auto& column) { return !master.figures.contains(column.first); });
      for (auto& [name, figures] : seen_.by_slot) {
        for (std::size_t row = 0; const std::uint64_t figure : master.figures.at(name)) {
          figures[master.slots[row++]] = figure;
        }
      }
    }
    if (seen_.trace) seen_.by_slot["requests"] = seen_.trace->requests_by_slot();
  }

  void note_commands() {
    const auto commands_of = [](const WatchedMaster& master) {
      return master.server.commands(/*with_writes=*/true);
    };
    std::uint64_t on_masters = 0;
    for (const WatchedMaster& master : masters_) on_masters += commands_of(master);
    const WatchedMaster& busiest = *std::ranges::max_element(masters_, {}, commands_of);
    const auto lacks_traffic = [](const WatchedMaster& master) {
      return !master.figures.contains("bytes");
    };
    const auto lacking = std::ranges::find_if(masters_, lacks_traffic);
    if (on_masters == 0) {
      seen_.notes.emplace_back("the masters ran no command on a key during the observation");
    } else if (!seen_.trace && lacking != masters_.end()) {
      const double share =
          static_cast<double>(commands_of(busiest)) / static_cast<double>(on_masters);
      seen_.unplaced_traffic = fmt::format(
          "By INFO, {} ran {:.0f}% of {} commands, {:.2f} times the mean of the masters. {} "
          "traffic by slot, so the report and any plan are about stored keys only. To "
          "plan for traffic, add --monitor, or turn on cluster-slot-stats-enabled (Valkey 8, Redis "
          "8.2).",
          busiest.server.address().text(), 100 * share, with_commas(on_masters),
          share * static_cast<double>(masters_.size()),
          std::ranges::all_of(masters_, lacks_traffic)
              ? "No master counts"
              : lacking->server.address().text() + " does not count");
    }
    std::uint64_t on_replicas = 0;
    for (WatchedServer& replica : replicas_) {
      if (try_replica([&] { replica.look(); }))
        on_replicas += replica.commands(/*with_writes=*/false);
    }
    if (on_replicas == 0) return;
    seen_.notes.push_back(fmt::format(
        "replicas served {} reads beside the masters' {} commands, and those are in no figure",
        with_commas(on_replicas), with_commas(on_masters)));
  }

  const ServerAccess& access_;
  std::vector<WatchedMaster> masters_;
  std::vector<WatchedServer> replicas_;
  bool lacks_replica_ = false;
  Observation seen_;
};

}  // namespace

std::vector<FolderTable> Observation::files() const {
  std::vector<FolderTable> files{
      {"nodes", [this](Output& out) { out.write(node_list); }, ".txt"},
      {"stats", [this](Output& out) { write_slot_table(by_slot, out); }}};
  if (trace) files.push_back({"trace", [this](Output& out) { trace->copy_to(out); }, ".csv.zst"});
  return files;
}

std::string Observation::first_measure(bool loaded) const {
  for (const char* measure : {"requests", "bytes", "keys"}) {  // Their columns have these names.
    if (by_slot.contains(measure) && (!loaded || std::ranges::max(by_slot.at(measure)) > 0))
      return measure;
  }
  return "";
}

Observation observe_cluster(const Address& entry, const ServerAccess& access, Seconds length,
                            bool with_capture, const Resources& resources) {
  allow_many_connections();
  Connection first(entry, access);
  const Shards shards = read_shards(first);
  read_node_list(first, access);  // Finds a gap in the ACL before the wait.
  Observation seen = Observer(shards, access).run(length, with_capture, resources);
  Connection last(entry, access);  // The first may have been closed as idle.
  seen.node_list = read_node_list(last, access);
  require_same_owners(shards, read_shards(last));
  return seen;
}

}  // namespace skewbench::observe
