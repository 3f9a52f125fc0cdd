#include <skewbench/harness/live/spawned/key_moves.h>

#include <numeric>
#include <stdexcept>

namespace skewbench::live {
namespace {

void rename_in_lab(Connection& server, const StoredKeys& before, const StoredKeys& after,
                   std::span<const KeyRef> keys) {
  std::vector<ServerCommand> commands;
  for (const KeyRef key : keys) {
    commands.push_back({"RENAME", std::string(before.name(key)), std::string(after.name(key))});
  }
  server.call_all(commands);
}

void migrate(Connection& source, const Address& target, Seconds timeout, const StoredKeys& names,
             std::span<const KeyRef> keys) {
  ServerCommand command{"MIGRATE", target.host, std::to_string(target.port),
                        "",        "0",         fmt::format("{:.0f}", 1000 * timeout.count()),
                        "KEYS"};
  for (const KeyRef key : keys) command.emplace_back(names.name(key));
  source.call(command);
}

}  // namespace

void move_keys(const Fleet& fleet, const StoredKeys& before, const StoredKeys& after, KeyRef count,
               std::size_t batch) {
  if (fleet.is_borrowed()) throw std::logic_error("keys are never moved on someone else's servers");
  std::map<std::size_t, std::map<std::size_t, std::vector<KeyRef>>> by_source_and_target;
  for (KeyRef key = 0; key < count; ++key) {
    if (before.site(key) == after.site(key)) continue;
    by_source_and_target[fleet.server_of(before.site(key))][fleet.server_of(after.site(key))]
        .push_back(key);
  }
  for (const auto& [from, by_target] : by_source_and_target) {
    Connection source = fleet.connect(from);
    for (const auto& [to, keys] : by_target) {
      for (std::size_t first = 0; first < keys.size(); first += batch) {
        const auto some = std::span(keys).subspan(first, std::min(batch, keys.size() - first));
        if (from == to) {
          rename_in_lab(source, before, after, some);
        } else {
          migrate(source, fleet.servers()[to], fleet.access().timeout, before, some);
        }
      }
    }
  }
}

std::uint64_t count_arrivals(const Fleet& fleet) {
  const std::vector<std::uint64_t> arrivals = fleet.calls({"restore", "restore-asking", "rename"});
  return std::reduce(arrivals.begin(), arrivals.end());
}

}  // namespace skewbench::live
