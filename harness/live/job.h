#pragma once

#include <skewbench/harness/live/fleet.h>
#include <skewbench/harness/study/study.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace skewbench::live {

inline constexpr std::size_t kMaxServers = 256;

struct LiveSettings {
  Concurrency concurrency;
  std::size_t value_size = 64;
  std::optional<double> rate;  ///< Requests a second, for an open loop.
  Seconds hold{0};             ///< After each step.
  /// In seconds, of the keys on borrowed servers; 0 for an hour more than `rate` and `hold` take.
  std::uint64_t expiry = 0;
  bool is_timed = true;
  /// Told at once of each server that is started, and of each pause.
  std::function<void(const std::string& news)> say;
  /// Told at once of keys that could not be removed, even while a failure unwinds.
  std::function<void(const std::string& warning)> warn;
};

/// What is behind the addresses that a user gave.
struct Survey {
  bool is_cluster = false;
  /// Named by address: the masters of a cluster with their slots, or else the servers as given.
  std::vector<Node> nodes;
  std::vector<std::string> notes;
};

/// Only asks questions. Throws for what cannot be driven: a replica, a sentinel, one server under
/// two addresses, a cluster that is down, or a mixture of clusters and other servers.
Survey survey_servers(const std::vector<Address>& addresses, const ServerAccess& access);

/// The servers that a study is to run on: those of `survey`, or else `spawned` new ones.
struct LiveTarget {
  std::size_t spawned = 0;
  std::optional<Survey> survey;
  ServerAccess access;
};

struct LiveJob {
  Scenario scenario;
  Fleet fleet;  ///< Without servers, if they are yet to be spawned.
  std::vector<std::string> notes;
};

/// A study that names no nodes gets one for each server. Throws UsageError for what real servers
/// cannot do. It contacts none.
LiveJob make_live_job(Study study, const LiveTarget& target, const Catalogs& catalogs,
                      std::uint64_t memory);

}  // namespace skewbench::live
