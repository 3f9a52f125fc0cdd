#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/engine/timeline.h>
#include <skewbench/harness/simulation/simulation.h>
#include <skewbench/model/evenness.h>

#include <algorithm>

namespace skewbench {
namespace {

constexpr std::uint64_t kShortestWindow = 1000;
constexpr std::uint64_t kMostAutomaticWindows = 128;

}  // namespace

std::uint64_t window_for(std::uint64_t requests, std::uint64_t chosen) {
  if (chosen > 0) {
    check_window_count(requests / chosen);
    return chosen;
  }
  std::uint64_t window = kShortestWindow;
  while (requests / window > kMostAutomaticWindows) window *= 2;
  return window;
}

Timeline::Timeline(const Layout& layout, double write_share, std::uint64_t window, Keeps keeps,
                   double seconds)
    : layout_(layout),
      write_share_(write_share),
      automatic_(window == 0 && seconds == 0),
      keeps_(keeps),
      seconds_(seconds) {
  scales_.push_back({.window = automatic_ ? kShortestWindow : window,
                     .work = std::vector<double>(layout.cluster().size())});
}

void Timeline::add(const KeyBlock& block, std::span<const NodeId> holders) {
  with_charge(layout_, write_share_, block, holders, width_for(layout_), [&](const auto& charge) {
    seconds_ > 0 ? add_in_time(block, charge) : add_rows(block, charge);
  });
}

template <class Charge>
void Timeline::add_in_time(const KeyBlock& block, const Charge& charge) {
  if (block.times.size() < block.requests.size())
    throw UsageError("--window: {}", kSecondsNeedRate);
  Scale& open = scales_[0];
  for (std::size_t row = 0; row < block.requests.size(); ++row) {
    if (!first_time_) first_time_ = block.times[row];
    // A row whose time steps back stays in the window that is open.
    const double time = static_cast<double>(block.times[row] - *first_time_) / 1e9;
    if (open.filled > 0 && window_number(time, seconds_) > window_number(*open.start, seconds_))
      close_window(0);
    if (open.filled == 0) open.start = time;
    charge(row, static_cast<double>(block.requests[row]), open.work.data());
    open.filled += block.requests[row];
  }
}

template <class Charge>
void Timeline::add_rows(const KeyBlock& block, const Charge& charge) {
  const auto open_at = [&](std::size_t row) {
    if (block.times.empty() || scales_[0].start) return;
    if (!first_time_) first_time_ = block.times[row];
    scales_[0].start = static_cast<double>(block.times[row] - *first_time_) / 1e9;
  };
  if (block.requests.empty()) return;
  open_at(0);
  double* work = scales_[0].work.data();
  std::uint64_t room = scales_[0].window - scales_[0].filled;
  for (std::size_t row = 0; row < block.requests.size(); ++row) {
    std::uint64_t left = block.requests[row];
    while (left >= room) {
      charge(row, static_cast<double>(room), work);
      left -= room;
      const std::uint64_t window = scales_[0].filled = scales_[0].window;
      close_window(0);
      // The windows that this one row fills are all alike.
      if (keeps_ == Keeps::kWorst && left >= 2 * window) left = window + left % window;
      if (automatic_ && scales_[0].closed.size() > kMostAutomaticWindows) scales_.pop_front();
      if (left > 0 || row + 1 < block.requests.size()) open_at(left > 0 ? row : row + 1);
      work = scales_[0].work.data();
      room = scales_[0].window - scales_[0].filled;
    }
    charge(row, static_cast<double>(static_cast<std::int64_t>(left)), work);
    room -= left;
  }
  scales_[0].filled = scales_[0].window - room;
}

std::vector<Window> Timeline::finish() {
  if (scales_[0].filled > 0 && (keeps_ == Keeps::kAll || scales_[0].closed.empty()))
    close_window(0);
  return std::move(scales_[0].closed);
}

void Timeline::close_window(std::size_t scale) {
  Scale& open = scales_[scale];
  check_window_count(open.closed.size() + 1);
  const Peak peak =
      peak_of(open.work, static_cast<double>(open.filled), layout_.cluster().fair_shares());
  if (keeps_ == Keeps::kWorst && !open.closed.empty() && peak.load > open.closed[0].peak_load)
    open.closed.clear();
  if (keeps_ == Keeps::kAll || open.closed.empty())
    open.closed.push_back({open.filled, peak.load, peak.node, open.start});

  if (automatic_) {
    if (scale + 1 == scales_.size()) {
      scales_.push_back({.window = 2 * open.window, .work = std::vector<double>(open.work.size())});
    }
    Scale& longer = scales_[scale + 1];
    std::ranges::transform(longer.work, open.work, longer.work.begin(), std::plus());
    longer.filled += open.filled;
    if (!longer.start) longer.start = open.start;
    if (longer.filled == longer.window) close_window(scale + 1);
  }
  std::ranges::fill(open.work, 0);
  open.filled = 0;
  open.start.reset();
}

}  // namespace skewbench
