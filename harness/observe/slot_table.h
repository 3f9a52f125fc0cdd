#pragma once

#include <skewbench/harness/client/connection.h>
#include <skewbench/harness/report/output.h>

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

namespace skewbench::observe {

/// Columns by their names in stats.csv, each with a figure for every slot in question.
using SlotTable = std::map<std::string_view, std::vector<std::uint64_t>>;

/// What CLUSTER SLOT-STATS says of a master's `slots`; empty if it has no such command.
SlotTable read_slot_statistics(Connection& master, std::span<const std::uint16_t> slots);

std::vector<std::uint64_t> count_keys_by_slot(Connection& master,
                                              std::span<const std::uint16_t> slots);

/// Counters become what was added since `before`, and levels stay. Throws RunError if one fell.
SlotTable since(const SlotTable& before, SlotTable after, const Address& master);

/// As CSV, for a table of all slots.
void write_slot_table(const SlotTable& table, Output& out);

}  // namespace skewbench::observe
