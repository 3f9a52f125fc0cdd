#pragma once

// Where a Valkey or Redis server is, and how to get in.

#include <skewbench/harness/client/waiting.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench {

struct Address {
  std::string host;
  std::uint16_t port = 0;

  /// `host:port`, with an IPv6 host in brackets.
  std::string text() const;
  bool is_loopback() const;

  bool operator==(const Address&) const = default;
};

/// Reads `host:port` or `[host]:port`. An empty host, which a cluster writes for "the host that
/// you asked", becomes `asked_host`. Throws UsageError, without the text: it may hold a password.
Address parse_address(std::string_view text, std::string_view asked_host = "");

/// The first of these that is set gives the password.
inline constexpr std::array kPasswordVariables{"SKEWBENCH_PASSWORD", "VALKEYCLI_AUTH",
                                               "REDISCLI_AUTH"};

/// The first line of `file`, or else what the environment says.
std::optional<std::string> find_password(const std::optional<std::string>& file);

/// As the options of redis-cli with these names. Files are in PEM.
struct TlsOptions {
  std::optional<std::string> cacert;  ///< The authorities to trust, in place of the system's.
  std::optional<std::string> cert;
  std::optional<std::string> key;  ///< By default in `cert`.
  std::optional<std::string> sni;
  bool insecure = false;
  /// The hosts that the user named. A cluster lists its other nodes by number, and their
  /// certificates may be for one of these instead.
  std::vector<std::string> given_hosts;
};

/// What the TLS connections of a run have in common. Any thread may use it.
class Tls;

/// Throws RunError for a file that cannot be used.
std::shared_ptr<const Tls> make_tls(TlsOptions options);

struct ServerAccess {
  std::optional<std::string> user;
  std::optional<std::string> password;
  Seconds timeout{3};
  std::shared_ptr<const Tls> tls;  ///< Null for plain TCP.
};

}  // namespace skewbench
