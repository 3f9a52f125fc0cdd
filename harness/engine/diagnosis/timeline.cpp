#include <skewbench/harness/engine/diagnosis/timeline.h>
#include <skewbench/harness/engine/result_details.h>
#include <skewbench/model/evenness.h>

#include <algorithm>
#include <functional>

namespace skewbench {
namespace {

std::vector<HeatCell> busiest_of(std::span<const double> by_partition, const Layout& layout) {
  constexpr std::size_t kBusiest = 32;
  std::vector<HeatCell> busiest;
  for (PartitionId partition = 0; partition < by_partition.size(); ++partition) {
    const auto requests = static_cast<std::uint64_t>(by_partition[partition]);
    if (requests <= (busiest.size() < kBusiest ? 0 : busiest.back().requests)) continue;
    if (busiest.size() == kBusiest) busiest.pop_back();
    busiest.insert(std::ranges::upper_bound(busiest, requests, std::greater(), &HeatCell::requests),
                   {partition, layout.live_assignment().row(partition)[0], requests});
  }
  return busiest;
}

}  // namespace

std::uint64_t window_for(std::uint64_t requests, std::uint64_t chosen) {
  if (chosen == 0) return doubled_window(requests, 0);
  check_window_count(requests / chosen);
  return chosen;
}

Timeline::Timeline(const Layout& layout, double write_share, std::uint64_t window, Keeps keeps,
                   double seconds)
    : layout_(layout),
      write_share_(write_share),
      sums_(layout.cluster().size(),
            {.requests = window_for(0, window),
             .seconds = seconds,
             .doubles = window == 0 && seconds == 0,
             .skips_repeats = keeps == Keeps::kWorst},
            [&layout, window, keeps](auto work, std::uint64_t requests, auto time, auto& closed) {
              const Peak peak =
                  peak_of(work, static_cast<double>(requests), layout.cluster().fair_shares());
              Window now{requests, peak.load, peak.node, time};
              if (keeps == Keeps::kWorst && !closed.empty()) {
                now.peak_load = peak_over_length(now, window);
                if (now.peak_load <= closed[0].peak_load) return;
                closed.clear();
              }
              closed.push_back(now);
            }) {}

void Timeline::add(const KeyBlock& block, std::span<const NodeId> holders) {
  with_charge(layout_, write_share_, block, holders, width_for(layout_),
              [&](const auto& charge) { sums_.add(block, charge); });
}

HeatCounter::HeatCounter(const Layout& layout, std::uint64_t window)
    : layout_(layout),
      sums_(layout.assignment().size(), {.requests = window_for(0, window), .doubles = true},
            [&layout](auto by_partition, std::uint64_t requests, auto time, auto& closed) {
              closed.push_back({requests, time, busiest_of(by_partition, layout)});
            }) {}

void HeatCounter::add(const KeyBlock& block, std::span<const KeyHash> hashes) {
  partitions_.resize(block.keys.size());
  layout_.partition(block.keys, hashes, partitions_);
  sums_.add(block,
            [partitions = partitions_.data()](std::size_t row, double requests, double* bins) {
              bins[partitions[row]] += requests;
            });
}

}  // namespace skewbench
