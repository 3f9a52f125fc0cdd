#include <skewbench/model/followers.h>
#include <skewbench/model/zone_rule.h>
#include <skewbench/strategies/empty_key.h>
#include <skewbench/strategies/stage.h>

#include <algorithm>

namespace skewbench {
namespace {

void check_copies(const Stage& stage) {
  if (stage.copies > kMaxCopies)
    throw UsageError("{} copies are past the limit of {}", stage.copies, kMaxCopies);
  const SystemRules& system = stage.strategy->system;
  if (system.has_followers) {
    const auto is_in_service = [](const Node& node) {
      return node.health == Health::kUp && node.weight > 0;
    };
    if (std::ranges::none_of(stage.cluster->members(), is_in_service))
      throw UsageError("no {} is left to serve: each is down or drained", system.node);
    const std::size_t most = copies_with_followers(*stage.cluster);
    if (stage.copies <= most || !stage.change.empty()) return;
    throw UsageError("{} copies need {} replica{} of a {}, and none here has more than {}",
                     stage.copies, stage.copies - 1, stage.copies == 2 ? "" : "s", system.node,
                     most - 1);
  }
  bool deals_anew = stage.dealt_partitions() > 0 && !stage.holds_still;
  if (deals_anew) {
    const auto dumped = dumped_assignment(*stage.cluster, stage.dealt_partitions());
    deals_anew = !dumped || dumped->width != stage.copies;
  }
  const auto takers = std::ranges::count_if(stage.cluster->nodes(), [&](const Node& node) {
    return takes_copies(node) && !(deals_anew && node.health == Health::kDown);
  });
  if (stage.copies > takers) {
    throw UsageError("{} copies need that many nodes that {}have weight, and there {} {}",
                     stage.copies, deals_anew ? "are up and " : "", takers == 1 ? "is" : "are",
                     takers);
  }
}

Hasher without_tags(Hasher hasher) {
  hasher.variant += " without tags";
  hasher.batch = [inner = hasher.batch, marks = hasher.tag](auto keys, auto hashes) {
    std::vector<std::string> texts(keys.begin(), keys.end());
    for (std::string& text : texts)
      std::erase_if(text, [&](char c) { return marks.find(c) != marks.npos; });
    inner(std::vector<std::string_view>(texts.begin(), texts.end()), hashes);
  };
  hasher.tag.clear();
  return hasher;
}

}  // namespace

Hasher Stage::plain_hasher() const {
  if (fitted_hash && strategy->fitted_hash != nullptr) return *fitted_hash;
  const auto pinned = strategy->pinned_hash;
  Hasher hasher = pinned != nullptr ? pinned(strategy.params) : hasher_of(*hash.info);
  return ignores_tags && !hasher.tag.empty() ? without_tags(std::move(hasher)) : hasher;
}

Hasher Stage::hasher() const {
  const Hasher hasher = encoding ? with_encoding(plain_hasher(), *encoding) : plain_hasher();
  return hasher.spreads_empty ? with_turns(hasher) : hasher;
}

PartitionId Stage::dealt_partitions() const {
  const SystemRules& system = strategy->system;
  if (system.partitions > 0) return system.partitions;
  if (partitions > 0 || system.usual_partitions == nullptr) return partitions;
  return system.usual_partitions(strategy.params, *cluster);
}

bool Stage::closes_up() const {
  const auto rule = strategy->system.closes_up;
  return copies == 1 && dealt_partitions() == 0 && (rule == nullptr || rule(strategy.params));
}

std::shared_ptr<const Cluster> Stage::places() const {
  if (layout > 1 && hashes_names(strategy)) {
    Stage first = *this;
    first.layout = 1;
    std::vector<Node> nodes = first.places()->nodes();
    for (Node& node : nodes) {
      if (node.first_name.empty()) node.first_name = node.name;
      node.name = fmt::format("l{}-{}", layout, node.name);
    }
    return std::make_shared<const Cluster>(std::move(nodes));
  }
  if (dealt_partitions() > 0 && strategy->system.partitions == 0) {
    return std::make_shared<const Cluster>(Cluster::uniform(dealt_partitions()));
  }
  const bool sees_drained = strategy->guarantees.weighted;
  const auto is_plain = [&](const Node& node) {
    return node.follows.empty() && !node.capacity && node.health == Health::kUp &&
           (sees_drained || node.weight > 0);
  };
  if (std::ranges::all_of(cluster->nodes(), is_plain)) return cluster;

  const bool leaves_out_down = closes_up();
  std::vector<Node> nodes;
  for (Node node : cluster->members()) {
    if (node.health == Health::kDown && !leaves_out_down) node.health = Health::kUp;
    node.capacity = node.health == Health::kDown ? std::optional(node.weight) : std::nullopt;
    if (node.health != Health::kUp) node.weight = 0;
    if (sees_drained || node.weight > 0) nodes.push_back(std::move(node));
  }
  return std::make_shared<const Cluster>(std::move(nodes));
}

Stage with_read_copies(Stage stage, std::uint32_t copies) {
  if (stage.spreads_reads() && stage.reads != Reads::kAny) {
    throw UsageError("it reads any one copy, which is not --reads {}; compare the two by --reads",
                     kReadsNames[static_cast<std::size_t>(stage.reads)]);
  }
  stage.copies = copies;
  stage.reads = Reads::kAny;
  return stage;
}

bool continues(const Stage& stage, const Stage* previous) {
  return previous != nullptr && previous->strategy->name == stage.strategy->name &&
         (previous->partitions > 0) == (stage.partitions > 0);
}

void check_stage(const Stage& stage, const Stage* previous, MemoryBudget* memory) {
  const StrategyInfo& strategy = *stage.strategy.info;
  const PartitionId own = strategy.system.partitions;
  if (own > 0 && stage.partitions > 0 && stage.partitions != own) {
    throw UsageError("{} always has {} {}s, and cannot have {}", strategy.name, with_commas(own),
                     strategy.system.partition, with_commas(stage.partitions));
  }
  if (stage.moves && stage.dealt_partitions() == 0) {
    throw UsageError("{} puts keys straight on nodes, so there are no partitions to move",
                     strategy.name);
  }
  check_copies(stage);
  if (memory != nullptr) {
    constexpr double kBytesPerCopy = 24;  // In the layout's tables, and while they are dealt.
    memory->claim(kBytesPerCopy * stage.copies * stage.dealt_partitions() +
                  cluster_bytes(stage.partitions));
  }

  const auto places = stage.places();
  if (!strategy.guarantees.weighted && !places->has_equal_weights()) {
    throw UsageError("{} has no weights, but the nodes' weights differ; try ring or rendezvous",
                     strategy.name);
  }
  // Such a deal goes by rule and is quick, and only it knows what the system refuses.
  if (strategy.system.deal != nullptr && own == 0 && !stage.holds_still) {
    strategy.system.deal({.cluster = *stage.cluster,
                          .params = stage.strategy.params,
                          .partitions = stage.dealt_partitions(),
                          .copies = stage.copies});
  }
  if (strategy.check == nullptr) return;
  const auto before = continues(stage, previous) ? previous->places() : nullptr;
  strategy.check({.cluster = *places,
                  .params = stage.strategy.params,
                  .hasher = stage.plain_hasher(),
                  .previous_cluster = before.get(),
                  .memory = memory});
}

}  // namespace skewbench
