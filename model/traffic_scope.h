#pragma once

#include <string>
#include <vector>

namespace skewbench {

/// What a proxy's configuration says of the requests in its log.
struct TrafficScope {
  bool hashes_address = false;           ///< The client's, in place of the target.
  std::vector<std::string> other_pools;  ///< Requests logged for these never reach the cluster.
};

}  // namespace skewbench
