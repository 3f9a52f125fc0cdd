#pragma once

#include <skewbench/workloads/traces/records/line_block.h>
#include <skewbench/workloads/traces/records/record_rows.h>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace skewbench {

/// Does for the columns of a block what RecordRows::add() does for each record.
class BlockRows {
 public:
  BlockRows(RecordRows& rows, LineBlock& block) : rows_(rows), block_(block) {
    writes_.fill(rows.shape_.are_writes);
  }

  /// For columns that have just been cut. Marks the lines that add() could not take as odd, and
  /// counts nothing.
  void prepare();
  /// Adds lines that are not odd. Returns what a totals row would sum of each, if there is a count
  /// or a size.
  std::span<const std::uint64_t> add(std::size_t first, std::size_t last);

 private:
  using Numbers = ForEachLine<std::uint64_t>;

  void find_http_keys();
  void split_requests(const Cells& requests);
  void mend_http_key(std::size_t line);
  void read_numbers(const Cells& texts, Numbers& numbers, bool may_be_missing);
  void read_operations(const Cells& names);
  void read_times(std::size_t first, std::size_t last);

  RecordRows& rows_;
  LineBlock& block_;
  const Cells* keys_ = nullptr;
  const Cells* ops_ = nullptr;
  Cells http_keys_;
  Cells methods_;
  Numbers counts_{};

  Numbers sizes_{};
  Numbers writes_{};
  ForEachLine<std::int64_t> times_{};
  ForEachLine<ClientHash> clients_{};
  bool lacks_some_ = false;  // Keys, sizes or known operations.
  // The first few operations, as their name_word().
  std::array<std::uint64_t, 2> known_reads_{};
  std::array<std::uint64_t, 2> known_writes_{};
};

}  // namespace skewbench
