#pragma once

#include <skewbench/harness/engine/step_result.h>
#include <skewbench/harness/live/key_set.h>

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

namespace skewbench::live {

/// A value that a mitigation keeps besides the key on its owner: node, key of the replay, salt.
using Copy = std::tuple<NodeId, routing::KeyId, std::uint32_t>;

inline Copy copy_of(const routing::Operation& operation) {
  return {operation.node, operation.key, operation.salt};
}

/// What the engine and the simulation say of one step, before a request is sent.
struct Forecast {
  StepResult step;             ///< Its keys are those at the end, so with the copies that are left.
  std::vector<NodeId> owners;  ///< Of the KeySet's names.
  std::vector<Copy> copies;    ///< Every one that an operation names, in ascending order.
  std::vector<std::uint64_t>
      writes;  ///< Commands that change a key on each node, warm-up included.
};

/// For the last of `layouts`, which are the steps so far.
Forecast forecast_step(const Scenario& scenario, const KeySet& keys,
                       std::span<const Layout> layouts, const Resources& resources);

}  // namespace skewbench::live
