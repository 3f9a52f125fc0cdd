#pragma once

#include <skewbench/harness/client/connection.h>

#include <cstdint>

namespace skewbench::observe {

/// A server whose counters are to be subtracted from later ones. A difference across a reset is
/// wrong even where it is positive, so this looks for the marks that a reset leaves in INFO.
class WatchedServer {
 public:
  WatchedServer(const Address& address, const ServerAccess& access);

  Connection& connection() { return connection_; }
  const Address& address() const { return connection_.address(); }
  bool is_master() const { return latest_.text("role") != "slave"; }

  /// Throws RunError if the server has changed its role, restarted, or had its counters reset or
  /// its keys flushed since the last look.
  void look();

  /// The commands on keys that it ran between the first look and the last.
  std::uint64_t commands(bool with_writes) const;

 private:
  Connection connection_;
  ServerInfo first_;
  ServerInfo latest_;
};

}  // namespace skewbench::observe
