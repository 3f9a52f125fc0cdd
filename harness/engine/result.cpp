#include <skewbench/harness/engine/result.h>
#include <skewbench/harness/engine/result_details.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace skewbench {
namespace {

double ratio_or_zero(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

bool supports_key_figures(const WorkloadTotals& totals, std::size_t places) {
  constexpr double kFewestSampledKeys = 100;  // In each place, for an error of a tenth.
  return totals.key_sample == 1 || totals.keys * totals.key_sample >= kFewestSampledKeys * places;
}

const WorkloadTotals& Result::totals() const { return workload->totals; }

bool Result::has(Measure measure) const {
  return workload->has[measure] &&
         (measure != Measure::kKeys ||
          supports_key_figures(totals(), course().cluster().member_count()));
}

Measure Result::key_measure() const {
  if (by != Measure::kKeys) return by;
  return !has(Measure::kRequests) && has(Measure::kStored) ? Measure::kStored : Measure::kRequests;
}

std::uint64_t Result::offered() const {
  return offered_at(0) + (scenario.is_timed() && step().costs ? offered_at(1) : 0);
}

std::uint64_t Result::offered_at(std::size_t number) const {
  return step(number).costs ? step(number).offered.requests
         : number == 0      ? totals().requests
                            : offered();
}

double Result::writes() const {
  if (!totals().writes) return scenario.settings.writes;
  return ratio_or_zero(*totals().writes, totals().requests);
}

double Result::scaled(const Load& load, Measure measure) const {
  const auto amount = static_cast<double>(amount_of(load, measure));
  if (measure == Measure::kKeys) return std::round(amount / totals().key_sample);
  return measure == Measure::kRequests ? amount * totals().request_unit : amount;
}

double Result::share_of(const Load& load, Measure measure) const {
  if (measure == Measure::kRequests)
    return scaled(load, measure) / std::max(1.0, static_cast<double>(totals().requests));
  return ratio_or_zero(amount_of(load, measure), amount_of(step().loads.once, measure));
}

std::vector<double> Result::shares(std::size_t number, Measure measure) const {
  const StepResult& at = step(number);
  const double all =
      measure == Measure::kRequests ? offered_at(number) : scaled(at.offered, measure);
  std::vector<double> parts;
  parts.reserve(at.loads.served.size());
  for (const Load& load : at.loads.served)
    parts.push_back(all == 0 ? 0 : scaled(load, measure) / all);
  return parts;
}

Evenness Result::evenness(std::size_t number, Measure measure) const {
  return evenness_of(shares(number, measure), step(number).fair_shares);
}

std::optional<double> Result::peak_change(std::size_t number, const Result& base) const {
  const Cluster& before = base.course().cluster();
  const Cluster& after = course().cluster(number);
  const double first = peak_per_size(base.step().loads, by, before);
  if (first == 0) return std::nullopt;
  const double change =
      peak_per_size(step(number).loads, by, after) / size_scale(before, after) / first;
  if (!scenario.is_timed() || !info_of(by).is_traffic) return change;
  return change * ratio_or_zero(amount_of(step().offered, by), amount_of(step(number).offered, by));
}

double Result::unavailable_share(std::size_t number) const {
  if (const auto& after = step(number).aftermath)
    return ratio_or_zero(after->work.failed, after->work.requests);
  const NodeLoads& loads = step(number).loads;
  const Measure measure = has(Measure::kRequests) ? Measure::kRequests : by;
  return ratio_or_zero(amount_of(loads.unavailable, measure), amount_of(loads.once, measure));
}

Movement Result::movement(std::size_t number) const {
  const Migration& migration = step(number).migration;
  const NodeLoads& loads = step(number).loads;
  const auto share = [&](const Load& part, Measure measure) -> std::optional<double> {
    if (!workload->has[measure]) return std::nullopt;
    return ratio_or_zero(amount_of(part, measure), amount_of(loads.all_copies, measure) +
                                                       amount_of(loads.unavailable, measure));
  };
  const Stage& stage = course().stages[number];
  const bool only_masters_count = stage.strategy->system.has_followers && !stage.spreads_reads();
  Movement moved{.key_share = share(migration.moved, Measure::kKeys),
                 .request_share = share(migration.moved, Measure::kRequests),
                 .optimal_share = optimal_move_share(course().cluster(number - 1), *stage.cluster,
                                                     only_masters_count ? 1 : stage.copies),
                 .needless_share = share({.keys = migration.needless_keys}, Measure::kKeys)};
  // Copies that are lost are not made again, so nothing has to move.
  if (stage.is_failure && !stage.closes_up()) moved.optimal_share = 0;
  if (moved.key_share) moved.keys = std::llround(scaled(migration.moved, Measure::kKeys));
  if (loads.all_copies.bytes > 0) moved.byte_share = share(migration.moved, Measure::kBytes);
  if (has(Measure::kStored)) moved.stored_bytes = migration.moved.stored_bytes;
  return moved;
}

Costs Result::costs() const {
  if (step().costs) {
    Costs simulated = *step().costs;
    simulated.moved_keys += moved_before;
    return simulated;
  }
  const Stage& stage = course().stages[0];
  const double asked = Serving{stage.reads, stage.copies}.readers(stage.copies).asked;
  Costs plain{
      .amplification = 1, .window_peak_load = step().window_peak_load, .moved_keys = moved_before};
  if (stage.spreads_reads() && has(Measure::kRequests)) {
    const std::vector<double> parts = shares(0, Measure::kRequests);
    plain.amplification = std::reduce(parts.begin(), parts.end());
  }
  if (writes() > 0) plain.write_amp = stage.spreads_reads() ? stage.copies : 1;
  if (writes() < 1) {
    plain.read_amp = asked;
    plain.absorbed = plain.stale_reads = 0;
  }
  return plain;
}

double Result::usable_capacity() const {
  const double of_nodes = 1 / evenness().peak_load;
  if (!step().costs || by != Measure::kRequests) return of_nodes;
  const Costs& simulated = *step().costs;
  return simulated.capacity.value_or(std::min(of_nodes, 1 / simulated.tier_load.value_or(0)));
}

std::optional<double> Result::rate() const {
  if (!has(Measure::kRequests)) return std::nullopt;
  if (scenario.units.rate || totals().seconds.value_or(0) == 0) return scenario.units.rate;
  return static_cast<double>(totals().requests) / *totals().seconds;
}

std::vector<double> Result::utilization(std::size_t number) const {
  const Units& units = scenario.units;
  if (!units.node_rate && !units.node_memory) return {};
  const Cluster& cluster = course().cluster(number);
  const double unit = median_size(course().cluster()) / size_scale(course().cluster(), cluster);
  std::vector<double> used = shares(number, Measure::kRequests);
  for (NodeId node = 0; node < cluster.size(); ++node) {
    const double of_rate = units.node_rate ? used[node] * *rate() / *units.node_rate : 0;
    const auto stored = static_cast<double>(step(number).loads.served[node].stored_bytes);
    const double of_memory = units.node_memory ? stored / *units.node_memory : 0;
    used[node] =
        cluster.serves(node) ? std::max(of_rate, of_memory) * unit / cluster[node].size() : 0;
  }
  return used;
}

}  // namespace skewbench
