#include <skewbench/harness/live/pipeline.h>

#include <hiredis/hiredis.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>

namespace skewbench::live {
namespace {

/// The functions are set by name, because hiredis 1 has more of them than 0.14.
redisReader* new_answer_reader(Answer& answer) {
  static redisReplyObjectFunctions functions = [] {
    redisReplyObjectFunctions set = {};
    set.createString = [](const redisReadTask* task, char* text, std::size_t size) {
      auto* const into = static_cast<Answer*>(task->privdata);
      into->is_error = task->type == REDIS_REPLY_ERROR;
      if (into->is_error) into->error.assign(text, size);
      return task->privdata;
    };
    set.createInteger = [](const redisReadTask* task, long long value) {
      static_cast<Answer*>(task->privdata)->integer = value;
      return task->privdata;
    };
    return set;
  }();
  redisReader* const reader = redisReaderCreateWithFunctions(&functions);
  if (reader == nullptr) throw std::bad_alloc();
  reader->privdata = &answer;
  reader->maxbuf = 0;  // Keeps its buffer between batches.
  return reader;
}

/// More than the type, the length and two line ends of one word or array take.
constexpr std::size_t kFramingBytes = 32;

char* write_line_end(char* out) { return std::copy_n("\r\n", 2, out); }

char* write_header(char* out, char type, std::size_t size) {
  *out = type;
  return write_line_end(std::to_chars(out + 1, out + kFramingBytes, size).ptr);
}

char* write_bulk(char* out, std::string_view word) {
  return write_line_end(std::ranges::copy(word, write_header(out, '$', word.size())).out);
}

}  // namespace

std::string_view name_of(Verb verb) {
  static constexpr std::array<std::string_view, 5> kVerbNames{"GET", "SET", "EXISTS", "DEL",
                                                              "ASKING"};
  return kVerbNames[static_cast<std::size_t>(verb)];
}

Pipeline::Pipeline(const Fleet& fleet, std::size_t server)
    : server_(server),
      connection_(std::make_unique<Connection>(fleet.connect(server))),
      reader_(new_answer_reader(answer_), redisReaderFree) {}

void Pipeline::add(const KeyCommand& command, std::string_view key,
                   const ServerCommand& set_arguments) {
  const auto arguments =
      std::span(set_arguments).first(command.verb == Verb::kSet ? set_arguments.size() : 0);
  std::size_t most = length_ + key.size() + 5 * kFramingBytes;
  for (const std::string& word : arguments) most += word.size() + kFramingBytes;
  if (most > outgoing_.size()) outgoing_.resize(most);

  char* out = outgoing_.data() + length_;
  if (command.asks_first) {
    out = write_bulk(write_header(out, '*', 1), name_of(Verb::kAsking));
    batch_.push_back({.verb = Verb::kAsking});
  }
  out = write_header(out, '*', 2 + arguments.size());
  out = write_bulk(write_bulk(out, name_of(command.verb)), key);
  for (const std::string& word : arguments) out = write_bulk(out, word);
  length_ = out - outgoing_.data();
  batch_.push_back(command);
}

bool Pipeline::send() {
  last_active_ = SteadyClock::now();
  if (sent_ == 0) {
    for (KeyCommand& command : batch_) {
      if (command.start == SteadyClock::time_point()) command.start = last_active_;
    }
  }
  sent_ += connection_->channel().send({outgoing_.data() + sent_, length_ - sent_});
  if (sent_ < length_) return false;
  length_ = 0;
  sent_ = 0;
  return true;
}

void Pipeline::receive() {
  ReceiveBuffer buffer;
  const std::size_t bytes = connection_->channel().receive(buffer);
  if (bytes == 0) return;
  if (!is_busy()) throw connection_->channel().lost("it sent a reply that nobody asked for");
  last_active_ = SteadyClock::now();
  if (redisReaderFeed(reader_.get(), buffer.data(), bytes) != REDIS_OK) throw std::bad_alloc();
}

bool Pipeline::renew_if_closed(const Fleet& fleet) {
  try {
    receive();
    return false;
  } catch (const RunError& loss) {
    try {
      connection_ = std::make_unique<Connection>(fleet.connect(server_));
      return true;
    } catch (const RunError&) {
      throw loss;  // NOLINT(misc-throw-by-value-catch-by-reference)
    }
  }
}

const KeyCommand* Pipeline::next_answered() {
  if (answered_ == batch_.size()) {
    batch_.clear();
    answered_ = 0;
    return nullptr;
  }
  answer_.is_error = false;
  answer_.integer = 0;
  void* reply = nullptr;
  if (redisReaderGetReply(reader_.get(), &reply) != REDIS_OK) {
    throw connection_->channel().lost(reader_->errstr);
  }
  return reply == nullptr ? nullptr : &batch_[answered_++];
}

void Pipeline::hang_up(SteadyClock::time_point deadline) noexcept {
  shutdown(connection_->channel().descriptor(), SHUT_WR);
  pollfd watched{.fd = connection_->channel().descriptor(), .events = POLLIN};
  ReceiveBuffer buffer;
  do {
    poll(&watched, 1, 10);
    const ssize_t bytes = recv(watched.fd, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (bytes == 0 || (bytes < 0 && errno != EAGAIN && errno != EINTR)) return;
  } while (SteadyClock::now() < deadline);
}

}  // namespace skewbench::live
