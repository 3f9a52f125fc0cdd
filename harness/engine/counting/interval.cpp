#include <skewbench/harness/engine/counting/interval.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <stdexcept>
#include <utility>

namespace skewbench {
namespace {

class IntervalWorkload final : public Workload {
 public:
  IntervalWorkload(Interval interval, const Replay& replay, WorkloadTotals totals,
                   std::shared_ptr<Workload> whole)
      : interval_(interval), replay_(replay), totals_(std::move(totals)), whole_(std::move(whole)) {
    totals_.requests = interval.requests;
    totals_.notes.clear();
  }

  WorkloadTotals scan(const Scan& scan, const Resources& resources) override {
    if (scan.ordered) scan_ordered(scan);
    if (!scan.counted) return totals_;
    if (whole_) scan_held_keys(scan, resources);
    if (keys_.empty()) count();

    const std::vector<double> sizes = replay_.request_sizes();
    std::vector<std::uint64_t> bytes;
    if (totals_.bytes) totals_.bytes = 0;
    for (std::size_t first = 0; first < keys_.size(); first += kBlockKeys) {
      const auto part = [&](const auto& all) {
        return std::span(all).subspan(first, std::min(kBlockKeys, all.size() - first));
      };
      replay_.name_keys(part(keys_), names_);
      bytes.resize(totals_.bytes && !sizes.empty() ? part(keys_).size() : 0);
      for (std::size_t i = 0; i < bytes.size(); ++i) {
        bytes[i] =
            std::llround(sizes[keys_[first + i]] * static_cast<double>(requests_[first + i]));
        *totals_.bytes += bytes[i];
      }
      scan.counted({.keys = std::span(names_.keys).first(part(keys_).size()),
                    .requests = part(requests_),
                    .bytes = bytes,
                    .writes = totals_.writes ? part(writes_) : std::span<const std::uint64_t>(),
                    .in_key_sample = false},
                   0);
    }
    return totals_;
  }

  std::unique_ptr<Replay> replay(std::uint64_t /*warmup*/, std::uint64_t /*seed*/,
                                 const Resources& /*resources*/) const override {
    throw std::logic_error("an interval is only counted");
  }

 private:
  /// Calls `take(position, keys, writes)`. There are no writes unless the replay records them.
  template <class Take>
  void read(const Take& take) const {
    std::vector<KeyIndex> keys;
    std::vector<std::uint8_t> writes;
    for (std::uint64_t done = 0; done < interval_.requests; done += keys.size()) {
      const std::uint64_t position = replay_.warmup() + interval_.first + done;
      keys.resize(std::min<std::uint64_t>(kBlockKeys, interval_.requests - done));
      writes.resize(keys.size());
      replay_.read_keys(position, keys);
      if (!replay_.read_writes(position, writes)) writes.clear();
      take(position, keys, writes);
    }
  }

  void count() {
    std::vector<std::uint64_t> requests(replay_.key_count());
    std::vector<std::uint64_t> written(totals_.writes ? requests.size() : 0);
    read([&](std::uint64_t /*position*/, const auto& keys, const auto& writes) {
      for (const KeyIndex key : keys) ++requests[key];
      for (std::size_t i = 0; totals_.writes && i < writes.size(); ++i)
        written[keys[i]] += writes[i];
    });
    if (totals_.writes) totals_.writes = 0;
    for (KeyIndex key = 0; key < requests.size(); ++key) {
      if (requests[key] == 0) continue;
      keys_.push_back(key);
      requests_.push_back(requests[key]);
      if (totals_.writes) *totals_.writes += writes_.emplace_back(written[key]);
    }
  }

  void scan_held_keys(const Scan& scan, const Resources& resources) const {
    const std::vector<std::uint64_t> zeros(kBlockKeys);
    const auto without_traffic = [&](KeyBlock block, unsigned worker) {
      if (!block.in_key_sample) return;
      for (auto* const amounts : {&block.requests, &block.bytes, &block.writes})
        *amounts = std::span(zeros).first(amounts->size());
      scan.counted(block, worker);
    };
    whole_->scan({.counted = without_traffic}, resources);
  }

  void scan_ordered(const Scan& scan) {
    const std::vector<std::uint64_t> ones(kBlockKeys, 1);
    std::vector<std::uint64_t> written;
    std::vector<double> seconds;
    std::vector<std::int64_t> times;
    read([&](std::uint64_t position, const auto& keys, const auto& writes) {
      replay_.name_keys(keys, names_);
      written.assign(writes.begin(), writes.end());
      seconds.resize(keys.size());
      times.resize(replay_.read_times(position, seconds) ? keys.size() : 0);
      for (std::size_t i = 0; i < times.size(); ++i) times[i] = std::llround(seconds[i] * 1e9);
      scan.ordered({.keys = std::span(names_.keys).first(keys.size()),
                    .requests = std::span(ones).first(keys.size()),
                    .writes = written,
                    .times = times});
    });
  }

  Interval interval_;
  const Replay& replay_;
  WorkloadTotals totals_;
  std::shared_ptr<Workload> whole_;  // May be null.
  KeyNames names_;
  // The keys that it requests, and how often.
  std::vector<KeyIndex> keys_;
  std::vector<std::uint64_t> requests_;
  std::vector<std::uint64_t> writes_;
};

}  // namespace

OpenSource traffic_during(Interval interval, const Replay& replay, const Result& counted,
                          const OpenSource* whole) {
  return OpenSource(std::make_shared<IntervalWorkload>(
      interval, replay, counted.totals(), whole != nullptr ? whole->workload : nullptr));
}

bool reads_pipe(const Source& source) {
  return !std::ranges::all_of(source.trace.paths, [](const std::string& path) {
    return path != "-" && std::filesystem::is_regular_file(path);
  });
}

double chance_window_load(double peak_load, double requests, const Cluster& cluster) {
  constexpr double kUnlikely = 5;  // Standard deviations, for the worst of many windows and nodes.
  double least_share = 1;
  for (const double share : cluster.fair_shares())
    least_share = share > 0 ? std::min(least_share, share) : least_share;
  return peak_load + kUnlikely * std::sqrt(peak_load / (least_share * requests));
}

}  // namespace skewbench
