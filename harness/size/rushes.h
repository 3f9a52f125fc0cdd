#pragma once

#include <skewbench/harness/size/sizing.h>
#include <skewbench/model/replay.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace skewbench {

/// Looks for the moments in which a node has more to do than the mean load gives it.
class RushFinder {
 public:
  /// Null if the traffic has no such moments, or if they cannot be followed, which `notes` then
  /// says. `probe` is a count of the source, which has kept its order and outlives the finder.
  static std::unique_ptr<RushFinder> of(const OpenSource& source, const Result& probe,
                                        const Resources& resources,
                                        std::vector<std::string>& notes);

  RushFinder(std::unique_ptr<Replay> replay, const Result& probe, const Resources& resources);

  /// For each layout, the windows in which a node gets the most requests a second, unless that is
  /// only chance. Windows are cut for so many `nodes`.
  std::vector<Rush> worst_on(std::span<const Layout> layouts, NodeId nodes) const;
  OpenSource traffic_of(const Rush& rush) const;

 private:
  /// Passes over a window whose peak load times its requests is under `least_work`.
  std::vector<Rush> worst_in_windows(std::span<const Layout> layouts, std::uint64_t wanted,
                                     std::uint64_t least_work) const;

  std::unique_ptr<Replay> replay_;
  Result probe_;
  Resources resources_;
  bool is_timed_;  // It spans enough seconds for windows to go by them.
};

}  // namespace skewbench
