#include "servers.h"
#include "support/catch.h"

namespace skewbench::testing {
namespace {

/// Makes NAME.pem, a certificate with its key. `ca` signs itself and the others.
void make_certificate(const Shell& shell, const std::string& name, const std::string& options) {
  const Outcome made = shell.run(fmt::format(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={0} "
      "-keyout {0}.key -out {0}.crt {1} && cat {0}.crt {0}.key >{0}.pem",
      name, options));
  INFO(made.err);
  REQUIRE(made.status == 0);
}

/// Moves the spawned server's only port to TLS.
void turn_on_tls(const Address& server, const Shell& shell, const std::string& name) {
  Connection admin(server, {.timeout = Seconds(30)});
  admin.call({"CONFIG", "SET", "tls-cert-file", shell.path(name + ".crt"), "tls-key-file",
              shell.path(name + ".key"), "tls-ca-cert-file", shell.path("ca.crt")});
  admin.call({"CONFIG", "SET", "port", "0"});
  admin.call({"CONFIG", "SET", "tls-port", std::to_string(server.port)});
}

}  // namespace

TEST_CASE("live speaks TLS, and checks whom it speaks to", "[.servers]") {
  const Shell shell;
  make_certificate(shell, "ca", "");
  make_certificate(shell, "stranger", "");
  make_certificate(shell, "nameless", "-CA ca.crt -CAkey ca.key");
  make_certificate(shell, "named", "-CA ca.crt -CAkey ca.key -addext subjectAltName=DNS:localhost");
  live::SpawnedServers spawner;
  const Address named = spawner.start(false);
  const Address nameless = spawner.start(false);
  turn_on_tls(named, shell, "named");
  turn_on_tls(nameless, shell, "nameless");
  const auto run = [&](const Address& server, const std::string& options,
                       const std::string& variables = "") {
    return shell.run(
        fmt::format("{} skewbench live --keys 30 --requests 300 --writes 0.5 --server {} {}",
                    variables, server.text(), options));
  };
  const std::string mine = "--timeout 30 --tls --cert nameless.pem ";
  const std::string trusting = mine + "--cacert ca.crt ";

  // Values of many records, in batches that fill the socket.
  check_all_match(run(nameless, trusting + "--value-size 300K").rows());
  check_all_match(run({"localhost", named.port}, mine, "SSL_CERT_FILE=ca.crt").rows());
  check_all_match(run(named, trusting + "--sni localhost --key nameless.key").rows());
  check_all_match(run(named, mine + "--insecure").rows());

  CHECK_THAT(run(named, trusting).err, ContainsSubstring("is not for 127.0.0.1"));
  CHECK_THAT(run(nameless, mine, "SSL_CERT_FILE=ca.crt").err, ContainsSubstring("is not for"));
  CHECK_THAT(run(named, mine + "--cacert stranger.crt").err, ContainsSubstring("is not trusted"));
  CHECK_THAT(run(nameless, "--tls --cacert ca.crt").err, ContainsSubstring("--cert"));
  CHECK_THAT(run(named, "").err, ContainsSubstring("--tls"));
  CHECK_THAT(run(named, "--cacert ca.crt").err, ContainsSubstring("add --tls"));
  CHECK_THAT(run(named, mine + "--key ca.key").err, ContainsSubstring("--key: expected"));
  CHECK_THAT(run(spawner.start(false), "--tls --timeout 0.2").err,
             ContainsSubstring("no TLS with"));
}

}  // namespace skewbench::testing
