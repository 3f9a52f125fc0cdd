#pragma once

#include <skewbench/harness/catalogs.h>
#include <skewbench/harness/engine/result.h>
#include <skewbench/harness/findings/sheet.h>
#include <skewbench/harness/report/results_folder.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <span>

namespace skewbench::findings {

/// The tables of one run, from its folder or from memory. Each is read when it is first wanted.
/// Everything that it is made from must outlive it.
class RunTables {
 public:
  /// It has the tables that `needs` is enough for, just as a folder would hold them.
  RunTables(std::span<const Result> results, const Needs& needs, std::vector<std::string> command,
            const Catalogs& catalogs);
  /// Those that a command has made for its folder.
  RunTables(std::vector<FolderTable> tables, std::vector<std::string> notes,
            const Catalogs& catalogs);
  /// Throws RunError if the folder holds no results.
  RunTables(const std::filesystem::path& folder, const Catalogs& catalogs);

  /// `summary` and `movement` are whole. The others have only the scenarios in focus.
  const Sheet& operator[](std::string_view table) const;
  void focus_on(Scenarios scenarios);

  const Catalogs& catalogs() const { return catalogs_; }
  const std::vector<std::string>& notes() const { return notes_; }
  /// The tables that are no longer as they were written.
  const std::vector<std::string>& changed() const { return changed_; }
  bool is_from(std::string_view command) const {
    return command_.size() > 1 && command_[1] == command;
  }
  /// The value that the command line gave the option, such as `--target`.
  std::optional<std::string> option(std::string_view name) const;

 private:
  const Catalogs& catalogs_;
  std::vector<std::string> command_;
  std::vector<std::string> notes_;
  std::vector<std::string> changed_;
  std::function<void(std::string_view table, const Scenarios& only, Sheet& sheet)> read_;
  Scenarios focus_;
  mutable std::map<std::string, Sheet, std::less<>> sheets_;
};

/// One scenario's part of them.
struct ScenarioTables {
  const RunTables& run;
  SheetRow summary;

  const Rows& rows(std::string_view table) const { return run[table].rows_of(summary.scenario()); }
  /// The rows of `load` before any resize.
  Rows nodes() const;
  /// The rows of `hotspots` of one kind, the largest first.
  Rows hotspots(std::string_view kind, const MeasureInfo& measure) const;

  const MeasureInfo& by() const;
  const SystemRules& system() const;
  bool is_mitigated() const { return !summary.is("mitigation", "none"); }
  bool is_trace() const { return summary.cell("workload").starts_with("trace:"); }
  bool is_stats() const { return summary.cell("workload").starts_with("stats:"); }
  /// The peak load without the mitigation, if the tables have it.
  std::optional<double> plain_peak() const;
};

}  // namespace skewbench::findings
