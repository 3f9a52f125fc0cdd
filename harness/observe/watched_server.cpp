#include <skewbench/harness/observe/watched_server.h>
#include <skewbench/workloads/traces/redis/redis_commands.h>

#include <algorithm>

namespace skewbench::observe {
namespace {

bool has_fallen(const ServerInfo& before, const ServerInfo& now) {
  const auto calls_fell = [&](const auto& command) {
    return now.calls({command.first}) < command.second;
  };
  const auto total_fell = [&](std::string_view name) {
    return now.number(name) < before.number(name);
  };
  return std::ranges::any_of(before.all_calls(), calls_fell) ||
         total_fell("total_commands_processed") || total_fell("total_connections_received");
}

/// Empty if nothing did.
std::string_view what_happened(const ServerInfo& before, const ServerInfo& now) {
  if (now.text("run_id") != before.text("run_id")) return "restarted";
  // A replica that is promoted keeps its last master's id, which tells of a failover and back.
  const std::string inherited = now.text("master_replid2");
  const bool was_promoted = inherited != before.text("master_replid2") &&
                            inherited.find_first_not_of('0') != std::string::npos;
  if (now.text("role") != before.text("role") || was_promoted) return "had a failover";
  if (has_fallen(before, now)) return "had its statistics reset";
  if (now.calls({"flushall", "flushdb"}) > before.calls({"flushall", "flushdb"})) {
    return "had its keys flushed";
  }
  return "";
}

}  // namespace

WatchedServer::WatchedServer(const Address& address, const ServerAccess& access)
    : connection_(address, access), first_(connection_.info("all")), latest_(first_) {}

void WatchedServer::look() {
  ServerInfo now = connection_.info("all");
  if (const std::string_view event = what_happened(latest_, now); !event.empty()) {
    throw RunError("{} {} during the observation; observe again", address().text(), event);
  }
  latest_ = std::move(now);
}

std::uint64_t WatchedServer::commands(bool with_writes) const {
  std::uint64_t sum = 0;
  for (const auto& [name, calls] : latest_.all_calls()) {
    const RedisCommand* const command = find_redis_command(name);
    if (command == nullptr || command->runs.empty() || (command->writes && !with_writes)) continue;
    sum += calls - first_.calls({name});
  }
  return sum;
}

}  // namespace skewbench::observe
