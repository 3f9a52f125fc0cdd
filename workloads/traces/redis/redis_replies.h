#pragma once

#include <skewbench/workloads/traces/file_start.h>

namespace skewbench {

/// Throws an InputError that names the right option if the file is a Redis server's account of
/// itself. Piped, redis-cli prints such a reply with one word on each line, like a list of keys.
void refuse_redis_reply(const FileStart& start);

}  // namespace skewbench
