#include <skewbench/core/text.h>
#include <skewbench/core/vectorized.h>
#include <skewbench/harness/report/key_listing.h>
#include <skewbench/strategies/simulation/simulation.h>
#include <skewbench/workloads/sorted_counts.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

namespace skewbench {
namespace {

/// Writes each key of a block once for each of its requests.
class LinePrinter {
 public:
  explicit LinePrinter(Output& out) : out_(out), for_a_person_(out.is_terminal()) {}

  void print(const KeyBlock& block) {
    for (std::size_t i = 0; i < block.keys.size(); ++i) {
      if (for_a_person_) shown_ = escaped(block.keys[i]);
      const std::string_view key = for_a_person_ ? shown_ : block.keys[i];
      if (key.empty() && !for_a_person_) refuse(key);
      if (block.requests[i] > 1) check_replay_length(block.requests[i]);
      for (std::uint64_t request = 0; request < block.requests[i]; ++request) add_line(key, block);
    }
    flush(block);
  }

 private:
  [[noreturn]] static void refuse(std::string_view key) {
    throw RunError("the key {} is empty or holds a line break; only --counts can write it",
                   in_quotes(key));
  }

  void add_line(std::string_view key, const KeyBlock& block) {
    if (used_ + key.size() >= text_.size()) {
      flush(block);
      text_.resize(std::max(text_.size(), key.size() + 1));
    }
    *std::ranges::copy(key, &text_[used_]).out = '\n';
    used_ += key.size() + 1;
    ++lines_;
  }

  /// Counting the line breaks in all the text is far quicker than searching each key.
  void flush(const KeyBlock& block) {
    const std::string_view text(text_.data(), std::exchange(used_, 0));
    const std::uint32_t breaks = vectorized([text] {
      std::uint32_t found = 0;
      for (const char c : text) found += (c == '\n') | (c == '\r');
      return found;
    });
    if (breaks != std::exchange(lines_, 0)) {
      refuse(*std::ranges::find_if(block.keys, [](std::string_view key) {
        return key.find_first_of("\r\n") != std::string_view::npos;
      }));
    }
    out_.write(text);
  }

  Output& out_;
  bool for_a_person_;
  std::string shown_;
  std::vector<char> text_ = std::vector<char>(std::size_t{64} << 10);
  std::size_t used_ = 0;
  std::uint32_t lines_ = 0;
};

/// Rows of keys that read back as a trace, with what the workload says of their sizes and writes.
class KeyRows {
 public:
  KeyRows(const Source& source, bool with_counts)
      : has_counts_(with_counts),
        has_sizes_(source.options.sizes.has_value()),
        has_writes_(source.generator && source.generator->has_writes()) {}

  bool has_only_keys() const { return !has_counts_ && !has_sizes_ && !has_writes_; }

  std::vector<std::string_view> columns() const {
    std::vector<std::string_view> names{"key_escaped"};
    if (has_counts_) names.emplace_back("count");
    if (has_sizes_) names.emplace_back("size");
    if (has_writes_) names.emplace_back("op");
    return names;
  }

  /// A key has a row for its reads and one for its writes.
  template <class Take>
  void split(const KeyBlock& block, const Take& take) const {
    for (std::size_t i = 0; i < block.keys.size(); ++i) {
      const std::uint64_t requests = block.requests[i];
      if (requests == 0) continue;
      const std::uint64_t size = has_sizes_ ? block.bytes[i] / requests : 0;
      const std::uint64_t writes = has_writes_ ? block.writes[i] : 0;
      if (writes < requests) take(CountedKey{block.keys[i], requests - writes, size, false});
      if (writes > 0) take(CountedKey{block.keys[i], writes, size, true});
    }
  }

  void write(const CountedKey& row, TableWriter& writer) const {
    std::array<Cell, 4> cells{row.key};
    std::size_t used = 1;
    if (has_counts_) cells[used++] = row.requests;
    if (has_sizes_) cells[used++] = row.size;
    if (has_writes_) cells[used++] = std::string_view(row.is_write ? "write" : "read");
    writer.add(std::span(cells).first(used));
  }

 private:
  bool has_counts_;
  bool has_sizes_;
  bool has_writes_;
};

}  // namespace

bool lists_bare_keys(const Source& source) { return KeyRows(source, false).has_only_keys(); }

WorkloadTotals list_requests(const Source& source, Format format, Output& out,
                             const Resources& resources) {
  if (lists_bare_keys(source)) {
    LinePrinter printer(out);
    WorkloadTotals totals = source.open()->scan(
        {.ordered = [&](const KeyBlock& block) { printer.print(block); }}, resources);
    out.flush();
    return totals;
  }
  const KeyRows rows(source, false);
  TableWriter writer(out, format, rows.columns());
  const auto print = [&](const KeyBlock& block) {
    rows.split(block, [&](const auto& row) { rows.write(row, writer); });
  };
  WorkloadTotals totals = source.open()->scan({.ordered = print}, resources);
  writer.finish();
  return totals;
}

WorkloadTotals list_counts(const Source& source, Format format, Output& out,
                           const Resources& resources, const std::function<void()>& counted) {
  const KeyRows rows(source, true);
  SortedCounts sorted(resources.threads);
  std::atomic<std::uint64_t> bytes = 0;
  const auto collect = [&](const KeyBlock& block, unsigned worker) {
    std::size_t more = 0;
    rows.split(block, [&](const auto& row) { more += sorted.add(row, worker); });
    if (block.partial || (bytes += more) > resources.memory) {
      throw RunError("the table of counts does not fit in --memory; raise it");
    }
  };
  WorkloadTotals totals = source.open()->scan({.counted = collect}, resources);
  counted();
  TableWriter writer(out, format, rows.columns());
  sorted.visit_in_order([&](const auto& row) { rows.write(row, writer); });
  writer.finish();
  return totals;
}

}  // namespace skewbench
