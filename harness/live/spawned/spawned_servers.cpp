#include <skewbench/harness/client/waiting.h>
#include <skewbench/harness/live/spawned/spawned_servers.h>

#include <random>

namespace skewbench::live {
namespace {

std::string find_server_program() {
  for (const char* name : {"valkey-server", "redis-server"}) {
    if (const auto path = find_program(name)) return *path;
  }
  throw RunError("--spawn needs valkey-server or redis-server in PATH; install one of them");
}

/// A cluster node also listens 10,000 higher. Both stay below the ports of outgoing connections.
std::uint16_t random_server_port() {
  constexpr unsigned kLowestPort = 12'000;
  constexpr unsigned kPortChoices = 10'000;
  return kLowestPort + std::random_device()() % kPortChoices;
}

/// Goes by the log and not by connecting, because whoever answers on the port may be a stranger.
bool becomes_ready(Process& server) {
  constexpr Seconds kLongestStart{20};
  const auto deadline = time_after(kLongestStart);
  while (server.output().find("eady to accept connections") == std::string::npos) {
    if (server.has_ended() || SteadyClock::now() > deadline) return false;
    nap(Seconds(0.002));
  }
  return true;
}

}  // namespace

SpawnedServers::SpawnedServers() : program_(find_server_program()) {}

Address SpawnedServers::start(bool for_cluster, const std::vector<std::string>& options) {
  constexpr int kPortAttempts = 20;
  for (int attempt = 1;; ++attempt) {
    Address address{"127.0.0.1", random_server_port()};
    std::vector<std::string> command{
        program_, "--bind", address.host, "--port", std::to_string(address.port), "--save", ""};
    if (for_cluster) {
      // A drained master would otherwise turn into a replica and copy another's keys.
      command.insert(
          command.end(),
          {"--cluster-enabled", "yes", "--cluster-allow-replica-migration", "no",
           "--cluster-config-file", fmt::format("{}-{}.conf", servers_.size(), attempt)});
    }
    command.insert(command.end(), options.begin(), options.end());
    auto server = std::make_unique<Process>(command, folder_);
    if (becomes_ready(*server)) {
      servers_.push_back(std::move(server));
      return address;
    }
    const bool port_was_taken = server->output().find("already in use") != std::string::npos;
    if (!port_was_taken || attempt == kPortAttempts) {
      throw RunError("{} did not start: {}", program_, server->last_words());
    }
  }
}

}  // namespace skewbench::live
