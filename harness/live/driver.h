#pragma once

#include <skewbench/harness/live/descriptor.h>
#include <skewbench/harness/live/eviction_watch.h>
#include <skewbench/harness/live/pipeline.h>
#include <skewbench/model/latency_histogram.h>

#include <sys/epoll.h>

#include <deque>
#include <memory>
#include <vector>

namespace skewbench::live {

/// How hard each server is driven. The two mean what `-P` and `-c` mean to redis-benchmark.
struct Traffic {
  std::size_t pipeline = 16;
  std::size_t connections = 4;
};

/// What the client saw of one site.
struct SiteTally {
  std::uint64_t requests = 0;  ///< GETs and SETs that it answered.
  std::uint64_t found = 0;     ///< Keys that EXISTS found there.
  LatencyHistogram latencies;  ///< Of the requests, in seconds.
};

/// Sends commands on keys to their servers and follows redirects, on the calling thread. Commands
/// may overtake each other unless drain() comes between them. Any other error reply, a lost
/// connection and a silent server are RunErrors, after which the driver can only be destroyed.
class Driver {
 public:
  /// `set_arguments` follow the key in each SET. It stops when `evictions` has seen one. The
  /// arguments must outlive the driver.
  Driver(Fleet& fleet, StoredKeys& keys, Traffic traffic, const Words& set_arguments,
         const EvictionWatch* evictions = nullptr);
  /// Waits briefly for commands under way, so that none of them lands after a clean-up.
  ~Driver();

  /// Opens every connection now, and not when its server gets its first command.
  void connect();

  /// Without `due`, it waits while the server's connections are all busy. With it, the command
  /// queues up instead, and its latency counts from then.
  void send(Verb verb, KeyRef key, SteadyClock::time_point due = {});
  /// Keeps commands and replies flowing until then.
  void wait_until(SteadyClock::time_point due);
  /// Returns when every command has been answered.
  void drain();

  /// By site, since the last call.
  std::vector<SiteTally> take_tallies();
  std::uint64_t redirects() const { return redirects_; }

 private:
  struct Lane {
    Pipeline pipeline;
    std::size_t server = 0;
  };
  struct Server {
    std::deque<KeyCommand> waiting;
    std::deque<Lane*> idle;
    bool is_connected = false;
  };

  void make_room_for_sites();
  void connect(std::size_t server);
  void watch(Lane& lane, int operation, std::uint32_t events);
  void dispatch(std::size_t server);
  void pump(SteadyClock::duration longest_wait);
  void take_answers(Lane& lane);
  void redirect(KeyCommand command, const Pipeline& from);
  void check_for_silence();

  Fleet& fleet_;
  StoredKeys& keys_;
  Traffic traffic_;
  const Words& set_arguments_;
  const EvictionWatch* evictions_;
  Descriptor poller_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  std::vector<epoll_event> events_;
  std::vector<Server> servers_;
  std::vector<SiteTally> tallies_;
  std::uint64_t unanswered_ = 0;
  std::uint64_t redirects_ = 0;
  SteadyClock::time_point last_pump_;
  SteadyClock::time_point next_silence_check_;
};

}  // namespace skewbench::live
