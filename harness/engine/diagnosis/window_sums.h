#pragma once

#include <skewbench/strategies/simulation/simulation.h>
#include <skewbench/workloads/workload.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace skewbench {

inline constexpr std::uint64_t kMostDoubledWindows = 128;

/// The `chosen` window, or if that is 0 then 1,000 requests, doubled until at most 128 are whole.
inline std::uint64_t doubled_window(std::uint64_t requests, std::uint64_t chosen) {
  std::uint64_t window = chosen > 0 ? chosen : 1000;
  while (requests / window > kMostDoubledWindows) window *= 2;
  return window;
}

/// How a stream is cut.
struct WindowRule {
  std::uint64_t requests = 0;
  double seconds = 0;          ///< In their place, unless it is 0.
  bool doubles = false;        ///< As doubled_window() does.
  bool skips_repeats = false;  ///< Of the windows that one row fills alone, most may be left out.
};

/// Cuts ordered blocks into windows, and adds up some bins in each. The length of the stream is
/// unknown, so it keeps every size of window that may yet prove to be the right one.
template <class Summary>
class WindowSums {
 public:
  /// Is given a window's bins, its requests, and the seconds from the first request of all to its
  /// own first. It may add a summary to those of the windows before it.
  using Summarize = std::function<void(std::span<const double> bins, std::uint64_t requests,
                                       std::optional<double> time, std::vector<Summary>& closed)>;

  WindowSums(std::size_t bins, WindowRule rule, Summarize summarize)
      : rule_(rule), summarize_(std::move(summarize)) {
    sizes_.push_back({.window = rule.requests, .bins = std::vector<double>(bins)});
  }

  /// `charge(row, requests, bins)` adds that many of a row's requests.
  template <class Charge>
  void add(const KeyBlock& block, const Charge& charge) {
    if (block.requests.empty()) return;
    if (!first_time_ && !block.times.empty()) first_time_ = block.times[0];
    rule_.seconds > 0 ? add_in_time(block, charge) : add_rows(block, charge);
  }

  /// The last window may be short.
  std::vector<Summary> finish() {
    if (sizes_[0].filled > 0) close_window(0);
    return std::move(sizes_[0].closed);
  }

 private:
  struct WindowSize {
    std::uint64_t window = 0;
    // Of the open window.
    std::uint64_t filled = 0;
    std::optional<double> start;
    std::vector<double> bins;
    std::vector<Summary> closed;
  };

  double time_of(const KeyBlock& block, std::size_t row) const {
    return static_cast<double>(block.times[row] - *first_time_) / 1e9;
  }

  template <class Charge>
  void add_in_time(const KeyBlock& block, const Charge& charge) {
    if (block.times.size() < block.requests.size())
      throw UsageError("--window: {}", kSecondsNeedRate);
    WindowSize& open = sizes_[0];
    for (std::size_t row = 0; row < block.requests.size(); ++row) {
      // A row whose time steps back stays in the window that is open.
      const double time = time_of(block, row);
      if (open.filled > 0 &&
          window_number(time, rule_.seconds) > window_number(*open.start, rule_.seconds))
        close_window(0);
      if (open.filled == 0) open.start = time;
      charge(row, static_cast<double>(block.requests[row]), open.bins.data());
      open.filled += block.requests[row];
    }
  }

  template <class Charge>
  void add_rows(const KeyBlock& block, const Charge& charge) {
    const auto open_at = [&](std::size_t row) {
      if (!block.times.empty() && !sizes_[0].start) sizes_[0].start = time_of(block, row);
    };
    open_at(0);
    double* bins = sizes_[0].bins.data();
    std::uint64_t room = sizes_[0].window - sizes_[0].filled;
    for (std::size_t row = 0; row < block.requests.size(); ++row) {
      std::uint64_t left = block.requests[row];
      while (left >= room) {
        charge(row, static_cast<double>(room), bins);
        left -= room;
        const std::uint64_t window = sizes_[0].filled = sizes_[0].window;
        close_window(0);
        if (rule_.skips_repeats && left >= 2 * window) left = window + left % window;
        if (rule_.doubles && sizes_[0].closed.size() > kMostDoubledWindows) sizes_.pop_front();
        if (left > 0 || row + 1 < block.requests.size()) open_at(left > 0 ? row : row + 1);
        bins = sizes_[0].bins.data();
        room = sizes_[0].window - sizes_[0].filled;
      }
      charge(row, static_cast<double>(static_cast<std::int64_t>(left)), bins);
      room -= left;
    }
    sizes_[0].filled = sizes_[0].window - room;
  }

  void close_window(std::size_t size) {
    WindowSize& open = sizes_[size];
    check_window_count(open.closed.size() + 1);
    summarize_(open.bins, open.filled, open.start, open.closed);
    if (rule_.doubles) {
      // A window too long to double is the only whole one that there can be.
      if (size + 1 == sizes_.size()) {
        sizes_.push_back({.window = 2 * std::min(open.window, UINT64_MAX / 2),
                          .bins = std::vector<double>(open.bins.size())});
      }
      WindowSize& longer = sizes_[size + 1];
      std::ranges::transform(longer.bins, open.bins, longer.bins.begin(), std::plus());
      longer.filled += open.filled;
      if (!longer.start) longer.start = open.start;
      if (longer.filled == longer.window) close_window(size + 1);
    }
    std::ranges::fill(open.bins, 0);
    open.filled = 0;
    open.start.reset();
  }

  WindowRule rule_;
  Summarize summarize_;
  std::optional<std::int64_t> first_time_;
  std::deque<WindowSize> sizes_;  // Each has windows twice as long as the one before.
};

}  // namespace skewbench
