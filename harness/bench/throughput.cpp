#include <skewbench/harness/bench/lookup_loops.h>
#include <skewbench/harness/bench/throughput.h>

#include <benchmark/benchmark.h>

#include <algorithm>

namespace skewbench {
namespace {

/// Too many for a branch predictor to learn, and few enough to stay in cache.
constexpr std::size_t kTimingKeyCount = 65'536;
constexpr std::size_t kMostTimingText = std::size_t{4} << 20;

class RateReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    items_per_second = runs.front().counters.at("items_per_second");
  }

  double items_per_second = 0;
};

/// Google Benchmark has taken its flags from BENCHMARK_* variables, which are meant for other
/// programs and for `bench`. A version that lacks one of these flags passes over it.
void reset_benchmark_flags() {
  std::vector<std::string> flags{"--v=0"};
  for (const char* flag :
       {"out=", "out_format=json", "format=console", "color=auto", "time_unit=ns",
        "list_tests=false", "dry_run=false", "repetitions=1", "min_warmup_time=0",
        "perf_counters=", "report_aggregates_only=false", "display_aggregates_only=false"}) {
    flags.push_back(std::string("--benchmark_") + flag);
  }
  static std::string program = "skewbench";  // The library keeps this one.
  std::vector<char*> words{program.data()};
  for (std::string& flag : flags) words.push_back(flag.data());
  int count = static_cast<int>(words.size());
  words.push_back(nullptr);
  benchmark::Initialize(&count, words.data());
}

template <class Loop>
double rate_of(double seconds, const Loop& loop) {
  static std::once_flag flags_reset;
  std::call_once(flags_reset, reset_benchmark_flags);
  benchmark::RegisterBenchmark("timing", loop)->MinTime(seconds);
  RateReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter, "timing");
  benchmark::ClearRegisteredBenchmarks();
  return reporter.items_per_second;
}

}  // namespace

void TimingKeys::offer(std::span<const std::string_view> keys) {
  if (full_) return;
  const std::scoped_lock lock(mutex_);
  for (const std::string_view key : keys) {
    if (full_) return;
    keys_.push_back(text_.keep(key));
    if (keys_.size() == kTimingKeyCount || text_.bytes() >= kMostTimingText) full_ = true;
  }
}

std::vector<std::string_view> TimingKeys::views() const {
  std::vector<std::string_view> keys;
  keys.reserve(kTimingKeyCount);
  std::size_t bytes = 0;
  while (keys.size() + keys_.size() <= kTimingKeyCount && bytes < kMostTimingText) {
    keys.insert(keys.end(), keys_.begin(), keys_.end());
    bytes += text_.bytes();
  }
  return keys;
}

Throughput time_lookups(const Layout& layout, const TimingKeys& keys, bool each_part,
                        std::size_t layouts) {
  const double seconds = std::clamp(0.25 / layouts, 0.001, 0.01);
  const std::vector<std::string_view> views = keys.views();
  using benchmark::State;
  Throughput timed;
  timed.lookups_per_s = rate_of(seconds, [&](State& s) { loop_batch_lookups(s, layout, views); });
  if (!each_part) return timed;
  // The first timing has warmed the caches for these.
  const double brief = std::max(0.001, seconds / 3);
  timed.lookup_ns = 1e9 / rate_of(brief, [&](State& s) { loop_single_lookups(s, layout, views); });
  timed.hash_ns = 1e9 / rate_of(brief, [&](State& s) { loop_hashes(s, layout.hasher(), views); });
  return timed;
}

}  // namespace skewbench
