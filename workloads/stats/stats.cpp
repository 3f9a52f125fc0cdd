#include <skewbench/core/byte_source.h>
#include <skewbench/core/csv_file.h>
#include <skewbench/core/error.h>
#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/workloads/stats/stats.h>
#include <skewbench/workloads/stats/stats_file.h>

#include <algorithm>
#include <map>

namespace skewbench {
namespace {

bool is_counter(std::size_t field) { return info_of(kStatsFields[field].measure).is_traffic; }

/// The files of one moment, summed by partition.
struct StatsSnapshot {
  struct Entry {
    decltype(StatsRow::values) values;
    std::size_t file = 0;  ///< The first that names the partition.
  };

  std::vector<StatsFile> files;
  std::map<PartitionId, Entry> entries;

  /// As in `a.json: slot 12`.
  std::string place_of(PartitionId partition) const {
    const StatsFile& file = files[entries.at(partition).file];
    return fmt::format("{}: {} {}", file.name, file.are_slots ? "slot" : "partition", partition);
  }
};

/// A replica that nobody reads applies its master's writes and answers none.
bool is_idle_replica(const StatsFile& file, const std::vector<StatsFile>& all) {
  const auto sent_nothing = [](const StatsFile& some) {
    return std::ranges::all_of(some.rows, [](const StatsRow& row) {
      return row.values[*stats_field_named("bytes_out")] == 0;
    });
  };
  return sent_nothing(file) && std::ranges::any_of(all, [&](const StatsFile& master) {
           return !sent_nothing(master) &&
                  std::ranges::equal(file.rows, master.rows, {}, &StatsRow::partition,
                                     &StatsRow::partition);
         });
}

void add_to_snapshot(StatsFile file, StatsSnapshot& snapshot) {
  for (const StatsFile& other : snapshot.files) {
    if (other.rows == file.rows) {
      throw RunError("{} has the same figures as {}; give each once", file.name, other.name);
    }
  }
  for (const StatsRow& row : file.rows) {
    auto& entry =
        snapshot.entries
            .try_emplace(row.partition, StatsSnapshot::Entry{.file = snapshot.files.size()})
            .first->second;
    for (std::size_t field = 0; field < kStatsFields.size(); ++field) {
      if (!row.values[field]) continue;
      const std::uint64_t earlier = entry.values[field].value_or(0);
      // Nothing in the files tells a replica that is read from a later snapshot of its master.
      if (entry.values[field] &&
          (file.is_reply || (!is_counter(field) && earlier > 0 && row.values[field] > 0))) {
        throw RunError(
            "{} is also in {}, and would count twice; give one file for each master and none for "
            "replicas, with earlier snapshots under --stats-before",
            snapshot.place_of(row.partition), file.name);
      }
      if (earlier > INT64_MAX - *row.values[field]) {
        throw RunError("{} sums to more than 2^63", snapshot.place_of(row.partition));
      }
      entry.values[field] = earlier + *row.values[field];
    }
  }
  snapshot.files.push_back(std::move(file));
}

StatsSnapshot read_snapshot(const std::vector<std::string>& paths,
                            std::vector<std::string>& notes) {
  std::vector<StatsFile> files;
  files.reserve(paths.size());
  for (const std::string& path : paths)
    files.push_back(parse_stats_file(read_text_file(path), input_name(path)));
  StatsSnapshot snapshot;
  for (const StatsFile& file : files) {
    if (is_idle_replica(file, files)) {
      notes.push_back(fmt::format(
          "{} is left out: it has the slots of another file and sent nothing, as a replica does",
          file.name));
      continue;
    }
    if (!file.unused_columns.empty()) {
      notes.push_back(
          fmt::format("{}: not read as load: {}", file.name, joined(file.unused_columns, ", ")));
    }
    add_to_snapshot(file, snapshot);
  }
  return snapshot;
}

/// A slot that moves starts again from zero. It shows as two replies that only partly overlap.
void refuse_moved_slots(const StatsSnapshot& before, const StatsSnapshot& after) {
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> shared;
  for (const auto& [slot, entry] : after.entries) {
    const auto earlier = before.entries.find(slot);
    if (earlier != before.entries.end()) ++shared[{earlier->second.file, entry.file}];
  }
  if (before.entries.size() != after.entries.size()) return;
  for (const auto& [files, slots] : shared) {
    const StatsFile& from = before.files[files.first];
    const StatsFile& to = after.files[files.second];
    if (from.is_reply && to.is_reply && slots < std::max(from.rows.size(), to.rows.size())) {
      throw RunError(
          "{} and {} share only some of their slots, so slots have moved, which resets their "
          "counters; take both snapshots again",
          from.name, to.name);
    }
  }
}

void subtract_snapshot(const StatsSnapshot& before, StatsSnapshot& after) {
  std::string first_fall;
  bool has_counters = false;
  bool has_risen = false;
  for (auto& [partition, entry] : after.entries) {
    const auto found = before.entries.find(partition);
    for (std::size_t field = 0; field < kStatsFields.size(); ++field) {
      if (!is_counter(field) || !entry.values[field]) continue;
      std::uint64_t& now = *entry.values[field];
      const std::string_view name = after.files[entry.file].is_reply
                                        ? kStatsFields[field].server_name
                                        : kStatsFields[field].heading;
      const auto then = found == before.entries.end() ? std::nullopt : found->second.values[field];
      if (!then && now > 0) {
        throw RunError("{} has no {} in --stats-before; take both snapshots in the same way",
                       after.place_of(partition), name);
      }
      if (then > now && first_fall.empty()) {
        first_fall = fmt::format("{}: {} fell from {} to {}", after.place_of(partition), name,
                                 with_commas(*then), with_commas(now));
      }
      now -= std::min(now, then.value_or(0));
      has_counters = true;
      has_risen = has_risen || now > 0;
    }
  }
  if (!first_fall.empty()) {
    throw RunError("{}; {}", first_fall,
                   has_risen ? "a restart, failover, slot move or CONFIG RESETSTAT reset the "
                               "counters, so take both snapshots again"
                             : "the counters were reset, or --stats-before is the later snapshot");
  }
  if (!has_risen) {
    throw RunError("{}: {}", after.files[0].name,
                   has_counters
                       ? "no counter has risen since --stats-before"
                       : "keys and stored bytes are no counters; leave out --stats-before");
  }
  refuse_moved_slots(before, after);
}

/// A measure that only some partitions have would make the others look idle.
void take_measure(const MeasureInfo& measure, const StatsSnapshot& snapshot,
                  PartitionStats& stats) {
  std::optional<PartitionId> lacking;
  bool is_anywhere = false;
  std::uint64_t total = 0;
  for (const auto& [partition, entry] : snapshot.entries) {
    bool is_here = false;
    for (std::size_t field = 0; field < kStatsFields.size(); ++field) {
      if (kStatsFields[field].measure != measure.measure || !entry.values[field]) continue;
      is_here = is_anywhere = true;
      stats.loads[partition].*measure.amount += *entry.values[field];
      total += *entry.values[field];
      if (total > INT64_MAX) {
        throw RunError("{} takes the {} past 2^63", snapshot.place_of(partition), measure.noun);
      }
    }
    if (!is_here && !lacking) lacking = partition;
  }
  stats.has[measure.measure] = !lacking;
  if (!is_anywhere || !lacking) return;
  for (Load& load : stats.loads) load.*measure.amount = 0;
  stats.notes.push_back(fmt::format("{} has no figure for {}, so that is left out for all",
                                    snapshot.place_of(*lacking), measure.noun));
}

}  // namespace

PartitionStats read_stats(const std::vector<std::string>& paths,
                          const std::vector<std::string>& before) {
  if (paths.empty()) throw UsageError("there is no file of statistics to read; give --stats");
  PartitionStats stats;
  StatsSnapshot snapshot = read_snapshot(paths, stats.notes);
  if (!before.empty()) subtract_snapshot(read_snapshot(before, stats.notes), snapshot);

  stats.are_slots = std::ranges::any_of(snapshot.files, &StatsFile::are_slots);
  for (const auto& entry : snapshot.entries) stats.listed.push_back(entry.first);
  stats.loads.resize(stats.listed.back() + 1);
  for (const MeasureInfo& measure : kMeasures) take_measure(measure, snapshot, stats);
  if (std::ranges::count(stats.has.values, true) == 0) {
    throw RunError("the files have no measure in common: {} differs from {}",
                   snapshot.files.back().name, snapshot.files[0].name);
  }

  if (std::ranges::none_of(snapshot.files, &StatsFile::is_reply)) return stats;
  if (!stats.has[Measure::kCpu] && !stats.has[Measure::kBytes]) {
    stats.notes.emplace_back(
        "the slot statistics count no traffic; for that, set cluster-slot-stats-enabled on every "
        "master");
  } else if (before.empty()) {
    stats.notes.emplace_back(
        "slot counters run from each server's start or last reset; for today's load, give an "
        "earlier snapshot with --stats-before");
  }
  return stats;
}

}  // namespace skewbench
