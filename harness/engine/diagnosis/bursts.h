#pragma once

#include <skewbench/harness/engine/diagnosis.h>
#include <skewbench/strategies/layout.h>
#include <skewbench/workloads/workload.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace skewbench {

/// A number for each key that depends on all of it, as a placement's hash need not.
void identify_keys(std::span<const std::string_view> keys, std::vector<std::uint32_t>& ids);

/// Finds a Burst in one pass. Windows are those of `window_peak_load`, or a sixteenth of that in a
/// stream that is too short for eight of them.
class BurstFinder {
 public:
  /// `write_share` is for blocks that do not record their writes. Keeps a reference to `layout`.
  BurstFinder(const Layout& layout, double write_share);

  /// `ids` are from identify_keys(), and `holders` are as for a Timeline.
  void add(const KeyBlock& block, std::span<const std::uint32_t> ids,
           std::span<const NodeId> holders);
  std::optional<Burst> finish();

 private:
  /// A majority vote among the keys whose ids lead here. It finds any key that matters to a node.
  struct Ballot {
    std::uint32_t id = 0;
    std::uint32_t name = 0;  // One more than its place in `names`, once it has come a few times.
    std::uint64_t lead = 0;
    std::uint64_t requests = 0;
  };

  struct WindowSeries {
    std::uint64_t window = 0;
    Burst open;
    double squares = 0;  // Of the open window's rows, each of which chance moves as a whole.
    std::vector<double> work;
    std::vector<Ballot> ballots;
    std::vector<std::string> names;

    std::uint64_t seen = 0;
    std::vector<double> all_work;
    std::vector<float> peaks;
    Burst worst;
    double worst_draws = 0;
  };

  template <class Charge>
  void add_rows(const KeyBlock& block, std::span<const std::uint32_t> ids, WindowSeries& series,
                const Charge& charge);
  void close_window(WindowSeries& series) const;
  void name_key(const WindowSeries& series, Burst& burst) const;

  const Layout& layout_;
  double write_share_;
  std::optional<std::int64_t> first_time_;
  std::vector<WindowSeries> series_;  // The long one, and the short one while it may be wanted.
};

}  // namespace skewbench
