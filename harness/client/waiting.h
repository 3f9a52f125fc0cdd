#pragma once

// Time, and waits that a signal can end.

#include <skewbench/core/held_signals.h>

#include <array>
#include <chrono>
#include <csignal>

namespace skewbench {

using SteadyClock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline SteadyClock::time_point time_after(Seconds wait,
                                          SteadyClock::time_point start = SteadyClock::now()) {
  return start + std::chrono::duration_cast<SteadyClock::duration>(wait);
}

/// While it lives, Ctrl-C, SIGTERM and SIGHUP only make throw_if_interrupted() throw, so that
/// destructors can clean up. When it goes, a signal that came ends the program after all.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

 private:
  std::array<struct sigaction, kEndingSignals.size()> before_{};
};

/// While it lives, no signal disturbs this thread's work. For cleaning up.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();

 private:
  HeldSignals held_;
};

void throw_if_interrupted();

/// Sleeps for a short while, between two looks at something that is awaited.
void nap(Seconds length = Seconds(0.01));

/// Until the time is up, or Enter is pressed on a terminal.
void wait_for_enter(Seconds longest);

}  // namespace skewbench
