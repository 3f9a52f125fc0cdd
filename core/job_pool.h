#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace skewbench {

class Job;

/// Threads that work ahead of their owner. The owner is worker 0, and runs jobs whenever it would
/// have to wait, so the same code serves one thread and many. Only the owner starts jobs and waits
/// for them. Little work starts no thread.
class JobPool {
 public:
  explicit JobPool(unsigned threads) : threads_(threads) {}
  ~JobPool();

  unsigned threads() const { return threads_; }
  /// Starts no further thread while the jobs take less time than handing them over would.
  void set_jobs_tiny(bool are_tiny) { jobs_are_tiny_ = are_tiny; }

 private:
  friend class Job;
  using Lock = std::unique_lock<std::mutex>;

  void serve(unsigned worker);
  void run_next(unsigned worker, Lock& lock);

  unsigned threads_;
  bool jobs_are_tiny_ = false;
  std::mutex mutex_;
  std::condition_variable queued_;
  std::condition_variable ended_;
  // So far. These two can be watched without the mutex.
  std::atomic<std::uint64_t> queued_jobs_ = 0;
  std::atomic<std::uint64_t> ended_jobs_ = 0;
  std::deque<Job*> queue_;
  bool closed_ = false;
  std::vector<std::thread> others_;
};

/// Work that is queued when it is made. Jobs with the same `worker` never overlap.
class Job {
 public:
  using JobTask = std::function<void(unsigned worker)>;

  /// `home` is the worker whose cache holds the job's memory: the job is its first choice, and the
  /// others' last. Of jobs that a worker likes equally, it takes the oldest.
  Job(JobPool& pool, JobTask work, std::optional<unsigned> home = std::nullopt);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  /// Withdraws the work, or waits for it if it has begun.
  ~Job();

  /// Rethrows what the work has thrown.
  void wait();

 private:
  friend class JobPool;
  enum class State : std::uint8_t { kQueued, kRunning, kEnded };

  JobPool& pool_;
  JobTask work_;
  std::optional<unsigned> home_;
  State state_ = State::kQueued;
  std::exception_ptr failure_;
};

}  // namespace skewbench
