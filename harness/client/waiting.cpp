#include <skewbench/core/error.h>
#include <skewbench/harness/client/waiting.h>

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <thread>

namespace skewbench {
namespace {

std::atomic<int> caught_signal = 0;
thread_local bool is_cleaning_up = false;

}  // namespace

InterruptGuard::InterruptGuard() {
  struct sigaction remember = {};
  remember.sa_handler = [](int signal) { caught_signal = signal; };
  for (std::size_t i = 0; i < kEndingSignals.size(); ++i) {
    sigaction(kEndingSignals[i], nullptr, &before_[i]);
    const bool under_nohup = kEndingSignals[i] == SIGHUP && before_[i].sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(kEndingSignals[i], &remember, nullptr);
  }
}

InterruptGuard::~InterruptGuard() {
  for (std::size_t i = 0; i < kEndingSignals.size(); ++i) {
    sigaction(kEndingSignals[i], &before_[i], nullptr);
  }
  if (caught_signal == 0) return;
  std::fputs("skewbench: interrupted, so there is no result\n", stderr);
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

Uninterrupted::Uninterrupted() { is_cleaning_up = true; }

Uninterrupted::~Uninterrupted() { is_cleaning_up = false; }

void throw_if_interrupted() {
  if (caught_signal != 0 && !is_cleaning_up) throw RunError("interrupted");
}

void nap(Seconds length) {
  std::this_thread::sleep_for(length);
  throw_if_interrupted();
}

void wait_for_enter(Seconds longest) {
  pollfd keyboard{.fd = tcgetpgrp(STDIN_FILENO) == getpgrp() ? STDIN_FILENO : -1, .events = POLLIN};
  for (const auto end = time_after(longest); SteadyClock::now() < end; nap()) {
    std::array<char, 256> line{};
    if (poll(&keyboard, 1, 40) > 0 && read(STDIN_FILENO, line.data(), line.size()) >= 0) return;
  }
}

}  // namespace skewbench
