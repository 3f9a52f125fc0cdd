#pragma once

#include <skewbench/harness/client/access.h>
#include <skewbench/harness/client/descriptor.h>

#include <array>
#include <string_view>

struct ssl_st;  // NOLINT(readability-identifier-naming)

namespace skewbench {

/// Larger than a TLS record, so that no received byte stays where poll() cannot see it.
using ReceiveBuffer = std::array<char, std::size_t{64} << 10>;

/// The bytes to and from a server, over TCP or TLS. Every failure is a RunError that names it.
class Channel {
 public:
  /// Returns when it is connected.
  Channel(Address address, const ServerAccess& access);

  // These never block. Each returns the number of bytes, which may be 0.
  std::size_t send(std::string_view bytes);
  std::size_t receive(ReceiveBuffer& buffer);

  /// Returns when there may be something to receive, or room to send. Throws after the timeout.
  void wait(bool to_send) const;

  const Address& address() const { return address_; }
  int descriptor() const { return socket_.get(); }

  RunError lost(std::string_view reason) const;
  RunError silent() const;

 private:
  void shake_hands();
  bool is_ready_in_time(bool to_send) const;
  std::size_t moved_by_tls(int result) const;

  Address address_;
  Seconds timeout_;
  Descriptor socket_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> session_;  // Null for plain TCP.
};

/// Raises the limit on open files as far as it goes.
void allow_many_connections();

}  // namespace skewbench
