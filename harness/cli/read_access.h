#pragma once

// The options by which `live` and `observe` get into servers that exist.

#include <skewbench/harness/cli/arguments.h>
#include <skewbench/harness/client/access.h>

#include <vector>

namespace skewbench {

OptionGroup access_options();

/// The values of --server.
std::vector<Address> read_addresses(const Arguments& arguments);

/// Without --server, only the timeout applies.
ServerAccess read_access(const Arguments& arguments);

}  // namespace skewbench
