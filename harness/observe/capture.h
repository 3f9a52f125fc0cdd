#pragma once

#include <skewbench/harness/client/connection.h>
#include <skewbench/harness/observe/trace_spool.h>

#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace skewbench::observe {

/// Runs MONITOR on the masters, and puts the keys that it shows in `spool`, merged by time. Nothing
/// else of a command is kept, and no message quotes one. Ends early if it falls behind, since a
/// server keeps in its own memory whatever has not been read. Returns notes.
std::vector<std::string> capture_keys(std::span<const Address> masters, const ServerAccess& access,
                                      Seconds length, const std::stop_token& stop,
                                      TraceSpool& spool);

}  // namespace skewbench::observe
