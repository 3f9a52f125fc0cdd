#include <skewbench/core/random.h>
#include <skewbench/core/vectorized.h>
#include <skewbench/model/replay.h>

namespace skewbench {

void draw_writes(std::uint64_t seed, double share, std::uint64_t position,
                 std::span<std::uint8_t> writes) {
  vectorized([=, random = RandomStream(seed, "writes")] {
    for (std::size_t i = 0; i < writes.size(); ++i) {
      writes[i] = unit_interval(random.at(position + i)) < share;
    }
  });
}

}  // namespace skewbench
