#pragma once

#include <skewbench/workloads/traces/name_map.h>
#include <skewbench/workloads/traces/records/line_block.h>
#include <skewbench/workloads/traces/redis/redis_commands.h>

#include <cstdint>

namespace skewbench {

/// What a MonitorLine finds in each line of a block. The usual line has a time of today's length,
/// and a command whose one key comes first and has no escape. All others are odd.
struct MonitorColumns {
  void cut(LineBlock& block);

  Cells clients;
  Cells names;
  Cells keys;
  ForEachLine<std::int64_t> times{};
  ForEachLine<std::uint64_t> databases{};
  ForEachLine<const RedisCommand*> commands{};
  RecentNames<const RedisCommand*> recent;
};

}  // namespace skewbench
