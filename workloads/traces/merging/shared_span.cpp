#include <skewbench/workloads/traces/merging/shared_span.h>

#include <fmt/core.h>

#include <algorithm>

namespace skewbench {
namespace {

/// A stretch of up to this share of the span changes no result by much.
constexpr double kSlightStretch = 0.1;
/// A server that should get so many commands gets none about once in 500 million times.
constexpr double kTooManyToMiss = 20;

bool is_too_long_a_silence(const Capture& capture, double seconds) {
  const auto commands = static_cast<double>(capture.commands);
  return commands >= kTooManyToMiss &&
         seconds * 1e9 > static_cast<double>(capture.longest_silence) &&
         seconds * (commands - 1) >= kTooManyToMiss * capture.span.seconds();
}

/// `whole` spans the requests alone: a PING after all traffic has ended makes no capture short.
void share_span(std::span<TracePart* const> group, TimeSpan whole,
                std::vector<std::string>& notes) {
  TimeSpan shared = whole;
  const TracePart* shortest = nullptr;
  double most_lacked = 0;
  for (const TracePart* part : group) {
    const Capture& capture = *part->found.capture;
    // A quiet server's first and last commands say nothing of when its capture ran.
    const auto is_edge = [&](TimeSpan stretch) {
      if (stretch.seconds() <= kSlightStretch * whole.seconds()) return true;
      if (!is_too_long_a_silence(capture, stretch.seconds())) return false;
      if (stretch.seconds() > most_lacked) shortest = part;
      most_lacked = std::max(most_lacked, stretch.seconds());
      return true;
    };
    if (is_edge({whole.first, capture.span.first}))
      shared.first = std::max(shared.first, capture.span.first);
    if (is_edge({capture.span.last, whole.last}))
      shared.last = std::min(shared.last, capture.span.last);
  }
  if (shortest == nullptr) return;

  const std::string lack = fmt::format("{} lacks {:.4g} s of the {:.4g} s that the captures span",
                                       shortest->name, most_lacked, whole.seconds());
  if (shared.seconds() == 0) {
    notes.push_back(lack + "; no span is in all of them, so every request counts");
    return;
  }
  notes.push_back(
      fmt::format("{}, so only the {:.4g} s that they share count", lack, shared.seconds()));
  for (TracePart* part : group) part->counted = shared;
}

}  // namespace

std::vector<std::string> keep_shared_span(std::span<TracePart> parts) {
  std::vector<TracePart*> captures;
  for (TracePart& part : parts) {
    if (part.found.capture && !part.held.empty()) captures.push_back(&part);
  }
  std::ranges::sort(captures, {},
                    [](const TracePart* part) { return std::pair(part->span.first, part); });

  std::vector<std::string> notes;
  for (auto first = captures.begin(), end = first; first != captures.end(); first = end) {
    TimeSpan whole = (*end++)->span;
    for (; end != captures.end() && (*end)->span.first < whole.last; ++end) {
      whole.add((*end)->span.last);
    }
    share_span({first, end}, whole, notes);
  }
  return notes;
}

}  // namespace skewbench
