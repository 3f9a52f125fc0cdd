#pragma once

#include <skewbench/harness/live/key_names.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace skewbench::live {

enum class Verb : std::uint8_t { kGet, kSet, kExists, kDelete, kAsking };

/// One command on one key.
struct KeyCommand {
  /// Its latency counts from here; left empty, from when it is sent.
  SteadyClock::time_point start;
  KeyRef key = 0;
  SiteId site = 0;
  Verb verb = Verb::kGet;
  bool asks_first = false;  ///< It follows an ASK.
  std::uint8_t redirects = 0;
};

/// What a reply says, without its value.
struct Answer {
  bool is_error = false;
  std::int64_t integer = 0;
  std::string error;
};

/// A connection that sends commands in batches and never blocks. hiredis parses the replies, but
/// builds no objects of them; and commands are written here, because its formatter allocates.
class Pipeline {
 public:
  Pipeline(const Fleet& fleet, std::size_t server);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  std::size_t server() const { return server_; }
  Connection& connection() { return *connection_; }
  bool is_busy() const { return !batch_.empty(); }
  /// When it last sent or received anything.
  SteadyClock::time_point last_active() const { return last_active_; }

  /// Adds to the next batch. `set_arguments` is what follows the key of a SET.
  void add(const KeyCommand& command, std::string_view key, const ServerCommand& set_arguments);
  /// Sends what the socket takes, and returns whether that was the rest of the batch.
  bool send();
  /// Reads what has arrived, for next_answered().
  void receive();
  /// The next command whose reply has arrived, or null. It and answer() last until the next call.
  const KeyCommand* next_answered();
  const Answer& answer() const { return answer_; }

  /// For one that is not busy but has stirred: servers close idle connections. Returns whether it
  /// has a new one.
  bool renew_if_closed(const Fleet& fleet);

  /// Sends no more, and waits until the server has worked off or dropped what it got.
  void hang_up(SteadyClock::time_point deadline) noexcept;

 private:
  std::size_t server_;
  std::unique_ptr<Connection> connection_;
  std::unique_ptr<redisReader, void (*)(redisReader*)> reader_;
  Answer answer_;
  std::string outgoing_;  // Only grows; the batch is its first `length_` bytes.
  std::size_t length_ = 0;
  std::size_t sent_ = 0;
  std::vector<KeyCommand> batch_;
  std::size_t answered_ = 0;
  SteadyClock::time_point last_active_;
};

std::string_view name_of(Verb verb);

}  // namespace skewbench::live
