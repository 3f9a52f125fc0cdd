#include <skewbench/harness/advise/playback.h>
#include <skewbench/harness/advise/traffic.h>
#include <skewbench/strategies/mitigations/shared_params.h>

#include <algorithm>
#include <cmath>

namespace skewbench::advise {
namespace {

constexpr std::uint64_t kWindowsInShortRun = 4;

}  // namespace

TrialTraffic::TrialTraffic(const Study& study, Scenario first, std::uint64_t memory)
    : first_(std::move(first)),
      seeds_(study.seeds),
      layouts_(study.layouts),
      memory_(memory),
      warmup_(study.warmup) {
  if (!is_generated()) recorded_.emplace(*first_.source);
}

void TrialTraffic::describe(const Result& standing) {
  const WorkloadTotals& totals = standing.totals();
  requests_ = totals.requests + (is_generated() ? 0 : first_.source->warmup);
  nodes_ = routing::serving_count(standing.course().cluster());
  window_ = routing::default_window(nodes_);
  is_ordered_ = !first_.source->stats && totals.has_order &&
                (is_generated() || totals.key_sample == 1) &&
                (standing.by == Measure::kRequests || standing.by == Measure::kBytes);
}

void TrialTraffic::set_warmup(std::uint64_t warmup) {
  warmup_ = warmup;
  drawn_.clear();
  kept_bytes_ = 0;
}

std::uint64_t TrialTraffic::usual_warmup() const {
  constexpr std::uint64_t kWindowsToSettle = 6;
  const std::uint64_t affordable =
      is_generated() ? std::max(2 * window_, requests_) : requests_ / 3;
  return std::min(kWindowsToSettle * window_, affordable);
}

double TrialTraffic::short_noise() const {
  return 1 + 2.5 * std::sqrt(static_cast<double>(nodes_) / (kWindowsInShortRun * window_));
}

bool TrialTraffic::seeds_matter(bool is_mitigated) const { return is_generated() || is_mitigated; }

Span TrialTraffic::search_span(bool is_mitigated) const {
  constexpr std::uint64_t kFewestForEachNode = 500;
  if (!is_ordered_) return Span::kWhole;
  if (is_generated()) {
    const bool is_long = requests_ > 2 * kWindowsInShortRun * window_;
    return is_long && !is_moving_ && is_mitigated ? Span::kShort : Span::kWhole;
  }
  return (requests_ - warmup_) / 2 >= kFewestForEachNode * nodes_ ? Span::kEarlier : Span::kWhole;
}

std::vector<TrialCase> TrialTraffic::asked(bool is_mitigated) const {
  std::vector<TrialCase> cases;
  for (std::uint32_t layout = 1; layout <= layouts_; ++layout) {
    for (std::uint64_t i = 0; i < (seeds_matter(is_mitigated) ? seeds_ : 1); ++i)
      cases.push_back({first_.settings.seed + i, layout});
  }
  return cases;
}

std::vector<TrialCase> TrialTraffic::searched(bool is_mitigated) const {
  std::vector<TrialCase> cases = asked(is_mitigated);
  for (TrialCase& where : cases) where.span = search_span(is_mitigated);
  return cases;
}

std::optional<TrialCase> TrialTraffic::unseen(bool is_mitigated, std::size_t used) const {
  const Span span =
      search_span(is_mitigated) == Span::kEarlier ? Span::kLater : search_span(is_mitigated);
  const bool is_shuffled = !is_ordered_ && is_mitigated;
  if (is_generated() || is_shuffled || layouts_ > 1) {
    return TrialCase{first_.settings.seed + (seeds_matter(is_mitigated) ? seeds_ + used : 0),
                     static_cast<std::uint32_t>(layouts_ > 1 ? layouts_ + 1 + used : 1), span};
  }
  if (span != Span::kLater || used >= asked(is_mitigated).size()) return std::nullopt;
  return TrialCase{first_.settings.seed + used, 1, span};
}

Scenario TrialTraffic::scenario(const TrialCase& where) const {
  Scenario scenario = first_;
  scenario.settings.seed = where.seed;
  scenario.is_simulated = false;
  if (!is_generated()) return scenario;
  Source source = *first_.source;
  source.options.seed = where.seed;
  if (where.span == Span::kShort) source.options.requests = kWindowsInShortRun * window_;
  scenario.source = std::make_shared<const Source>(std::move(source));
  return scenario;
}

OpenSource TrialTraffic::open(const TrialCase& where) const {
  return recorded_ ? *recorded_ : OpenSource(*scenario(where).source);
}

std::shared_ptr<const Replay> TrialTraffic::draw(const TrialCase& where, std::uint64_t warmup,
                                                 bool records) const {
  const std::shared_ptr<Workload> workload = open(where).workload;
  std::shared_ptr<const Replay> replay(
      workload->replay(warmup, where.seed, {.memory = memory_}).release(),
      [workload](const Replay* own) { delete own; });  // It must not outlive its workload.
  if (!records) return replay;
  auto recording = std::make_shared<Playback>(replay, warmup, warmup + replay->measured());
  recording->record();
  return recording;
}

std::shared_ptr<const Replay> TrialTraffic::kept(const TrialCase& where,
                                                 std::uint64_t warmup) const {
  constexpr std::uint64_t kMostRecordedRequests = 20'000'000;
  constexpr std::uint64_t kBytesPerRequest = 24;  // Its place in order, and at most one key.
  const TrialCase key{where.seed, 1, where.span == Span::kShort ? Span::kShort : Span::kWhole};
  Drawn& drawn = [&]() -> Drawn& {
    const std::scoped_lock lock(mutex_);
    return drawn_[{key, warmup}];
  }();
  std::call_once(drawn.once, [&] {
    const std::uint64_t length =
        is_generated() ? warmup + scenario(key).source->options.requests : requests_;
    {
      const std::scoped_lock lock(mutex_);
      const std::uint64_t bytes = kBytesPerRequest * std::min(length, kMostRecordedRequests);
      if (kept_bytes_ + bytes > memory_ / 4) return;
      kept_bytes_ += bytes;
    }
    drawn.replay = draw(key, warmup, is_generated() && length <= kMostRecordedRequests);
  });
  return drawn.replay ? drawn.replay : draw(key, warmup, false);
}

std::shared_ptr<const Replay> TrialTraffic::brief_replay(const TrialCase& where) const {
  return kept(where, std::min(warmup_, window_));
}

std::shared_ptr<const Replay> TrialTraffic::replay(const TrialCase& where, bool warms_up) const {
  std::shared_ptr<const Replay> whole = kept(where, warmup_);
  if (is_generated()) return whole;

  const std::uint64_t end = warmup_ + whole->measured();
  const std::uint64_t middle = warmup_ + whole->measured() / 2;
  const std::uint64_t from = warms_up ? warmup_ : first_.source->warmup;
  return std::make_shared<Playback>(std::move(whole), where.span == Span::kLater ? middle : from,
                                    where.span == Span::kEarlier ? middle : end);
}

}  // namespace skewbench::advise
