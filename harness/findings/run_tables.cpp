#include <skewbench/harness/findings/run_tables.h>
#include <skewbench/harness/report/run_record.h>
#include <skewbench/harness/report/tables.h>

namespace skewbench::findings {
namespace {

bool is_read_whole(std::string_view table) { return table == "summary" || table == "movement"; }

/// Timings and later steps only leave cells empty.
bool suffices(const Needs& had, const Needs& wanted) {
  return std::ranges::all_of(
      std::array{&Needs::flows, &Needs::hot_keys, &Needs::diagnosis, &Needs::partitions,
                 &Needs::timeline, &Needs::patterns, &Needs::remedies},
      [&](auto need) { return had.*need || !(wanted.*need); });
}

Output output_into(Sheet& sheet) {
  return Output::into([&sheet](std::string_view rows) {
    TextLines text(rows);
    sheet.read(text.lines);
  });
}

}  // namespace

RunTables::RunTables(std::span<const Result> results, const Needs& needs,
                     std::vector<std::string> command, const Catalogs& catalogs)
    : catalogs_(catalogs), command_(std::move(command)) {
  read_ = [=](std::string_view name, const Scenarios& only, Sheet& sheet) {
    const auto table = result_tables().find(name);
    if (!table || !suffices(needs, table->needs)) return;
    Output out = output_into(sheet);
    if (name == "summary") return write_table(*table, results, Format::kCsv, out);
    std::vector<Result> wanted;
    for (const Result& result : results) {
      if (!only.empty() && !only.contains(result.scenario.number)) continue;
      if (name == "movement" && (result.steps.size() == 1 || !result.has_work_at(1))) continue;
      wanted.push_back(result);
      // No finding looks at the nodes of later, untimed steps, and they may be millions.
      if (name == "load") wanted.back().steps.resize(result.scenario.is_timed() ? 2 : 1);
    }
    write_table(*table, wanted, Format::kCsv, out);
  };
}

RunTables::RunTables(std::vector<FolderTable> tables, std::vector<std::string> notes,
                     const Catalogs& catalogs)
    : catalogs_(catalogs), notes_(std::move(notes)) {
  read_ = [tables = std::move(tables)](std::string_view name, const Scenarios& /*only*/,
                                       Sheet& sheet) {
    Output out = output_into(sheet);
    if (const auto table = std::ranges::find(tables, name, &FolderTable::name);
        table != tables.end())
      table->write(out);
  };
}

RunTables::RunTables(const std::filesystem::path& folder, const Catalogs& catalogs)
    : catalogs_(catalogs) {
  const RunRecord record = read_run_record(folder);
  command_ = record.command;
  notes_ = record.notes;
  if (!record.table_bytes.contains("summary") && !record.table_bytes.contains("live"))
    throw RunError("it has no results to report on; give a folder of a run, advise or live");
  for (const auto& [table, bytes] : record.table_bytes) {
    const std::string file = table + ".csv";
    if (!std::filesystem::is_regular_file(folder / file))
      throw RunError("{} is missing; copy the folder again", file);
    const auto checksum = record.checksums.find(file);
    if (std::filesystem::file_size(folder / file) != bytes ||
        (checksum != record.checksums.end() && checksum->second != file_checksum(folder / file))) {
      changed_.push_back(file);
    }
  }
  read_ = [=](std::string_view name, const Scenarios& /*only*/, Sheet& sheet) {
    if (!record.table_bytes.contains(std::string(name))) return;
    const std::string file = fmt::format("{}.csv", name);
    reading(file, [&] {
      FileSource source(folder / file);
      InputBuffer buffer(source);
      LineReader lines(buffer);
      sheet.read(lines);
      if (!sheet.exists()) throw InputError("it is empty");
    });
  };
  for (const SheetRow& row : (*this)["summary"].rows()) {
    if (row.has("peak_load") && (*this)["summary"].rows_of(row.scenario()).size() == 1) continue;
    throw RunError("summary.csv is damaged: a row is cut or doubled");
  }
}

const Sheet& RunTables::operator[](std::string_view table) const {
  if (const auto known = sheets_.find(table); known != sheets_.end()) return known->second;
  const Scenarios only = is_read_whole(table) ? Scenarios() : focus_;
  Sheet& sheet = sheets_.try_emplace(std::string(table), table, only).first->second;
  read_(table, only, sheet);
  return sheet;
}

void RunTables::focus_on(Scenarios scenarios) {
  focus_ = std::move(scenarios);
  std::erase_if(sheets_, [](const auto& entry) { return !is_read_whole(entry.first); });
}

std::optional<std::string> RunTables::option(std::string_view name) const {
  for (std::size_t i = 0; i < command_.size(); ++i) {
    if (command_[i] == name && i + 1 < command_.size()) return command_[i + 1];
    if (command_[i].starts_with(fmt::format("{}=", name)))
      return command_[i].substr(name.size() + 1);
  }
  return std::nullopt;
}

Rows ScenarioTables::nodes() const {
  Rows first = rows("load");
  std::erase_if(first, [](const SheetRow& row) { return !row.is("step", "0"); });
  return first;
}

Rows ScenarioTables::hotspots(std::string_view kind, const MeasureInfo& measure) const {
  Rows found = rows("hotspots");
  std::erase_if(found, [&](const SheetRow& row) {
    return !row.is("kind", kind) || !row.is("by", measure.name);
  });
  return found;
}

const MeasureInfo& ScenarioTables::by() const {
  const auto* const found = std::ranges::find(kMeasures, summary.cell("by"), &MeasureInfo::name);
  return found == kMeasures.end() ? kMeasures[0] : *found;
}

const SystemRules& ScenarioTables::system() const {
  static const SystemRules bare;
  const auto strategy = run.catalogs().strategies.find(split(summary.cell("strategy"), ':')[0]);
  return strategy ? strategy->system : bare;
}

std::optional<double> ScenarioTables::plain_peak() const {
  if (!is_mitigated()) return summary["peak_load"];
  return summary.has("plain_peak") ? std::optional(summary["plain_peak"]) : std::nullopt;
}

}  // namespace skewbench::findings
