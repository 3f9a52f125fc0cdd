#pragma once

#include <skewbench/harness/live/pipeline.h>
#include <skewbench/harness/live/room.h>
#include <skewbench/model/latency_histogram.h>

#include <sys/epoll.h>

#include <deque>
#include <vector>

namespace skewbench::live {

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
  Driver(Fleet& fleet, StoredKeys& keys, Concurrency concurrency,
         const ServerCommand& set_arguments, const EvictionWatch* evictions = nullptr);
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
  struct ServerQueue {
    std::deque<KeyCommand> waiting;
    std::deque<Pipeline*> idle;
    bool is_connected = false;
  };

  void make_room_for_sites();
  void connect(std::size_t server);
  void watch(Pipeline& pipeline, int operation, std::uint32_t events);
  void dispatch(std::size_t server);
  void pump(SteadyClock::duration longest_wait);
  void take_answers(Pipeline& pipeline);
  void redirect(KeyCommand command, Pipeline& from);
  void check_for_silence();

  Fleet& fleet_;
  StoredKeys& keys_;
  Concurrency concurrency_;
  const ServerCommand& set_arguments_;
  const EvictionWatch* evictions_;
  Descriptor poller_;
  std::deque<Pipeline> pipelines_;
  std::vector<epoll_event> events_;
  std::vector<ServerQueue> servers_;
  std::vector<SiteTally> tallies_;
  std::uint64_t unanswered_ = 0;
  std::uint64_t redirects_ = 0;
  SteadyClock::time_point last_pump_;
  SteadyClock::time_point next_silence_check_;
};

}  // namespace skewbench::live
