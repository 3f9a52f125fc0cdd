#pragma once

#include <skewbench/harness/catalogs.h>
#include <skewbench/harness/engine/source_run.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace skewbench {

/// One scenario, not simulated but counted with a diagnosis and Needs::remedies, on which remedies
/// are tried.
struct Patient {
  const Result& result;
  const Layout& layout;  ///< At step 0.
  OpenSource& source;
  const Catalogs& catalogs;
  const Resources& resources;

  /// The worst window, if that is the trouble and remedies are to be judged by theirs; else null.
  const Burst* burst() const {
    return result.diagnosis->cause == Cause::kBursts ? &*result.diagnosis->burst : nullptr;
  }
};

/// Tries what the system admits, and keeps the best of each kind that takes over 2% off the busiest
/// node, in its worst window if there are bursts, the best first. Nothing if the input lacks some
/// node's load. Kinds that were too large to try are named in `notes`.
std::optional<std::vector<Remedy>> find_remedies(const Patient& patient,
                                                 std::vector<std::string>& notes);

/// The highest peak load among windows of the burst's length. As in finding that, a last one counts
/// unless it is very short.
double worst_window_load(std::span<const Window> windows, const Burst& burst);

/// Sets the `window_change` of each remedy from its `peak_change` and its layout, if there is a
/// burst.
void judge_windows(const Patient& patient, std::span<Remedy> remedies, std::vector<Layout> layouts);

// Each of these gives what it tried, helpful or not.

/// More nodes, a more even strategy, keys without their tags, and reads from replicas.
std::vector<Remedy> try_other_layouts(const Patient& patient, std::vector<std::string>& notes);
/// What each mitigation of the catalog offers as first aid, in its steady state.
std::vector<Remedy> try_mitigations(const Patient& patient, std::vector<std::string>& notes);

}  // namespace skewbench
