#pragma once

#include <string_view>

namespace skewbench {

/// The text of the fields that matter in one line of a log or table, without the log's escaping.
/// A field that the line lacks has no data(), which tells it from an empty one. A word may be
/// loaded from the start of a request, an operation or a number.
struct Record {
  std::string_view key;
  std::string_view request;  ///< An HTTP request line, in place of `key` and `op`.
  std::string_view query;    ///< Where a log keeps it apart from the path in `key`.
  std::string_view address;
  std::string_view op;
  std::string_view count;
  std::string_view size;   ///< Of each request.
  std::string_view bytes;  ///< Of all `count` requests, in place of `size`.
  std::string_view time;
  std::string_view client;  ///< Where that is not `address`.
  std::string_view pool;    ///< That served it, perhaps with `/` and the server.
};

using RecordField = std::string_view Record::*;

}  // namespace skewbench
