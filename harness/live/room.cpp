#include <skewbench/core/numbers.h>
#include <skewbench/harness/live/room.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <limits>
#include <utility>

namespace skewbench::live {
namespace {

constexpr double kNoMemoryLimit = std::numeric_limits<double>::infinity();
/// The rest is left for what other clients write meanwhile.
constexpr double kUsableShareOfRoom = 0.8;

double memory_available_here() {
  std::ifstream figures("/proc/meminfo");
  for (std::string word; figures >> word;) {
    if (double kibibytes = 0; word == "MemAvailable:" && figures >> kibibytes) {
      return 1024 * kibibytes;
    }
  }
  return static_cast<double>(sysconf(_SC_AVPHYS_PAGES)) * static_cast<double>(getpagesize());
}

struct FreeMemory {
  double in_server = kNoMemoryLimit;
  double on_machine = kNoMemoryLimit;
};

FreeMemory free_memory_of(const ServerInfo& about, const Address& address) {
  const auto below = [&](std::string_view limit, std::string_view used, double exempt) {
    if (about.number(limit) == 0) return kNoMemoryLimit;
    return std::max(0.0, exempt + static_cast<double>(about.number(limit)) -
                             static_cast<double>(about.number(used)));
  };
  const auto exempt = static_cast<double>(about.number("mem_not_counted_for_evict"));
  FreeMemory free{below("maxmemory", "used_memory", exempt),
                  below("total_system_memory", "used_memory_rss", 0)};
  if (free.in_server == kNoMemoryLimit && free.on_machine == kNoMemoryLimit) {
    throw RunError("{} does not say how much memory it has, so no key can be written safely",
                   address.text());
  }
  if (address.is_loopback()) {
    free.on_machine = std::min(free.on_machine, memory_available_here());
  }
  return free;
}

/// The tables of keys and of expiries double when they fill, at 8 bytes a bucket.
double table_growth(std::uint64_t held, std::uint64_t added) {
  const std::uint64_t buckets = std::bit_ceil(held + added);
  return buckets > std::bit_ceil(held) ? 16 * static_cast<double>(buckets) : 0;
}

/// The replication backlog counts against maxmemory, and since Redis 7 takes memory only as it
/// fills. Its blocks have headers and an index.
double backlog_growth(const ServerInfo& about, double command_bytes) {
  constexpr double kBlockOverhead = 1.05;
  if (about.number("repl_backlog_active") == 0) return 0;
  const double unfilled = static_cast<double>(about.number("repl_backlog_size")) -
                          static_cast<double>(about.number("mem_replication_backlog"));
  return kBlockOverhead * std::clamp(unfilled, 0.0, command_bytes);
}

/// What waits for a slow replica or disk does not count against maxmemory, but takes memory. By
/// default a server drops a replica that is 256 MiB behind.
double buffer_growth(const ServerInfo& about, double command_bytes) {
  constexpr double kLargestBuffer = 256 << 20;
  const std::uint64_t buffers = about.number("connected_slaves") + about.number("aof_enabled");
  return static_cast<double>(buffers) * std::min(command_bytes, kLargestBuffer);
}

void require_fit(double bytes, double free, std::string_view where, double for_writes = 0) {
  if (bytes <= kUsableShareOfRoom * free) return;
  const std::string advice =
      bytes - for_writes <= kUsableShareOfRoom * free
          ? fmt::format("{} of that is for replication or the AOF, so make fewer writes",
                        readable_bytes(for_writes))
          : "use fewer keys or a smaller --value-size";
  throw RunError("the run needs up to {} of memory {}, where there is room for {}; {}",
                 readable_bytes(bytes), where, readable_bytes(kUsableShareOfRoom * free), advice);
}

std::uint64_t evicted_keys(Connection& server) {
  return server.info("stats").number("evicted_keys");
}

}  // namespace

double bytes_to_store(std::size_t name_size, std::size_t value_size) {
  constexpr double kAllocatorRounding = 1.25;
  constexpr double kEntriesAndHeaders = 144;
  return kAllocatorRounding * static_cast<double>(name_size + value_size) + kEntriesAndHeaders;
}

double bytes_to_serve(Concurrency concurrency, std::size_t name_size, std::size_t value_size) {
  constexpr double kIdleConnectionBytes = 48 << 10;
  // A query buffer grows by doubling, and replies wait in a second buffer.
  const double batch = 3 * bytes_to_store(name_size, value_size) * concurrency.pipeline;
  return static_cast<double>(concurrency.connections) * (kIdleConnectionBytes + batch);
}

void require_room(const Fleet& fleet, std::span<const ServerDemand> by_server) {
  std::map<std::string, double> bytes_by_host;
  for (std::size_t index = 0; index < by_server.size(); ++index) {
    if (by_server[index].command_bytes == 0) continue;
    Connection server = fleet.connect(index);
    const Address& address = server.address();
    const ServerDemand& demand = by_server[index];
    const ServerInfo about = server.info("default");
    const FreeMemory free = free_memory_of(about, address);
    const double backlog = backlog_growth(about, demand.command_bytes);
    const double buffers = buffer_growth(about, demand.command_bytes);
    const double bytes =
        demand.bytes + table_growth(server.call({"DBSIZE"}).integer, demand.keys) + backlog;
    require_fit(bytes, free.in_server, "below the maxmemory of " + address.text(), backlog);
    double& on_host = bytes_by_host[address.is_loopback() ? "" : address.host];
    require_fit(on_host += bytes + buffers, free.on_machine, "on the machine of " + address.text(),
                backlog + buffers);
  }
}

void require_total_room(const Fleet& fleet, double bytes) {
  if (fleet.servers().empty())
    return require_fit(bytes, memory_available_here(), "on this machine");
  double in_all = 0;
  for (std::size_t index = 0; index < fleet.servers().size(); ++index) {
    Connection server = fleet.connect(index);
    const FreeMemory free = free_memory_of(server.info("memory"), server.address());
    in_all += std::min(free.in_server, free.on_machine);
  }
  const std::string where = fleet.servers().size() == 1 ? fleet.servers()[0].text() : "the servers";
  require_fit(bytes, in_all, fmt::format("on {} (within maxmemory, if that is set)", where));
}

EvictionWatch::EvictionWatch(const Fleet& fleet) {
  for (std::size_t server = 0; server < fleet.servers().size(); ++server) {
    evicted_.push_back(evicted_keys(servers_.emplace_back(fleet.connect(server))));
  }
  const HeldSignals inherited_by_thread;
  watcher_ = std::jthread([this](const std::stop_token& stop) {
    constexpr Seconds kBetweenLooks{0.01};
    try {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(kBetweenLooks)) look();
    } catch (...) {
      failure_ = std::current_exception();
      has_failed_ = true;
    }
  });
}

void EvictionWatch::finish() {
  watcher_ = {};
  check();
  look();
}

void EvictionWatch::look() {
  for (std::size_t server = 0; server < servers_.size(); ++server) {
    // The count falls when someone resets the statistics.
    const std::uint64_t before = std::exchange(evicted_[server], evicted_keys(servers_[server]));
    if (evicted_[server] <= before) continue;
    throw RunError(
        "{} has reached its maxmemory and evicted at least {} keys, so the run was stopped; use "
        "a server with more room",
        servers_[server].address().text(), with_commas(evicted_[server] - before));
  }
}

}  // namespace skewbench::live
