#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/records/http.h>

#include <algorithm>

namespace skewbench {
namespace {

/// Where the host starts in a full URL, or 0.
std::size_t after_url_scheme(std::string_view url) {
  std::size_t size = 0;
  while (size < url.size() && is_letter(url[size])) ++size;
  return size > 0 && url.substr(size).starts_with("://") ? size + 3 : 0;
}

}  // namespace

std::optional<RequestLine> split_request_line(std::string_view text) {
  const std::size_t space = std::ranges::find(text, ' ') - text.begin();
  if (space == text.size() || text.starts_with("- ")) return std::nullopt;
  const std::string_view rest = text.substr(space + 1);
  const auto version = rest.rfind(" HTTP/");
  if (version == std::string_view::npos && !rest.starts_with('/') && after_url_scheme(rest) == 0) {
    return std::nullopt;
  }
  return RequestLine{text.substr(0, space), trimmed(rest.substr(0, version))};
}

std::string_view url_target(std::string_view url, std::string& storage) {
  const std::size_t host = after_url_scheme(url);
  if (host == 0) return url;
  const std::string_view before_path = url.substr(0, url.find('/', host));
  const std::string_view target = url.substr(std::min(before_path.find('?'), before_path.size()));
  if (target.starts_with('/')) return target;
  return storage.assign("/").append(target);
}

std::string_view client_address(std::string_view text, bool has_port) {
  text = trimmed(text.substr(0, text.find(',')));
  // Only an IPv6 address without brackets leaves in doubt whether a port follows.
  if (text.starts_with('[')) return text.substr(1, text.find(']') - 1);
  const auto colon = text.rfind(':');
  const bool ends_in_port = has_port || (colon == text.find(':') && text.find('.') < colon);
  return ends_in_port ? text.substr(0, colon) : text;
}

}  // namespace skewbench
