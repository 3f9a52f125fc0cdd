#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace skewbench {

/// Where a run of keys stands among a command's arguments, as in the server's key specifications.
/// The command's name is argument 0.
struct KeyRun {
  int start = 1;
  std::string_view keyword;  ///< If set, the run starts after this option, sought from `start` on.
  int last = 0;              ///< The last key, from the run's start; if negative, from the end.
  int step = 1;
  bool counted = false;     ///< The run starts with the number of its keys.
  bool first_half = false;  ///< Of the remaining arguments, the first half are keys.
  bool optional = false;    ///< An empty argument stands for no key.

  void append_keys(std::span<const std::string_view> arguments,
                   std::vector<std::string_view>& keys) const;
  bool operator==(const KeyRun&) const = default;
};

struct RedisCommand {
  bool writes = false;
  bool has_one_key = false;  ///< Its first argument, as in most commands: a short cut for `runs`.
  std::vector<KeyRun> runs;  ///< None for a command without keys, and for one that runs a script.

  /// Those of `arguments` that are keys, repeats included. The result may point into `storage`.
  std::span<const std::string_view> find_keys(std::span<const std::string_view> arguments,
                                              std::vector<std::string_view>& storage) const {
    if (has_one_key && arguments.size() > 1) return arguments.subspan(1, 1);
    storage.clear();
    for (const KeyRun& run : runs) run.append_keys(arguments, storage);
    return storage;
  }
};

/// A command of Valkey 9.1 or Redis 8.8, by its name in any letter case; null if there is none.
const RedisCommand* find_redis_command(std::string_view name);

}  // namespace skewbench
