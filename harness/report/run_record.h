#pragma once

#include <skewbench/harness/engine/parts.h>
#include <skewbench/harness/version.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace skewbench {

/// Raised, with a migration, whenever a folder written before would no longer open whole.
inline constexpr int kResultsFormatVersion = 1;
inline constexpr std::string_view kRunRecordFile = "run.json";

/// The processor that the timings were taken on.
struct Machine {
  std::string cpu;
  std::string vector_level;
};

Machine this_machine();

/// What run.json says of the tables beside it.
struct RunRecord {
  std::vector<std::string> command;
  std::string sweep;  ///< A digest of all that decides the results, which its parts have in common.
  std::uint64_t scenarios = 0;  ///< Of the whole sweep.
  SweepPart part;
  std::vector<std::string> notes;
  std::string version = std::string(program_version());
  Machine machine = this_machine();
  int format = kResultsFormatVersion;
  // ResultsFolder fills these in.
  std::map<std::string, std::uint64_t> table_bytes;  ///< By table.
  std::map<std::string, std::string> checksums;      ///< By file. Release 0.1.0 wrote none.

  /// The names of the files that the run wrote beside run.json.
  std::vector<std::string> files() const;
};

/// XXH3 in 16 hex digits, as `xxhsum -H3` gives it.
std::string file_checksum(const std::filesystem::path& file);

std::string run_json(const RunRecord& record);

/// Throws RunError if the folder has no run.json that this version can read.
RunRecord read_run_record(const std::filesystem::path& folder);

}  // namespace skewbench
