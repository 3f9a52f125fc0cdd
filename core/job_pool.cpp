#include <skewbench/core/job_pool.h>
#include <skewbench/core/spin.h>

#include <algorithm>
#include <utility>

namespace skewbench {
namespace {

constexpr std::uint64_t kJobsWithoutThreads = 16;

/// Returns whether `count` rose while the lock was given up for a moment.
bool rises_soon(const std::atomic<std::uint64_t>& count, std::unique_lock<std::mutex>& lock) {
  const std::uint64_t before = count;
  lock.unlock();
  spin_briefly([&] { return count != before; });
  lock.lock();
  return count != before;
}

}  // namespace

JobPool::~JobPool() {
  {
    const Lock lock(mutex_);
    closed_ = true;
  }
  queued_.notify_all();
  for (std::thread& thread : others_) thread.join();
}

void JobPool::serve(unsigned worker) {
  Lock lock(mutex_);
  while (true) {
    if (queue_.empty() && rises_soon(queued_jobs_, lock)) continue;
    queued_.wait(lock, [&] { return closed_ || !queue_.empty(); });
    if (closed_) return;
    run_next(worker, lock);
    ended_.notify_one();
  }
}

void JobPool::run_next(unsigned worker, Lock& lock) {
  const auto next = std::ranges::min_element(queue_, {}, [worker](const Job* job) {
    if (!job->home_) return 1;
    return job->home_ == worker ? 0 : 2;
  });
  Job& job = **next;
  queue_.erase(next);
  job.state_ = Job::State::kRunning;
  lock.unlock();
  try {
    job.work_(worker);
  } catch (...) {
    job.failure_ = std::current_exception();
  }
  lock.lock();
  job.state_ = Job::State::kEnded;
  ++ended_jobs_;
}

Job::Job(JobPool& pool, JobTask work, std::optional<unsigned> home)
    : pool_(pool), work_(std::move(work)), home_(home) {
  const auto worker = static_cast<unsigned>(pool.others_.size() + 1);
  if (pool.queued_jobs_ >= kJobsWithoutThreads && !pool.jobs_are_tiny_ && worker < pool.threads_)
    pool.others_.emplace_back(&JobPool::serve, &pool, worker);
  {
    const JobPool::Lock lock(pool.mutex_);
    pool.queue_.push_back(this);
    ++pool.queued_jobs_;
  }
  pool.queued_.notify_one();
}

Job::~Job() {
  JobPool::Lock lock(pool_.mutex_);
  if (state_ == State::kQueued) std::erase(pool_.queue_, this);
  pool_.ended_.wait(lock, [&] { return state_ != State::kRunning; });
}

void Job::wait() {
  JobPool::Lock lock(pool_.mutex_);
  while (state_ != State::kEnded) {
    if (pool_.queue_.empty()) {
      if (!rises_soon(pool_.ended_jobs_, lock)) pool_.ended_.wait(lock);
    } else {
      pool_.run_next(0, lock);
    }
  }
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace skewbench
