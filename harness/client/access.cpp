#include <skewbench/core/byte_source.h>
#include <skewbench/core/error.h>
#include <skewbench/core/file_kind.h>
#include <skewbench/core/numbers.h>
#include <skewbench/harness/client/access.h>

#include <arpa/inet.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

namespace skewbench {

namespace {

bool is_host(std::string_view text) {
  const std::string unzoned(text.substr(0, text.find('%')));
  if (in6_addr parsed{}; inet_pton(AF_INET6, unzoned.c_str(), &parsed) == 1) return true;
  return !text.empty() && text[0] != '-' && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_';
  });
}

/// Messages leave out the path, in case the password itself was given in its place.
std::string password_in_file(const std::string& path) {
  constexpr std::size_t kLongestPassword = 4096;
  std::string text(kLongestPassword + 1, '\0');
  reading("--password-file", [&] {
    FileSource file(path);
    std::size_t size = 0;
    while (size < text.size() && text.find('\n') == std::string::npos) {
      const std::size_t more = file.read(std::span(text).subspan(size));
      if (more == 0) break;
      size += more;
    }
    text = std::string(without_byte_order_mark({text.data(), size}));
  });
  text.resize(std::min(text.size(), text.find_first_of("\r\n")));
  if (text.empty() || text.size() > kLongestPassword) {
    throw RunError("--password-file: its first line must be the password, of 1 to {} bytes",
                   kLongestPassword);
  }
  return text;
}

}  // namespace

std::string Address::text() const {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return is_ipv6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

bool Address::is_loopback() const {
  return host == "localhost" || host == "::1" || host.starts_with("127.");
}

Address parse_address(std::string_view text, std::string_view asked_host) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty()) host = asked_host;
  const std::uint64_t port =
      colon == std::string_view::npos ? 0 : try_word(text.substr(colon + 1)).value_or(0);
  if (!is_host(host) || port == 0 || port > UINT16_MAX) {
    throw UsageError(
        "an address is only HOST:PORT, with a port from 1 to 65535; a password goes in "
        "SKEWBENCH_PASSWORD or --password-file");
  }
  return {std::string(host), static_cast<std::uint16_t>(port)};
}

std::optional<std::string> find_password(const std::optional<std::string>& file) {
  if (file) return password_in_file(*file);
  for (const char* variable : kPasswordVariables) {
    const char* const value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return value;
  }
  return std::nullopt;
}

}  // namespace skewbench
