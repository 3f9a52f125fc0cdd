#include <skewbench/core/numbers.h>
#include <skewbench/harness/observe/capture.h>
#include <skewbench/workloads/traces/log_strings.h>
#include <skewbench/workloads/traces/redis/monitor_line.h>
#include <skewbench/workloads/traces/redis/redis_commands.h>

#include <poll.h>

#include <algorithm>
#include <deque>

namespace skewbench::observe {
namespace {

using namespace std::chrono_literals;

/// A clock that is further from ours is corrected. A smaller lead may be the network's delay.
constexpr Micros kTrustedLead = 500ms;
constexpr Micros kLongestLag = 2s;

Micros time_now() {
  return std::chrono::duration_cast<Micros>(std::chrono::system_clock::now().time_since_epoch());
}

struct Feed {
  Connection connection;
  std::optional<Micros> lead;  ///< Of the server's clock over ours.
  Micros read_until{0};        ///< On our clock: nothing earlier is still to come.
  std::deque<SeenRequest> waiting;
};

class MonitorCapture {
 public:
  MonitorCapture(std::span<const Address> masters, const ServerAccess& access, Seconds length,
                 TraceSpool& spool)
      : spool_(spool) {
    for (const Address& master : masters) {
      Feed& feed = feeds_.emplace_back(Feed{{master, access}});
      const Micros clock(feed.connection.info("server").number("server_time_usec"));
      if (clock != 0us) feed.lead = clock - time_now();  // Older servers do not say.
      sockets_.push_back({.fd = feed.connection.channel().descriptor(), .events = POLLIN});
    }
    for (Feed& feed : feeds_) feed.connection.call({"MONITOR"});
    start_ = time_now();
    end_ = start_ + std::chrono::duration_cast<Micros>(length);
  }

  std::vector<std::string> run(const std::stop_token& stop) {
    constexpr int kLongestWaitMs = 10;
    Micros read_until = start_;
    while (read_until < end_ && time_now() - read_until < kLongestLag && !stop.stop_requested()) {
      poll(sockets_.data(), sockets_.size(), kLongestWaitMs);
      for (Feed& feed : feeds_) read(feed);
      read_until =
          std::max(start_, std::ranges::min_element(feeds_, {}, &Feed::read_until)->read_until);
      merge_until(read_until - kTrustedLead);
    }
    std::vector<std::string> notes;
    if (read_until < end_) {
      notes.push_back(fmt::format(
          "the capture fell behind MONITOR, so it ends after {:.1f} s to spare the servers' memory",
          Seconds(read_until - start_).count()));
    }
    merge_until(read_until < end_ ? read_until : Micros::max());
    spool_.finish();
    if (unknown_commands_ > 0) {
      notes.push_back(fmt::format("the capture lacks {} commands whose keys are unknown",
                                  with_commas(unknown_commands_)));
    }
    return notes;
  }

 private:
  void read(Feed& feed) {
    constexpr Micros kLongestTransit = 250ms;
    const Micros now = time_now();
    if (const auto lines = feed.connection.take_arrived()) {
      for (const ServerReply& line : *lines) add_line(feed, line.text, now);
    } else {
      feed.read_until = std::max(feed.read_until, now - kLongestTransit);
    }
  }

  void add_line(Feed& feed, std::string_view line, Micros arrival) {
    const auto damaged = [&] {
      return RunError("{} sent a line that is not MONITOR's", feed.connection.address().text());
    };
    if (line_.parse(line) != MonitorLine::Syntax::kCommand) throw damaged();
    const auto stamp = std::chrono::duration_cast<Micros>(std::chrono::nanoseconds(line_.time));
    if (!feed.lead) feed.lead = stamp - arrival;
    const Micros ours = stamp - *feed.lead;
    feed.read_until = std::max(feed.read_until, ours);
    if (ours < start_ || ours >= end_) return;

    const RedisCommand* const command = find_redis_command(line_.arguments[0]);
    if (command == nullptr) {
      ++unknown_commands_;
      return;
    }
    const Micros time = abs(*feed.lead) > kTrustedLead ? ours : stamp;
    for (std::string storage;
         const std::string_view quoted : command->find_keys(line_.arguments, keys_)) {
      const auto key = decode_log_string(quoted, storage);
      if (!key) throw damaged();
      feed.waiting.push_back({time, std::string(*key), command->writes});
    }
  }

  void merge_until(Micros time) {
    std::vector<SeenRequest> due;
    for (Feed& feed : feeds_) {
      for (; !feed.waiting.empty() && feed.waiting.front().time <= time; feed.waiting.pop_front()) {
        due.push_back(std::move(feed.waiting.front()));
      }
    }
    std::ranges::stable_sort(due, {}, &SeenRequest::time);
    for (const SeenRequest& request : due) spool_.add(request);
  }

  TraceSpool& spool_;
  std::deque<Feed> feeds_;
  std::vector<pollfd> sockets_;
  Micros start_{};
  Micros end_{};
  std::uint64_t unknown_commands_ = 0;
  MonitorLine line_;
  std::vector<std::string_view> keys_;
};

}  // namespace

std::vector<std::string> capture_keys(std::span<const Address> masters, const ServerAccess& access,
                                      Seconds length, const std::stop_token& stop,
                                      TraceSpool& spool) {
  return MonitorCapture(masters, access, length, spool).run(stop);
}

}  // namespace skewbench::observe
