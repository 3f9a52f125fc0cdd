// Key positions are those that Valkey 9.1.0 and Redis 8.8.0 report to COMMAND.
#include <skewbench/core/numbers.h>
#include <skewbench/workloads/traces/name_map.h>
#include <skewbench/workloads/traces/redis/redis_commands.h>

namespace skewbench {
namespace {

NameMap<RedisCommand> make_redis_commands() {
  NameMap<RedisCommand> commands;
  const std::vector<KeyRun> only_first(1);
  const auto reads = [&](std::string_view names, const std::vector<KeyRun>& runs) {
    commands.add(names, {.writes = false, .has_one_key = runs == only_first, .runs = runs});
  };
  const auto writes = [&](std::string_view names, const std::vector<KeyRun>& runs) {
    commands.add(names, {.writes = true, .has_one_key = runs == only_first, .runs = runs});
  };
  const KeyRun first;
  const KeyRun second{.start = 2};
  const KeyRun all{.last = -1};
  const KeyRun all_from_second{.start = 2, .last = -1};
  const KeyRun counted{.counted = true};
  const KeyRun counted_from_second{.start = 2, .counted = true};

  // The subcommands of MEMORY, OBJECT, XINFO and XGROUP that have no key have no argument either.
  reads(
      "bitcount bitfield_ro bitpos dump expiretime geodist geohash geopos georadiusbymember_ro "
      "georadius_ro geosearch get getbit getrange hexists hexpiretime hget hgetall hkeys hlen "
      "hmget hpexpiretime hpttl hrandfield hscan hstrlen httl hvals lindex llen lpos lrange "
      "pexpiretime pttl scard sismember smembers smismember srandmember sscan strlen substr ttl "
      "type xlen xpending xrange xrevrange zcard zcount zlexcount zmscore zrandmember zrange "
      "zrangebylex zrangebyscore zrank zrevrange zrevrangebylex zrevrangebyscore zrevrank zscan "
      "zscore",
      {first});
  reads(
      "arcount arget argetrange argrep arinfo arlastitems arlen armget arnext arop arscan digest "
      "vcard vdim vemb vgetattr vinfo vismember vlinks vrandmember vrange vsim",
      {first});
  reads("exists mget pfcount sdiff sinter sunion touch watch", {all});
  reads("sintercard zdiff zinter zintercard zunion", {counted});
  reads("memory object xinfo", {second});
  reads("lcs", {{.last = 1}});
  reads("sort_ro", {first});
  reads("xread", {{.start = 1, .keyword = "streams", .first_half = true}});
  writes(
      "append bitfield decr decrby delifeq expire expireat geoadd getdel getex getset hdel hexpire "
      "hexpireat hgetdel hgetex hincrby hincrbyfloat hmset hpersist hpexpire hpexpireat hset "
      "hsetex hsetnx incr incrby incrbyfloat linsert lpop lpush lpushx lrem lset ltrim move "
      "persist pexpire pexpireat pfadd psetex restore restore-asking rpop rpush rpushx sadd set "
      "setbit setex setnx setrange spop srem xack xadd xautoclaim xclaim xdel xsetid xtrim zadd "
      "zincrby zpopmax zpopmin zrem zremrangebylex zremrangebyrank zremrangebyscore",
      {first});
  writes(
      "ardel ardelrange arinsert armset arring arseek arset delex increx vadd vrem vsetattr "
      "xackdel "
      "xcfgset xdelex xidmprecord xnack",
      {first});
  writes("blmove brpoplpush copy geosearchstore lmove rename renamenx rpoplpush smove zrangestore",
         {first, second});
  writes("blpop brpop bzpopmax bzpopmin", {{.last = -2}});
  writes("pfmerge sdiffstore sinterstore sunionstore", {first, all_from_second});
  writes("zdiffstore zinterstore zunionstore", {first, counted_from_second});
  writes("blmpop bzmpop", {counted_from_second});
  writes("del unlink", {all});
  writes("lmpop zmpop", {counted});
  writes("mset msetnx", {{.last = -1, .step = 2}});
  writes("pfdebug xgroup", {second});
  writes("bitop", {second, {.start = 3, .last = -1}});
  writes("georadius", {first, {6, "store"}, {6, "storedist"}});
  writes("georadiusbymember", {first, {5, "store"}, {5, "storedist"}});
  writes("migrate", {{.start = 3, .optional = true}, {.start = 6, .keyword = "keys", .last = -1}});
  writes("msetex", {{.step = 2, .counted = true}});
  writes("sort", {first, {2, "store"}});
  writes("xreadgroup", {{.start = 4, .keyword = "streams", .first_half = true}});

  // The commands that a script runs are logged too, and its keys are counted there.
  reads("eval eval_ro evalsha evalsha_ro fcall fcall_ro", {});
  reads(
      "acl asking auth bgrewriteaof bgsave client cluster command commandlog config dbsize debug "
      "discard echo exec failover flushall flushdb function hello info keys lastsave latency "
      "lolwut module monitor multi ping psubscribe psync publish pubsub punsubscribe quit "
      "randomkey readonly readwrite replconf replicaof reset role save scan script select shutdown "
      "slaveof slowlog spublish ssubscribe subscribe sunsubscribe swapdb sync time unsubscribe "
      "unwatch wait waitaof",
      {});
  reads("clusterscan hotkeys pfselftest trimslots", {});
  return commands;
}

/// The place after a run's keyword, or past the end if it has none. The values of other options
/// are passed over, as in SORT BY store, and a later STORE overrides an earlier one.
std::ptrdiff_t after_keyword(const KeyRun& run, std::span<const std::string_view> arguments) {
  const std::ptrdiff_t size = std::ssize(arguments);
  std::ptrdiff_t found = size;
  for (std::ptrdiff_t i = run.start; i + 1 < size; ++i) {
    const std::string word = lower_case(arguments[i]);
    if (word == run.keyword) {
      found = ++i;
      if (run.last != 0 || run.first_half) break;
    } else if (word == "by" || word == "get" || word == "auth") {
      ++i;
    } else if (word == "limit" || word == "auth2") {
      i += 2;
    }
  }
  return found;
}

}  // namespace

void KeyRun::append_keys(std::span<const std::string_view> arguments,
                         std::vector<std::string_view>& keys) const {
  const std::ptrdiff_t size = std::ssize(arguments);
  std::ptrdiff_t first = keyword.empty() ? start : after_keyword(*this, arguments);
  if (first >= size) return;

  std::ptrdiff_t final_key = last + (last < 0 ? size : first);
  if (first_half) final_key = first + (size - first) / 2 - 1;
  if (counted) {
    const std::uint64_t count = try_word(arguments[first++]).value_or(0);
    if (count > arguments.size()) return;
    final_key = first + (static_cast<std::ptrdiff_t>(count) - 1) * step;
  }
  if (final_key >= size) return;  // The server logs such a command, but refuses it.
  for (std::ptrdiff_t i = first; i <= final_key; i += step) {
    if (!optional || !arguments[i].empty()) keys.push_back(arguments[i]);
  }
}

const RedisCommand* find_redis_command(std::string_view name) {
  static const NameMap<RedisCommand> commands = make_redis_commands();
  return commands.find(name);
}

}  // namespace skewbench
