#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/study/axes.h>
#include <skewbench/model/dealing.h>

namespace skewbench {
namespace {

template <auto List>
std::size_t length_of(const Study& study) {
  return (study.*List).size();
}

std::size_t just_one(const Study& /*study*/) { return 1; }

AxisValue value_if(bool applies, AxisValue value) {
  return applies ? std::move(value) : AxisValue();
}

const Stage& first_stage(const Result& result) { return result.course().stages[0]; }

/// A setting of the simulation tells rows apart where it was changed.
template <auto Setting, class As>
AxisValue setting_of(const Result& result) {
  const auto value = result.scenario.settings.*Setting;
  return value_if(value != SimulationSettings().*Setting, As{value});
}

/// One that a trace or real units may override applies wherever there is a simulation.
template <auto Setting, auto Offered, class As>
AxisValue offered_as(const Result& result) {
  if (const auto& costs = result.step().costs; costs && costs->offer)
    return As{*costs->offer.*Offered};
  if (result.scenario.is_simulated) return As{result.scenario.settings.*Setting};
  return setting_of<Setting, As>(result);
}

}  // namespace

const std::vector<Axis>& study_axes() {
  constexpr bool kText = true;
  static const std::vector<Axis> axes{
      {"workload", "workload", true, length_of<&Study::sources>,
       [](const Result& r) -> AxisValue { return r.scenario.source->name; }, kText},
      {"keys", "total_keys", true, just_one,
       [](const Result& r) { return value_if(r.workload->has[Measure::kKeys], r.totals().keys); }},
      {"requests", "total_requests", true, just_one,
       [](const Result& r) { return value_if(r.has(Measure::kRequests), r.offered()); }},
      {"writes", "writes", true, length_of<&Study::writes>,
       [](const Result& r) -> AxisValue { return r.writes(); }},
      {"strategy", "strategy", true, length_of<&Study::strategies>,
       [](const Result& r) -> AxisValue { return r.course().strategy; }, kText},
      {"hash", "hash", true, length_of<&Study::hashes>,
       [](const Result& r) -> AxisValue { return r.course().hash; }, kText},
      {"nodes", "nodes", true, length_of<&Study::nodes>,
       [](const Result& r) -> AxisValue {
         return std::uint64_t{r.course().cluster().member_count()};
       }},
      {"key-encoding", "key_encoding", false, just_one,
       [](const Result& r) -> AxisValue { return std::string(first_stage(r).encoding->name); },
       kText},
      {"partitions", "partitions", false, length_of<&Study::partitions>,
       [](const Result& r) {
         const std::uint64_t partitions = first_stage(r).dealt_partitions();
         return value_if(partitions > 0, partitions);
       }},
      {"assign", "assign", false, length_of<&Study::dealings>,
       [](const Result& r) {
         const bool is_used = std::ranges::any_of(r.course().stages, [](const Stage& s) {
           return s.partitions > 0 && !s.strategy->system.deal;
         });
         return value_if(is_used,
                         std::string(kDealingNames[static_cast<int>(first_stage(r).dealing)]));
       },
       kText},
      {"copies", "copies", false, length_of<&Study::copies>,
       [](const Result& r) -> AxisValue { return std::uint64_t{first_stage(r).copies}; }},
      {"reads", "reads", false, length_of<&Study::reads>,
       [](const Result& r) {
         return value_if(first_stage(r).copies > 1,
                         std::string(kReadsNames[static_cast<int>(first_stage(r).reads)]));
       },
       kText},
      {"clients", "clients", false, length_of<&Study::clients>,
       offered_as<&SimulationSettings::clients, &Offer::clients, std::uint64_t>},
      {"rho", "rho", false, length_of<&Study::rhos>,
       offered_as<&SimulationSettings::rho, &Offer::rho, double>},
      {"mitigation", "mitigation", true, length_of<&Study::mitigations>,
       [](const Result& r) -> AxisValue { return r.scenario.mitigation->spec(); }, kText},
      {"layouts", "layout", false, [](const Study& study) -> std::size_t { return study.layouts; },
       [](const Result& r) -> AxisValue { return std::uint64_t{first_stage(r).layout}; }},
      {"fanout", "fanout", false, length_of<&Study::fanouts>,
       setting_of<&SimulationSettings::fanout, std::uint64_t>},
      {"node-cache", "node_cache", false, length_of<&Study::node_caches>,
       setting_of<&SimulationSettings::node_cache, std::uint64_t>},
      {"resize-at", "resize_at", false, length_of<&Study::resize_ats>,
       setting_of<&SimulationSettings::resize_at, double>},
      {"sizes", "sizes", false, just_one,
       [](const Result& r) {
         const auto& law = r.scenario.source->options.sizes;
         return law ? AxisValue(law->spec()) : AxisValue();
       },
       kText},
      {"seeds", "seed", true, [](const Study& study) -> std::size_t { return study.seeds; },
       [](const Result& r) -> AxisValue { return r.scenario.settings.seed; }},
  };
  return axes;
}

}  // namespace skewbench
