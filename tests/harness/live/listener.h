#pragma once

#include <skewbench/harness/client/access.h>
#include <skewbench/harness/client/descriptor.h>

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

namespace skewbench::testing {

/// A port of the test's own on loopback, so that not even a failing test calls a stranger.
class Listener {
 public:
  Listener() {
    sockaddr_in own{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* const generic = reinterpret_cast<sockaddr*>(&own);
    socklen_t size = sizeof own;
    if (bind(socket_.get(), generic, size) != 0 || listen(socket_.get(), SOMAXCONN) != 0 ||
        getsockname(socket_.get(), generic, &size) != 0) {
      throw RunError("cannot listen: {}", std::strerror(errno));
    }
    address_ = {"127.0.0.1", ntohs(own.sin_port)};
  }

  const Address& address() const { return address_; }

  bool has_caller(int wait_ms = 0) const {
    pollfd watched{.fd = socket_.get(), .events = POLLIN};
    return poll(&watched, 1, wait_ms) > 0;
  }
  Descriptor take_caller() const {
    return {accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC), "take a call"};
  }

 private:
  Descriptor socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket"};
  Address address_;
};

}  // namespace skewbench::testing
