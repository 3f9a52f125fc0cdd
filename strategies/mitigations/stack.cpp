#include <skewbench/core/lists.h>
#include <skewbench/strategies/mitigations/mitigations.h>

#include <algorithm>
#include <array>

namespace skewbench {
namespace {

bool does_nothing(const MitigationChoice& layer) {
  return layer->build == routing::none_mitigation().build;
}

std::string spec_of_layers(const MitigationStack& stack,
                           std::string (MitigationChoice::*own_spec)() const) {
  std::vector<std::string> specs;
  specs.reserve(stack.layers.size());
  for (const MitigationChoice& layer : stack.layers) specs.push_back((layer.*own_spec)());
  return joined(specs, "+");
}

/// Throws UsageError if `layer` may not come after `before`.
void check_layer_order(const MitigationChoice& before, const MitigationChoice& layer) {
  if (does_nothing(before) || does_nothing(layer)) {
    throw UsageError("none cannot be stacked; leave it out");
  }
  if (!before->is_front && layer->is_front) {
    throw UsageError("{0} chooses the node, so nothing can follow it; write {1}+{0}", before->name,
                     layer->name);
  }
  if (!before->is_front) {
    throw UsageError(
        "{0} and {1} both choose the node, so they cannot be stacked; {0},{1} "
        "compares them",
        before->name, layer->name);
  }
  if (before.spec() == layer.spec()) {
    throw UsageError("{} is stacked on itself; give the two layers different parameters",
                     layer->name);
  }
  if (traits_of_layer(layer).detector == Detection::kOracle) {
    throw UsageError(
        "the oracle of {} knows the workload's shares, not those that {} passes on; leave out one "
        "of the two",
        layer->name, before->name);
  }
}

void check_fits_copies(const MitigationChoice& layer, const Stage& stage) {
  const MitigationTraits traits = traits_of_layer(layer);
  if (traits.copies > 0 && traits.copies != stage.copies) {
    throw UsageError("{} runs on {} copies, and the stage has {}", layer->name, traits.copies,
                     stage.copies);
  }
  if (layer->is_front || does_nothing(layer) || traits.copies > 0) return;
  if (stage.spreads_reads()) {
    throw UsageError(
        "{} chooses the node for a read, which the {} copies already do; add --reads primary",
        layer->name, stage.copies);
  }
  if (traits.state == DataPath::kMove && stage.copies > 1 && stage.dealt_partitions() == 0) {
    throw UsageError("{} cannot move keys whose copies {} places; add --partitions N", layer->name,
                     stage.strategy->name);
  }
  if (traits.state == DataPath::kMove && stage.is_failure && stage.copies == 1 &&
      !stage.closes_up()) {
    throw UsageError(
        "{} moves keys, and which of them a failure then leaves without a copy is not modelled; "
        "leave out fail=, or keep more copies",
        layer->name);
  }
}

}  // namespace

MitigationTraits traits_of_layer(const MitigationChoice& layer) {
  return layer->traits != nullptr ? layer->traits(layer.params) : MitigationTraits{};
}

std::string_view name_of(DataPath path) {
  constexpr std::array kNames{"", "write_all", "read_all", "directory", "fill", "free", "move"};
  return kNames[static_cast<std::size_t>(path)];
}

std::string_view name_of(Detection detection) {
  constexpr std::array kNames{"", "online", "oracle"};
  return kNames[static_cast<std::size_t>(detection)];
}

std::string MitigationStack::spec() const { return spec_of_layers(*this, &MitigationChoice::spec); }

std::string MitigationStack::short_spec() const {
  return spec_of_layers(*this, &MitigationChoice::short_spec);
}

bool MitigationStack::is_none() const { return std::ranges::all_of(layers, does_nothing); }

MitigationTraits MitigationStack::traits() const {
  MitigationTraits all;
  for (const MitigationChoice& layer : layers) {
    const MitigationTraits own = traits_of_layer(layer);
    if (own.state != DataPath::kNone) all.state = own.state;
    if (own.detector != Detection::kNone) all.detector = own.detector;
    if (own.tier.servers > 0) all.tier = own.tier;
    all.clock = std::max(all.clock, own.clock);
    all.copies = std::max(all.copies, own.copies);
    all.uses_clients = all.uses_clients || own.uses_clients;
    all.refreshes = all.refreshes || own.refreshes;
  }
  return all;
}

MitigationStack choose_mitigations(const Catalog<MitigationInfo>& catalog, std::string_view spec) {
  MitigationStack stack;
  const std::vector<std::string_view> pieces = split_at_plus(spec);
  for (const std::string_view piece : pieces) {
    if (pieces.size() > 1 && (piece.empty() || piece == "all")) {
      throw UsageError("each side of a + names one mitigation, as in cache+replicate");
    }
    MitigationChoice layer = catalog.choose(piece);
    traits_of_layer(layer);  // Refuses parameters that contradict each other.
    if (!stack.layers.empty()) check_layer_order(stack.layers.back(), layer);
    stack.layers.push_back(std::move(layer));
  }
  return stack;
}

std::vector<MitigationStack> all_mitigations(const Catalog<MitigationInfo>& catalog) {
  std::vector<MitigationStack> stacks;
  for (const auto& entry : catalog.entries()) {
    stacks.push_back(choose_mitigations(catalog, entry->name));
    for (const std::string_view variant : entry->variants) {
      stacks.push_back(choose_mitigations(catalog, variant));
    }
  }
  return stacks;
}

void check_mitigations(const MitigationStack& stack, const Stage& stage) {
  for (const MitigationChoice& layer : stack.layers) {
    check_fits_copies(layer, stage);
    if (layer->check != nullptr) layer->check(layer.params, stage);
  }
}

std::string stored_key(const MitigationStack& stack, std::string_view key, std::uint32_t salt) {
  for (const MitigationChoice& layer : stack.layers) {
    if (layer->sub_key != nullptr) return layer->sub_key(layer.params, key, salt);
  }
  return std::string(key);
}

}  // namespace skewbench
