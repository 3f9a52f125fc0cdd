#pragma once

#include <skewbench/model/load.h>
#include <skewbench/workloads/workload.h>

namespace skewbench {

/// What one key of a block asks of its holders. Its bytes are taken to be even over its requests.
inline Load load_of_key(const KeyBlock& block, std::size_t key) {
  Load load{.requests = block.requests[key], .keys = block.in_key_sample};
  if (!block.writes.empty()) load.writes = block.writes[key];
  if (block.bytes.empty()) return load;
  load.bytes = block.bytes[key];
  if (!block.stored.empty() && block.in_key_sample) load.stored_bytes = block.stored[key];
  if (load.writes > 0) {
    load.written_bytes = static_cast<std::uint64_t>(static_cast<__uint128_t>(load.bytes) *
                                                    load.writes / load.requests);
  }
  return load;
}

/// Calls `work(load_of)`, where `load_of(key)` is load_of_key(). For a block that has only requests
/// it is a function that the compiler can see gives nothing else.
template <class Work>
void with_key_loads(const KeyBlock& block, const Work& work) {
  if (block.bytes.empty() && block.writes.empty()) {
    work([requests = block.requests.data(), keys = std::uint64_t{block.in_key_sample}](
             std::size_t key) { return Load{.requests = requests[key], .keys = keys}; });
  } else {
    work([&block](std::size_t key) { return load_of_key(block, key); });
  }
}

}  // namespace skewbench
