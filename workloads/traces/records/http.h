#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace skewbench {

struct RequestLine {
  std::string_view method;
  std::string_view target;
};

/// The parts of `GET /a?b HTTP/1.1`; nothing for what a client sent that is not HTTP.
std::optional<RequestLine> split_request_line(std::string_view text);

/// The path and query of a full URL, in `storage` if the URL leaves out the first slash. Any other
/// text is returned as it is.
std::string_view url_target(std::string_view url, std::string& storage);

/// The client in an address as logs write it: the first of a forwarded list, without the port
/// if `has_port`.
std::string_view client_address(std::string_view text, bool has_port);

}  // namespace skewbench
