#pragma once

#include <skewbench/harness/client/access.h>
#include <skewbench/harness/live/spawned/process.h>

#include <memory>
#include <string>
#include <vector>

namespace skewbench::live {

/// Throwaway servers that listen on loopback only, save nothing, and end with this object.
class SpawnedServers {
 public:
  /// Finds valkey-server, or else redis-server, in PATH. Starts nothing yet.
  SpawnedServers();

  /// Returns when the new server accepts connections. `options` are more words for it.
  Address start(bool for_cluster, const std::vector<std::string>& options = {});

  const std::string& program() const { return program_; }
  const ScratchFolder& folder() const { return folder_; }

 private:
  std::string program_;
  ScratchFolder folder_;
  std::vector<std::unique_ptr<Process>> servers_;  // After the folder, so that they end first.
};

}  // namespace skewbench::live
