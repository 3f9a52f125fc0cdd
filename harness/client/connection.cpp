#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/client/connection.h>

#include <hiredis/hiredis.h>

namespace skewbench {
namespace {

ServerReply copy_of_reply(const redisReply& raw) {
  ServerReply reply{.is_error = raw.type == REDIS_REPLY_ERROR, .integer = raw.integer};
  if (raw.str != nullptr) reply.text.assign(raw.str, raw.len);
  for (const redisReply* item : std::span(raw.element, raw.elements)) {
    reply.items.push_back(copy_of_reply(*item));
  }
  return reply;
}

}  // namespace

ServerInfo::ServerInfo(std::string_view lines) {
  for (std::string_view line : split(lines, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    const std::size_t colon = line.find(':');
    if (colon != std::string_view::npos) {
      fields_.emplace(line.substr(0, colon), line.substr(colon + 1));
    }
  }
}

std::string ServerInfo::text(std::string_view name) const {
  const auto found = fields_.find(name);
  return found == fields_.end() ? "" : found->second;
}

std::uint64_t ServerInfo::number(std::string_view name) const {
  return try_count(text(name)).value_or(0);
}

std::uint64_t ServerInfo::calls(std::initializer_list<std::string_view> commands) const {
  constexpr std::string_view kCallsField = "calls=";
  std::uint64_t sum = 0;
  for (const std::string_view command : commands) {
    const std::string figures = text(fmt::format("cmdstat_{}", command));
    for (const std::string_view figure : split(figures, ',')) {
      if (!figure.starts_with(kCallsField)) continue;
      sum += try_count(figure.substr(kCallsField.size())).value_or(0);
    }
  }
  return sum;
}

std::map<std::string, std::uint64_t> ServerInfo::all_calls() const {
  constexpr std::string_view kPrefix = "cmdstat_";
  std::map<std::string, std::uint64_t> by_name;
  for (const auto& [field, figures] : fields_) {
    if (!field.starts_with(kPrefix)) continue;
    const std::string command = field.substr(kPrefix.size());
    by_name[command] = calls({command});
  }
  return by_name;
}

Connection::Connection(Address address, const ServerAccess& access)
    : channel_(std::move(address), access), reader_(redisReaderCreate(), redisReaderFree) {
  if (!reader_) throw std::bad_alloc();
  log_in(access);
}

void Connection::log_in(const ServerAccess& access) {
  if (!access.user) {
    const ServerReply greeting = try_call({"PING"});
    if (!greeting.is_error || greeting.text.starts_with("NOPERM")) return;
    if (!greeting.text.starts_with("NOAUTH")) throw refused("PING", greeting.text);
  }
  if (!access.password) {
    throw RunError("{} wants a password; put it in SKEWBENCH_PASSWORD or give --password-file",
                   address().text());
  }
  ServerCommand command{"AUTH", *access.password};
  if (access.user) command.insert(command.begin() + 1, *access.user);
  // The reply is never shown, because some errors quote the command.
  if (try_call(command).is_error) {
    throw RunError("{} did not accept the password; check it, and --user", address().text());
  }
}

ServerReply Connection::try_call(const ServerCommand& command) {
  append(command);
  return next_reply();
}

ServerReply Connection::call(const ServerCommand& command) {
  ServerReply reply = try_call(command);
  if (reply.is_error) throw refused(command[0], reply.text);
  return reply;
}

std::vector<ServerReply> Connection::call_all(std::span<const ServerCommand> commands) {
  for (const ServerCommand& command : commands) append(command);
  std::vector<ServerReply> replies;
  for (const ServerCommand& command : commands) {
    const ServerReply& reply = replies.emplace_back(next_reply());
    if (reply.is_error) throw refused(command[0], reply.text);
  }
  return replies;
}

std::optional<std::vector<ServerReply>> Connection::take_arrived() {
  const bool has_more = receive();
  std::vector<ServerReply> replies;
  while (auto reply = received_reply()) replies.push_back(std::move(*reply));
  if (!has_more && replies.empty()) return std::nullopt;
  return replies;
}

void Connection::append(const ServerCommand& command) {
  throw_if_interrupted();
  unsent_ += fmt::format("*{}\r\n", command.size());
  for (const std::string& word : command)
    unsent_ += fmt::format("${}\r\n{}\r\n", word.size(), word);
}

bool Connection::receive() {
  ReceiveBuffer buffer;
  const std::size_t bytes = channel_.receive(buffer);
  if (redisReaderFeed(reader_.get(), buffer.data(), bytes) != REDIS_OK) throw std::bad_alloc();
  return bytes > 0;
}

std::optional<ServerReply> Connection::received_reply() {
  void* raw = nullptr;
  if (redisReaderGetReply(reader_.get(), &raw) != REDIS_OK) {
    throw RunError("{} does not speak the protocol of Valkey and Redis; check the port, and --tls",
                   address().text());
  }
  if (raw == nullptr) return std::nullopt;
  const std::unique_ptr<void, void (*)(void*)> owner(raw, freeReplyObject);
  return copy_of_reply(*static_cast<const redisReply*>(raw));
}

ServerReply Connection::next_reply() {
  while (true) {
    if (auto reply = received_reply()) return std::move(*reply);
    if (!unsent_.empty()) unsent_.erase(0, channel_.send(unsent_));
    channel_.wait(!unsent_.empty());
    receive();
  }
}

RunError Connection::refused(std::string_view command, std::string_view reply) const {
  constexpr std::size_t kLongestReplyShown = 200;
  return RunError("{} refused {}: {}{}", address().text(), command,
                  reply.substr(0, kLongestReplyShown),
                  reply.starts_with("NOPERM") ? "; add it to the user's ACL on every node" : "");
}

}  // namespace skewbench
