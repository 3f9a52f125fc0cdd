#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/cli/read_access.h>

namespace skewbench {
namespace {

std::shared_ptr<const Tls> read_tls(const Arguments& arguments) {
  if (!arguments.has("tls")) {
    arguments.refuse({"cacert", "cert", "key", "sni", "insecure"}, "is for TLS; add --tls");
    return nullptr;
  }
  if (!arguments.has("cert")) arguments.refuse({"key"}, "needs its certificate; add --cert");
  if (arguments.has("insecure")) arguments.refuse({"cacert"}, "has no use with --insecure");
  TlsOptions options{.cacert = arguments.one("cacert"),
                     .cert = arguments.one("cert"),
                     .key = arguments.one("key"),
                     .sni = arguments.one("sni"),
                     .insecure = arguments.has("insecure")};
  for (const Address& given : read_addresses(arguments)) {
    options.given_hosts.push_back(given.host);
  }
  return make_tls(std::move(options));
}

}  // namespace

OptionGroup access_options() {
  return {"Access",
          {{"user", OptionInfo::kOne, "NAME", "log in as this ACL user"},
           {"password-file", OptionInfo::kOne, "FILE",
            "its first line is the password (default: SKEWBENCH_PASSWORD, VALKEYCLI_AUTH or "
            "REDISCLI_AUTH in the environment)"},
           {"timeout", OptionInfo::kOne, "SECONDS", "give up on a silent server (default 3)"},
           {"tls", OptionInfo::kFlag, "", "connect with TLS"},
           {"cacert", OptionInfo::kOne, "FILE", "the authorities to trust (default the system's)"},
           {"cert", OptionInfo::kOne, "FILE", "your certificate, for servers that ask for one"},
           {"key", OptionInfo::kOne, "FILE", "its private key (default in --cert)"},
           {"sni", OptionInfo::kOne, "NAME", "the name that the servers' certificates are for"},
           {"insecure", OptionInfo::kFlag, "", "accept any certificate, an impostor's too"}}};
}

/// Not through the option's own lists, whose messages would quote what may be a password.
std::vector<Address> read_addresses(const Arguments& arguments) {
  std::vector<Address> addresses;
  in_context("--server", [&] {
    for (const std::string& word : arguments.all("server")) {
      for (const auto text : split(word, ',')) addresses.push_back(parse_address(text));
    }
  });
  return addresses;
}

ServerAccess read_access(const Arguments& arguments) {
  ServerAccess access;
  access.timeout =
      Seconds(arguments.parse_one("timeout", fmt::format("{}", access.timeout.count()),
                                  [](const auto& text) { return parse_real(text, 0.01, 3600); }));
  if (!arguments.has("server")) {
    arguments.refuse({"user", "password-file", "tls", "cacert", "cert", "key", "sni", "insecure"},
                     "is for servers that exist; see --server");
    return access;
  }
  access.user = arguments.one("user");
  access.password = find_password(arguments.one("password-file"));
  access.tls = read_tls(arguments);
  return access;
}

}  // namespace skewbench
