#include <skewbench/harness/observe/slot_table.h>
#include <skewbench/harness/report/table_writer.h>
#include <skewbench/strategies/systems/slots.h>

#include <algorithm>

namespace skewbench::observe {

SlotTable read_slot_statistics(Connection& master, std::span<const std::uint16_t> slots) {
  static const std::map<std::string_view, std::string_view> columns{
      {"key-count", "keys"},
      {"memory-bytes", "stored_bytes"},
      {"cpu-usec", "cpu_us"},
      {"network-bytes-in", "bytes"},
      {"network-bytes-out", "bytes"}};
  const ServerReply reply =
      master.try_call({"CLUSTER", "SLOT-STATS", "SLOTSRANGE", "0", std::to_string(kSlotCount - 1)});
  if (reply.is_error && reply.text.starts_with("ERR")) return {};
  if (reply.is_error) throw master.refused("CLUSTER SLOT-STATS", reply.text);

  // Each row is `slot, [name, value, ...]`.
  const auto is_row_of = [](const ServerReply& row, std::uint16_t slot) {
    return row.items.size() == 2 && row.items[0].integer == slot;
  };
  if (!std::ranges::equal(reply.items, slots, is_row_of)) {
    throw RunError("{} has other slots than the cluster listed; observe again when no slots move",
                   master.address().text());
  }
  SlotTable table;
  for (std::size_t row = 0; row < slots.size(); ++row) {
    const std::vector<ServerReply>& fields = reply.items[row].items[1].items;
    for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
      const auto column = columns.find(fields[i].text);
      if (column == columns.end()) continue;
      table.try_emplace(column->second, slots.size()).first->second[row] += fields[i + 1].integer;
    }
  }
  return table;
}

std::vector<std::uint64_t> count_keys_by_slot(Connection& master,
                                              std::span<const std::uint16_t> slots) {
  // Other clients wait while a server works through one batch.
  constexpr std::size_t kSlotsInBatch = 512;
  std::vector<std::uint64_t> keys;
  std::vector<ServerCommand> batch;
  for (const std::uint16_t slot : slots) {
    batch.push_back({"CLUSTER", "COUNTKEYSINSLOT", std::to_string(slot)});
    if (batch.size() < kSlotsInBatch && slot != slots.back()) continue;
    for (const ServerReply& count : master.call_all(batch)) keys.push_back(count.integer);
    batch.clear();
  }
  return keys;
}

SlotTable since(const SlotTable& before, SlotTable after, const Address& master) {
  for (const std::string_view counter : {"bytes", "cpu_us"}) {
    if (!before.contains(counter)) after.erase(counter);
    if (!after.contains(counter)) continue;
    for (std::size_t row = 0; std::uint64_t& figure : after.at(counter)) {
      const std::uint64_t earlier = before.at(counter)[row++];
      if (figure < earlier) {
        throw RunError("{} had the counters of a slot reset during the observation; observe again",
                       master.text());
      }
      figure -= earlier;
    }
  }
  return after;
}

void write_slot_table(const SlotTable& table, Output& out) {
  std::vector<std::string_view> names{"slot"};
  for (const std::string_view name : {"requests", "bytes", "cpu_us", "keys", "stored_bytes"}) {
    if (table.contains(name)) names.push_back(name);
  }
  TableWriter writer(out, Format::kCsv, names);
  for (std::uint64_t slot = 0; slot < kSlotCount; ++slot) {
    std::vector<Cell> row{slot};
    for (const std::string_view name : std::span(names).subspan(1)) {
      row.emplace_back(table.at(name)[slot]);
    }
    writer.add(row);
  }
  writer.finish();
}

}  // namespace skewbench::observe
