#include <skewbench/core/byte_source.h>
#include <skewbench/harness/client/channel.h>

#include <fcntl.h>
#include <hiredis/hiredis.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>

namespace skewbench {
namespace {

int connected_socket(const Address& address, Seconds timeout) {
  const auto micros = std::chrono::duration_cast<std::chrono::microseconds>(timeout).count();
  std::unique_ptr<redisContext, void (*)(redisContext*)> context(
      redisConnectWithTimeout(address.host.c_str(), address.port,
                              {.tv_sec = micros / 1'000'000, .tv_usec = micros % 1'000'000}),
      redisFree);
  throw_if_interrupted();
  if (!context) throw std::bad_alloc();
  if (context->err != 0) {
    throw RunError("cannot connect to {}: {}; check the address and that the server runs",
                   address.text(), std::string_view(context->errstr));
  }
  const int socket = redisFreeKeepFd(context.release());
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  fcntl(socket, F_SETFL, O_NONBLOCK);
  return socket;
}

bool may_try_again() { return errno == EAGAIN || errno == EINTR; }

/// Why this thread's last call of OpenSSL failed; empty if it does not say.
std::string tls_failure() {
  const char* const reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason == nullptr ? "" : reason;
}

bool is_numeric_host(const std::string& host) {
  return host.find(':') != std::string::npos ||
         host.find_first_not_of("0123456789.") == std::string::npos;
}

/// Messages leave out the path, in case a key itself was given in its place.
template <class Load>
void load_pem(std::string_view option, const std::string& path, std::string_view wanted,
              const Load& load) {
  reading(option, [&] {
    input_size(path);
    if (load(path.c_str()) != 1) throw InputError("expected {}: {}", wanted, tls_failure());
  });
}

}  // namespace

class Tls {
 public:
  explicit Tls(TlsOptions options)
      : options_(std::move(options)), context_(SSL_CTX_new(TLS_client_method()), SSL_CTX_free) {
    SSL_CTX* const context = context_.get();
    if (context == nullptr) throw RunError("cannot start TLS: {}", tls_failure());
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_CTX_set_verify(context, options_.insecure ? SSL_VERIFY_NONE : SSL_VERIFY_PEER, nullptr);
    // OpenSSL would otherwise ask on the terminal.
    SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
    if (options_.cacert) {
      load_pem("--cacert", *options_.cacert, "certificates in PEM", [&](const char* path) {
        return SSL_CTX_load_verify_locations(context, path, nullptr);
      });
    } else {
      SSL_CTX_set_default_verify_paths(context);
    }
    if (!options_.cert) return;
    load_pem("--cert", *options_.cert, "a certificate in PEM",
             [&](const char* path) { return SSL_CTX_use_certificate_chain_file(context, path); });
    load_pem(options_.key ? "--key" : "--cert without --key", options_.key.value_or(*options_.cert),
             "the certificate's private key, in PEM and with no passphrase", [&](const char* path) {
               return SSL_CTX_use_PrivateKey_file(context, path, SSL_FILETYPE_PEM);
             });
  }

  /// A client's session on that socket, before its handshake. The caller frees it.
  SSL* open(int socket, const Address& address) const {
    std::unique_ptr<SSL, void (*)(SSL*)> session(SSL_new(context_.get()), SSL_free);
    if (!session || SSL_set_fd(session.get(), socket) != 1) throw std::bad_alloc();
    SSL_set_connect_state(session.get());
    if (std::string name = options_.sni.value_or(address.host); !is_numeric_host(name)) {
      SSL_ctrl(session.get(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, name.data());
    }
    return session.release();
  }

  /// Throws RunError unless the certificate of a finished handshake is for that server.
  void check_name(const SSL& session, const Address& address) const {
    if (options_.insecure) return;
    const std::unique_ptr<X509, void (*)(X509*)> certificate(SSL_get_peer_certificate(&session),
                                                             X509_free);
    if (!certificate) throw RunError("{} showed no certificate", address.text());
    // Redis's own recipe makes certificates that name no host. A private authority vouches for
    // them.
    const bool names_hosts = X509_get_ext_by_NID(certificate.get(), NID_subject_alt_name, -1) >= 0;
    if (options_.cacert && !options_.sni && !names_hosts) return;

    const auto is_for = [&](const std::string& host) {
      return is_numeric_host(host)
                 ? X509_check_ip_asc(certificate.get(), host.c_str(), 0) == 1
                 : X509_check_host(certificate.get(), host.data(), host.size(), 0, nullptr) == 1;
    };
    if (options_.sni ? is_for(*options_.sni)
                     : is_for(address.host) || std::ranges::any_of(options_.given_hosts, is_for)) {
      return;
    }
    throw RunError("the certificate of {} is not for {}; give the name that it is for with --sni",
                   address.text(), options_.sni.value_or(address.host));
  }

 private:
  TlsOptions options_;
  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context_;
};

std::shared_ptr<const Tls> make_tls(TlsOptions options) {
  return std::make_shared<const Tls>(std::move(options));
}

Channel::Channel(Address address, const ServerAccess& access)
    : address_(std::move(address)),
      timeout_(access.timeout),
      socket_(connected_socket(address_, timeout_), "connect"),
      session_(access.tls ? access.tls->open(socket_.get(), address_) : nullptr, SSL_free) {
  if (!session_) return;
  shake_hands();
  access.tls->check_name(*session_, address_);
}

void Channel::shake_hands() {
  ERR_clear_error();
  for (int result = 0; (result = SSL_do_handshake(session_.get())) != 1;) {
    const int cause = SSL_get_error(session_.get(), result);
    const bool goes_on = cause == SSL_ERROR_WANT_READ || cause == SSL_ERROR_WANT_WRITE;
    if (goes_on && is_ready_in_time(cause == SSL_ERROR_WANT_WRITE)) continue;
    const long distrust = SSL_get_verify_result(session_.get());
    if (distrust != X509_V_OK && SSL_get_verify_mode(session_.get()) != SSL_VERIFY_NONE) {
      throw RunError("the certificate of {} is not trusted: {}; --cacert names its authority",
                     address_.text(), X509_verify_cert_error_string(distrust));
    }
    const std::string reason = tls_failure();
    throw RunError("no TLS with {}: {}; check that the port speaks TLS, and if it wants --cert",
                   address_.text(), reason.empty() ? "it did not answer" : reason);
  }
}

std::size_t Channel::send(std::string_view bytes) {
  if (session_) {
    constexpr std::size_t kMostAtOnce = std::size_t{1} << 30;
    const auto size = static_cast<int>(std::min(bytes.size(), kMostAtOnce));
    return moved_by_tls(SSL_write(session_.get(), bytes.data(), size));
  }
  const ssize_t sent = ::send(descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (sent < 0 && !may_try_again()) throw lost(std::strerror(errno));
  return std::max<ssize_t>(sent, 0);
}

std::size_t Channel::receive(ReceiveBuffer& buffer) {
  if (session_) return moved_by_tls(SSL_read(session_.get(), buffer.data(), sizeof buffer));
  const ssize_t received = recv(descriptor(), buffer.data(), buffer.size(), 0);
  if (received < 0 && may_try_again()) return 0;
  if (received <= 0) throw lost(received == 0 ? "it was closed" : std::strerror(errno));
  return received;
}

std::size_t Channel::moved_by_tls(int result) const {
  if (result > 0) return result;
  const int cause = SSL_get_error(session_.get(), result);
  if (cause == SSL_ERROR_WANT_READ || cause == SSL_ERROR_WANT_WRITE) return 0;
  const std::string reason = tls_failure();
  throw lost(reason.empty() ? "it was closed" : reason);
}

bool Channel::is_ready_in_time(bool to_send) const {
  pollfd watched{.fd = descriptor(), .events = POLLIN};
  if (to_send) watched.events |= POLLOUT;
  const int ready = poll(&watched, 1, static_cast<int>(1000 * timeout_.count()));
  throw_if_interrupted();
  return ready != 0;
}

void Channel::wait(bool to_send) const {
  if (!is_ready_in_time(to_send)) throw silent();
}

RunError Channel::lost(std::string_view reason) const {
  // Under TLS 1.3 a server turns a client away only after the handshake.
  return RunError(
      "lost the connection to {}: {}; check that the server still runs, and if it wants {}",
      address_.text(), reason, session_ ? "another --cert" : "--tls");
}

RunError Channel::silent() const {
  return RunError("{} has not answered for {:g} s; if it is only slow, raise --timeout",
                  address_.text(), timeout_.count());
}

void allow_many_connections() {
  // The usual soft limit of 1,024 files is there for select(), which nothing here uses.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

}  // namespace skewbench
