#include <skewbench/workloads/traces/fields.h>
#include <skewbench/workloads/traces/name_map.h>
#include <skewbench/workloads/traces/records/operations.h>
#include <skewbench/workloads/traces/redis/redis_commands.h>

namespace skewbench {
namespace {

NameMap<bool> make_operation_names() {
  NameMap<bool> writes;
  writes.add("r read get gets get_lease lookup fetch query select scan head options", false);
  writes.add(
      "w write set set_lease add replace cas append prepend delete remove incr decr put post patch "
      "insert update upsert store produce",
      true);
  // SCSI's READ and WRITE in their four lengths.
  writes.add("08 28 88 a8", false);
  writes.add("0a 2a 8a aa", true);
  return writes;
}

}  // namespace

std::optional<bool> operation_writes(std::string_view name) {
  static const NameMap<bool> names = make_operation_names();
  if (const bool* writes = names.find(name)) return *writes;
  const RedisCommand* command = find_redis_command(name);
  if (command == nullptr || command->runs.empty()) return std::nullopt;
  return command->writes;
}

void Operations::note_unknown(TraceFile& file) const {
  // A field that was taken for the operation may hold a whole command, with its values.
  const bool is_word = first_unknown_.size() <= 16 && is_plain_name(first_unknown_) &&
                       first_unknown_.find(' ') == std::string::npos;
  file.tally("rows counted as reads because their operation is unknown" +
                 (is_word ? ", such as " + in_quotes(first_unknown_) : ""),
             unknown_rows_);
}

}  // namespace skewbench
