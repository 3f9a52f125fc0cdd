#include <skewbench/core/numbers.h>
#include <skewbench/harness/engine/counting/load_counter.h>
#include <skewbench/harness/engine/counting/spreading.h>
#include <skewbench/harness/engine/counting/workload_pass.h>
#include <skewbench/harness/engine/diagnosis/bursts.h>
#include <skewbench/harness/engine/diagnosis/random_peaks.h>
#include <skewbench/harness/engine/diagnosis/timeline.h>
#include <skewbench/harness/engine/diagnosis/top_keys.h>
#include <skewbench/harness/engine/result_details.h>
#include <skewbench/strategies/mitigations/capacities.h>
#include <skewbench/strategies/mitigations/shared_params.h>
#include <skewbench/workloads/stats/stats.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>

namespace skewbench {
namespace {

/// A steady generator has no bursts, so more windows would only repeat these.
constexpr std::uint64_t kSteadyTimelineRequests = 1'000'000;
/// The loads of this many windows of a steady generator say well enough how any one is drawn.
constexpr std::uint64_t kWindowsToDrawFrom = 50;

/// The distinct hashers of a pass.
class SharedHashers {
 public:
  /// One block's hashes under each hasher, worked out when they are first wanted.
  class alignas(64) Hashes {
   public:
    explicit Hashes(const SharedHashers& shared)
        : shared_(shared), values_(shared.hashers_.size()), ready_(values_.size()) {}

    void start(const KeyBlock& block) {
      keys_ = block.keys;
      std::ranges::fill(ready_, 0);
    }

    std::span<const KeyHash> of(std::size_t job, std::size_t step) {
      const std::size_t hasher = shared_.by_job_[job][step];
      if (std::exchange(ready_[hasher], 1) == 0) {
        values_[hasher].resize(keys_.size());
        shared_.hashers_[hasher]->batch(keys_, values_[hasher]);
      }
      return values_[hasher];
    }

   private:
    const SharedHashers& shared_;
    std::span<const std::string_view> keys_;
    std::vector<std::vector<KeyHash>> values_;
    std::vector<std::uint8_t> ready_;
  };

  std::size_t number_of(std::size_t job) const { return by_job_[job][0]; }

  explicit SharedHashers(std::span<const PassJob> jobs) {
    for (const PassJob& job : jobs) {
      by_job_.emplace_back();
      for (const Layout& layout : job.layouts) {
        const Hasher& wanted = layout.hasher();
        const auto known = std::ranges::find_if(
            hashers_, [&](const Hasher* hasher) { return hasher->is_same_as(wanted); });
        by_job_.back().push_back(known - hashers_.begin());
        if (known == hashers_.end()) hashers_.push_back(&wanted);
      }
    }
  }

 private:
  std::vector<const Hasher*> hashers_;
  std::vector<std::vector<std::size_t>> by_job_;
};

/// What one job adds up.
struct JobSums {
  LoadCounter counter;
  std::optional<TopKeyFinder> top_keys;
  std::optional<Timeline> timeline;
  std::optional<Timeline> worst_window;
  std::uint64_t drawn_window =
      0;  // In place of that: the length of windows to draw from the loads.
  std::optional<BurstFinder> bursts;
  std::optional<PatternCounter> patterns;
  std::optional<HeatCounter> heat;

  bool has_windows() const { return timeline || worst_window || heat; }
};

WorkloadFacts facts_of(const PartitionStats& stats) {
  Load all;
  for (const Load& load : stats.loads) all += load;
  return {{.keys = all.keys, .requests = all.requests, .has_order = false, .notes = stats.notes},
          stats.has};
}

WorkloadFacts facts_of(WorkloadTotals totals) {
  ByMeasure<bool> has;
  has[Measure::kRequests] = totals.is_traffic;
  has[Measure::kBytes] = totals.is_traffic && totals.bytes;
  has[Measure::kKeys] = true;
  // One large value that a sample missed could outweigh all that it saw.
  has[Measure::kStored] = totals.bytes && totals.key_sample == 1;
  return {std::move(totals), has};
}

class WorkloadPass {
 public:
  WorkloadPass(std::span<const PassJob> jobs, const Needs& needs, Measure by, unsigned workers)
      : jobs_(jobs),
        needs_(needs),
        by_(by),
        hashers_(jobs),
        hashes_(workers + 1, SharedHashers::Hashes(hashers_)),
        patterns_(workers),
        profiler_(workers),
        spread_profiler_(workers) {
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      const Layout& layout = jobs[job].layouts[0];
      if (spreader_ == nullptr) spreader_ = first_to_spread(jobs[job].layouts);
      JobSums& sums = sums_.emplace_back(JobSums{{jobs[job].layouts, needs.flows, workers}});
      if (needs.partitions) sums.top_keys.emplace(layout.assignment().size(), by, workers);
      if (jobs[job].in_order && needs.timeline) {
        sums.timeline.emplace(layout, jobs[job].write_share, needs.window, Timeline::Keeps::kAll,
                              needs.window_seconds);
      }
      if (jobs[job].in_order && needs.window_peak) {
        const std::uint64_t window =
            routing::default_window(routing::serving_count(layout.cluster()));
        if (Timeline::width_for(layout) == 1 &&
            jobs[job].steady_requests > kWindowsToDrawFrom * window) {
          sums.drawn_window = window;
        } else {
          sums.worst_window.emplace(layout, jobs[job].write_share, window, Timeline::Keeps::kWorst);
        }
      }
      if (jobs[job].in_order && needs.heat) sums.heat.emplace(layout, needs.window);
      if (jobs[job].seeks_burst) sums.bursts.emplace(layout, jobs[job].write_share);
      if (needs.patterns) sums.patterns.emplace(layout.cluster().size(), workers);
      if (needs.diagnosis && !layout.hasher().tag.empty()) {
        tags_.try_emplace(hashers_.number_of(job), job, TagCounter(layout.hasher().tag, workers));
      }
    }
  }

  bool wants_windows() const { return std::ranges::any_of(sums_, &JobSums::has_windows); }
  bool seeks_burst() const { return std::ranges::any_of(jobs_, &PassJob::seeks_burst); }

  void add_counted(const KeyBlock& block, unsigned worker) {
    const bool profiles = needs_.hot_keys || needs_.diagnosis;
    if (profiles) profiler_.add(block, worker);
    if (spreader_ == nullptr) return place_counted(block, worker);
    spread_requests_ += spread_counted(block, [&](const KeyBlock& part) {
      place_counted(part, worker);
      if (profiles) spread_profiler_.add(part, worker);
    });
  }

  void add_ordered(const KeyBlock& block) {
    if (spreader_ == nullptr) return place_ordered(block);
    spread_ordered(block, turn_, [&](const KeyBlock& part) { place_ordered(part); });
  }

  void add_partitions(std::span<const Load> loads) {
    for (JobSums& sums : sums_) sums.counter.add_partitions(loads);
  }

  PassOutcome finish(WorkloadFacts found, unsigned threads) {
    found.profiles = profiler_.finish();
    PassOutcome outcome{std::move(found), std::vector<Counted>(jobs_.size())};
    if (spread_requests_ > 0) add_spread_facts(outcome);
    parallel_for(jobs_.size(), threads, [&](std::size_t job, unsigned /*worker*/) {
      outcome.jobs[job] = finish_job(job, outcome.facts_for(jobs_[job].layouts[0]));
    });
    return outcome;
  }

 private:
  void place_counted(const KeyBlock& block, unsigned worker) {
    SharedHashers::Hashes& hashes = hashes_[worker];
    hashes.start(block);
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      sums_[job].counter.add(
          block, [&hashes, job](std::size_t step) { return hashes.of(job, step); }, worker);
      if (!sums_[job].top_keys) continue;
      thread_local std::vector<PartitionId> partitions;
      partitions.resize(block.keys.size());
      jobs_[job].layouts[0].partition(block.keys, hashes.of(job, 0), partitions);
      sums_[job].top_keys->add(block, partitions, worker);
    }
    for (auto& [hasher, tags] : tags_) tags.second.add(block, hashes.of(tags.first, 0), worker);
    if (!needs_.patterns) return;
    patterns_[worker].find(block.keys);
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      const Layout& layout = jobs_[job].layouts[0];
      thread_local std::vector<NodeId> holders;
      holders.resize(block.keys.size() * layout.width());
      layout.holders(block.keys, hashes.of(job, 0), holders);
      sums_[job].patterns->add(block, patterns_[worker], holders, layout.width(), worker);
    }
  }

  void place_ordered(const KeyBlock& block) {
    hashes_.back().start(block);
    if (seeks_burst()) identify_keys(block.keys, key_ids_);
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      JobSums& sums = sums_[job];
      if (sums.heat) sums.heat->add(block, hashes_.back().of(job, 0));
      if (!sums.timeline && !sums.worst_window && !sums.bursts) continue;
      const Layout& layout = jobs_[job].layouts[0];
      holders_.resize(block.keys.size() * Timeline::width_for(layout));
      if (Timeline::width_for(layout) == 1) {
        layout.locate(hashes_.back().of(job, 0), holders_);
      } else {
        layout.holders(block.keys, hashes_.back().of(job, 0), holders_);
      }
      if (sums.timeline) sums.timeline->add(block, holders_);
      if (sums.worst_window) sums.worst_window->add(block, holders_);
      if (sums.bursts) sums.bursts->add(block, key_ids_, holders_);
    }
  }

  void add_spread_facts(PassOutcome& outcome) {
    outcome.facts.totals.notes.push_back(
        fmt::format("requests with an empty key, which {} spreads over all partitions: {}",
                    spreader_->stage().strategy.short_spec(), with_commas(spread_requests_)));
    outcome.facts.spread_requests = spread_requests_;
    WorkloadFacts& spread = outcome.spread_facts.emplace(outcome.facts);
    spread.profiles = spread_profiler_.finish();
    for (const MeasureInfo& info : kMeasures) {
      std::erase_if(spread.profiles[info.measure].top,
                    [](const TopKey& top) { return top.key.empty(); });
    }
  }

  Counted finish_job(std::size_t job, const WorkloadFacts& facts) {
    JobSums& sums = sums_[job];
    const Layout& layout = jobs_[job].layouts[0];
    LoadCounter::CountedSteps counted = sums.counter.finish(
        facts.totals.writes ? std::nullopt : std::optional(jobs_[job].write_share));
    StepResult& first = counted.steps[0];
    if (facts.totals.has_order && facts.totals.is_traffic) {
      if (sums.timeline) first.timeline = sums.timeline->finish();
      if (sums.heat) first.heat = sums.heat->finish();
      if (sums.drawn_window > 0)
        first.window_peak_load =
            worst_random_window(first, sums.drawn_window, facts.totals.requests);
      for (const Window& worst :
           sums.worst_window ? sums.worst_window->finish() : std::vector<Window>()) {
        first.window_peak_load = worst.peak_load;
      }
    }

    Whereabouts start{.partitions = std::move(counted.partitions)};
    if (needs_.partitions) {
      start.layout = layout;
      start.top_keys = sums.top_keys->finish();
    }
    if (const auto tags = tags_.find(hashers_.number_of(job)); tags != tags_.end()) {
      start.tags = tags->second.second.finish(first.loads.once, start.tag_squares);
    }
    if (sums.patterns) start.patterns = sums.patterns->finish(by_);
    if (sums.bursts && facts.totals.has_order && facts.totals.is_traffic && !facts.totals.is_steady)
      start.burst = sums.bursts->finish();
    for (const MeasureInfo& info : kMeasures) {
      for (const TopKey& top : facts.profiles[info.measure].shown()) {
        start.hot_key_owners[info.measure].push_back(layout.owner(top.key));
      }
    }
    return {std::move(counted.steps), std::move(start)};
  }

  std::span<const PassJob> jobs_;
  Needs needs_;
  Measure by_;
  SharedHashers hashers_;
  std::vector<SharedHashers::Hashes> hashes_;  // For each worker, then for the ordered blocks.
  std::deque<JobSums> sums_;
  std::vector<BlockPatterns> patterns_;  // For each worker.
  KeyProfiler profiler_;
  const Layout* spreader_ = nullptr;  // One that spreads the empty key, if any does.
  KeyProfiler spread_profiler_;
  std::atomic<std::uint64_t> spread_requests_ = 0;
  std::uint64_t turn_ = 0;
  std::map<std::size_t, std::pair<std::size_t, TagCounter>>
      tags_;  // By hasher; with a job that has it.
  std::vector<NodeId> holders_;
  std::vector<std::uint32_t> key_ids_;
};

}  // namespace

PassOutcome run_pass(OpenSource& source, std::span<const PassJob> jobs, const Needs& needs,
                     Measure by, const Resources& resources, TimingKeys* timing_keys) {
  WorkloadPass pass(jobs, needs, by, resources.threads);
  if (source.stats) {
    pass.add_partitions(source.stats->loads);
    return pass.finish(facts_of(*source.stats), resources.threads);
  }
  Scan scan{.counted = [&](const KeyBlock& block, unsigned worker) {
    pass.add_counted(block, worker);
    if (timing_keys != nullptr) timing_keys->offer(block.keys);
  }};
  if (pass.wants_windows() || pass.seeks_burst()) {
    scan.ordered = [&](const KeyBlock& block) { pass.add_ordered(block); };
    if (needs.window == 0) scan.enough_if_steady = kSteadyTimelineRequests;
    if (!pass.wants_windows()) scan.enough_if_steady = 0;
  }
  return pass.finish(facts_of(source.workload->scan(scan, resources)), resources.threads);
}

}  // namespace skewbench
