#pragma once

#include <skewbench/core/error.h>
#include <skewbench/harness/client/channel.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct redisReader;  // NOLINT(readability-identifier-naming)

namespace skewbench {

using ServerCommand = std::vector<std::string>;

struct ServerReply {
  bool is_error = false;
  std::int64_t integer = 0;
  std::string text;
  std::vector<ServerReply> items;
};

/// The `name:value` lines of INFO or CLUSTER INFO.
class ServerInfo {
 public:
  explicit ServerInfo(std::string_view lines);

  /// Empty if the server does not say.
  std::string text(std::string_view name) const;
  /// 0 if the server does not say.
  std::uint64_t number(std::string_view name) const;
  /// How often these commands have run, from INFO commandstats. Redirected ones do not count.
  std::uint64_t calls(std::initializer_list<std::string_view> commands) const;
  /// The same for every command that has run, by name.
  std::map<std::string, std::uint64_t> all_calls() const;

 private:
  std::map<std::string, std::string, std::less<>> fields_;
};

/// A blocking connection that is logged in. Every failure is a RunError that names the server and
/// comes within the timeout. The password goes only to a server that asks, unless there is a user.
class Connection {
 public:
  Connection(Address address, const ServerAccess& access);

  /// An error reply is returned, not thrown.
  ServerReply try_call(const ServerCommand& command);
  ServerReply call(const ServerCommand& command);
  /// In one round trip.
  std::vector<ServerReply> call_all(std::span<const ServerCommand> commands);
  ServerInfo info(const std::string& section) { return ServerInfo(call({"INFO", section}).text); }

  /// The replies that have arrived unasked, as they do after MONITOR. Never blocks, and returns
  /// nothing if not even part of one has.
  std::optional<std::vector<ServerReply>> take_arrived();

  const Address& address() const { return channel_.address(); }
  /// For whoever takes over from here.
  Channel& channel() { return channel_; }
  RunError refused(std::string_view command, std::string_view reply) const;

 private:
  void log_in(const ServerAccess& access);
  void append(const ServerCommand& command);
  bool receive();
  std::optional<ServerReply> received_reply();
  ServerReply next_reply();

  Channel channel_;
  std::unique_ptr<redisReader, void (*)(redisReader*)> reader_;
  std::string unsent_;
};

}  // namespace skewbench
