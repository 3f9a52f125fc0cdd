#include <skewbench/core/limits.h>
#include <skewbench/core/numbers.h>
#include <skewbench/core/random.h>
#include <skewbench/harness/engine/parts.h>
#include <skewbench/harness/engine/result_details.h>
#include <skewbench/workloads/stats/stats.h>

#include <algorithm>
#include <bit>
#include <map>

namespace skewbench {
namespace {

class SweepDigest {
 public:
  template <class... Values>
  void add(const Values&... values) {
    (add_one(values), ...);
  }

  /// Shared parts of a sweep count once, and after that by their number.
  bool is_new(const void* shared) {
    const auto [entry, added] = numbers_.try_emplace(shared, numbers_.size());
    add_one(entry->second);
    return added;
  }

  std::string text() const { return fmt::format("{:016x}", state_); }

 private:
  void add_one(std::integral auto value) { state_ = seeded_mix(state_, value); }
  void add_one(double value) { add_one(std::bit_cast<std::uint64_t>(value)); }
  void add_one(std::string_view text) { state_ = RandomStream(state_ + text.size(), text)(); }

  std::uint64_t state_ = 0;
  std::map<const void*, std::uint64_t> numbers_;
};

void add_course(const Course& course, SweepDigest& digest) {
  for (const Stage& stage : course.stages) {
    const Hasher hasher = stage.hasher();
    digest.add(stage.change, stage.strategy.spec(), hasher.name, hasher.variant, stage.partitions,
               static_cast<int>(stage.dealing), stage.copies, static_cast<int>(stage.reads));
    for (const NamedMove& move : stage.moves ? *stage.moves : std::vector<NamedMove>()) {
      digest.add(move.partition, move.from, move.to, static_cast<int>(move.kind));
    }
    if (!digest.is_new(stage.cluster.get())) continue;
    for (const Node& node : stage.cluster->nodes()) {
      digest.add(node.name, node.weight, node.id.value_or(UINT64_MAX), node.zone, node.size(),
                 node.follows, static_cast<int>(node.health));
      for (const std::uint64_t token : node.tokens) digest.add(token);
      for (const PartitionRange range : node.partitions)
        digest.add(range.first, range.last, range.rank);
    }
  }
  for (const Step& step : course.pending) digest.add(step.text);
}

}  // namespace

SweepPart parse_part(std::string_view text) {
  const auto pieces = split(text, '/');
  if (pieces.size() != 2) throw UsageError("write it as I/N, such as 3/8; I counts from 1");
  const std::uint64_t count = parse_count(pieces[1], 1, kMaxScenarios);
  return {parse_count(pieces[0], 1, count), count};
}

std::vector<Scenario> scenarios_of_part(std::span<const Scenario> sweep, SweepPart part) {
  std::map<const Source*, std::uint64_t> first_use;
  std::vector<std::pair<std::uint64_t, std::size_t>> by_source;
  by_source.reserve(sweep.size());
  for (std::size_t i = 0; i < sweep.size(); ++i) {
    by_source.emplace_back(first_use.try_emplace(sweep[i].source.get(), i).first->second, i);
  }
  std::ranges::sort(by_source);
  std::vector<Scenario> share;
  for (std::size_t i = 0; i < sweep.size(); ++i) {
    if (i * part.count / sweep.size() + 1 == part.index)
      share.push_back(sweep[by_source[i].second]);
  }
  std::ranges::sort(share, {}, &Scenario::number);
  return share;
}

std::string sweep_digest(std::span<const Scenario> sweep, const Needs& needs,
                         std::span<const Result> results) {
  SweepDigest digest;
  digest.add(needs.window, needs.window_seconds);
  for (const Scenario& scenario : sweep) {
    const SimulationSettings& settings = scenario.settings;
    digest.add(settings.seed, settings.writes, settings.clients, settings.rho, settings.latency,
               settings.constant_service, scenario.by ? static_cast<int>(*scenario.by) : -1);
    digest.add(settings.slo, settings.slo_in_seconds, settings.own_times, settings.own_clients,
               settings.fanout, settings.node_cache, settings.resize_at, settings.migration_load);
    for (const auto& unit :
         {scenario.units.rate, scenario.units.node_rate, scenario.units.node_memory})
      digest.add(unit.value_or(0));
    if (digest.is_new(scenario.mitigation.get())) digest.add(scenario.mitigation->spec());
    if (digest.is_new(scenario.course.get())) add_course(*scenario.course, digest);
    if (const Source& source = *scenario.source; digest.is_new(&source)) {
      digest.add(source.name, source.warmup, source.options.keys, source.options.requests,
                 source.options.exact, source.options.key_template.spell(1));
      if (source.options.sizes) digest.add(source.options.sizes->spec());
      if (source.is_trace()) digest.add(source.trace.format.spec());
    }
  }
  if (results.empty() || sweep[0].source->generator) return digest.text();

  SweepDigest trace;
  const WorkloadFacts& facts = *results[0].workload;
  trace.add(facts.totals.keys, facts.totals.requests, facts.totals.bytes.value_or(0));
  // Whether the empty key is among these depends on the strategy.
  for (std::size_t taken = 0; const TopKey& top : facts.profiles[Measure::kRequests].top) {
    if (!top.key.empty() && taken++ < KeyProfile::kShownKeys) trace.add(top.key, top.amount);
  }
  if (const auto& stats = sweep[0].source->stats) {
    for (const Load& load : stats->loads) {
      for (const MeasureInfo& info : kMeasures) trace.add(load.*info.amount);
    }
  }
  return digest.text() + "-" + trace.text();
}

}  // namespace skewbench
