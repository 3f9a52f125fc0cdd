#pragma once

#include <skewbench/core/parallel.h>
#include <skewbench/harness/observe/slot_table.h>
#include <skewbench/harness/observe/trace_spool.h>
#include <skewbench/harness/report/results_folder.h>

#include <memory>
#include <string>
#include <vector>

namespace skewbench::observe {

/// What a cluster's masters said of one stretch of time.
struct Observation {
  std::string node_list;  ///< CLUSTER NODES.
  SlotTable by_slot;      ///< The columns that every master gave, and a capture's `requests`.
  std::unique_ptr<TraceSpool> trace;  ///< Null without a capture.
  std::vector<std::string> notes;
  /// If the masters ran commands, and nothing says on which slots: what is known of them.
  std::string unplaced_traffic;

  /// For a results folder. They refer to this.
  std::vector<FolderTable> files() const;
  /// The first measure that it has figures of, or with `loaded` any load in. Empty if there is
  /// none.
  std::string first_measure(bool loaded) const;
};

/// Watches the cluster that `entry` is in, and only reads. Throws RunError if a master cannot be
/// asked, or if anything happens that would make the figures wrong.
Observation observe_cluster(const Address& entry, const ServerAccess& access, Seconds length,
                            bool with_capture, const Resources& resources);

}  // namespace skewbench::observe
