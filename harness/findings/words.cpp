#include <skewbench/harness/findings/words.h>
#include <skewbench/harness/report/grid.h>
#include <skewbench/strategies/logs.h>

#include <cmath>

namespace skewbench::findings {
namespace {

template <class Choose>
std::string abridged(const std::string& spec, const Choose& choose) {
  try {
    return printable(choose().short_spec());
  } catch (const UsageError&) {
    return printable(spec);  // A trace, or a component that this program lacks.
  }
}

}  // namespace

std::string whole(double number) { return with_commas(std::llround(number)); }

std::string two_decimals(double number) { return fmt::format("{:.2f}", number); }

std::string counted(double count, std::string_view noun) {
  return fmt::format("{} {}{}", whole(count), noun, std::llround(count) == 1 ? "" : "s");
}

std::string range_text(double low, double high) {
  const std::string from = two_decimals(low);
  return from == two_decimals(high) ? from : from + " to " + two_decimals(high);
}

std::string listed(std::vector<std::string> items) {
  if (items.size() < 2) return joined(items, "");
  const std::string last = items.back();
  items.pop_back();
  return joined(items, ", ") + " and " + last;
}

std::string sentences(std::vector<std::string> parts) {
  std::erase(parts, "");
  return joined(parts, " ");
}

std::string name_in(const SheetRow& row, std::string_view column) {
  return short_name(row.text(column));
}

std::string command_in(const SheetRow& row) { return printable(row.cell("command")); }

std::string node_in(const SheetRow& row, std::string_view column, const SystemRules& system) {
  // Whole, since the names of hosts often differ only in the middle.
  const std::string name = printable(row.text(column));
  return system.node == "node" || name.starts_with("node-") || name.starts_with(system.node)
             ? name
             : fmt::format("{} {}", system.node, name);
}

std::string node_called(std::string_view name, const SystemRules& system) {
  return try_word(name) ? fmt::format("{} {}", system.node, name) : std::string(name);
}

bool repartitions_log(const SheetRow& step, const SystemRules& system) {
  // Where partitions are dealt, a change of nodes moves them whole.
  const std::string_view change = step.cell("change");
  const bool only_deals = step.has("partitions") && !change.starts_with("partitions=") &&
                          !change.starts_with("strategy=") && !change.starts_with("hash=") &&
                          !change.starts_with("cluster=");
  return is_log(system) && step["moved_key_share"] > 0 && !only_deals;
}

std::optional<MitigationStack> mitigations_in(const SheetRow& summary, const Catalogs& catalogs) {
  try {
    return choose_mitigations(catalogs.mitigations, summary.text("mitigation"));
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

std::string axis_in(const SheetRow& summary, std::string_view column, const Catalogs& catalogs) {
  if (!summary.has(column) || column == "seed" || column == "layout") return "";
  const std::string text = summary.text(column);
  if (column == "workload")
    return abridged(text, [&] { return choose_mixture(catalogs.workloads, text); });
  if (column == "strategy") return abridged(text, [&] { return catalogs.strategies.choose(text); });
  if (column == "writes") return percent(summary[column]);
  if (column == "rho") return fmt::format("{:.4g}", summary[column]);
  if (column == "key_encoding" && text == "text") return "";
  if (column == "mitigation") {
    if (const auto stack = mitigations_in(summary, catalogs)) return printable(stack->short_spec());
  }
  if (column == "partitions") {
    const auto strategy = catalogs.strategies.find(split(summary.cell("strategy"), ':')[0]);
    if (strategy && strategy->system.partitions > 0) return "";
  }
  const auto number = try_real(text);
  return number && *number == std::round(*number) ? whole(*number) : printable(text);
}

}  // namespace skewbench::findings
