#include <skewbench/harness/contract/mitigation_contract.h>
#include <skewbench/harness/contract/model_store.h>
#include <skewbench/harness/engine/course.h>
#include <skewbench/harness/study/steps.h>
#include <skewbench/model/replay.h>
#include <skewbench/strategies/simulation/simulation.h>
#include <skewbench/workloads/generators/generator.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace skewbench {
namespace {

using routing::Operation;
using routing::OperationKind;

constexpr std::string_view kValidNodes = "valid_nodes";
constexpr std::string_view kFreshReads = "fresh_reads";
constexpr std::string_view kCharged = "charged";
constexpr std::string_view kCounted = "counted";
constexpr std::string_view kRepeatable = "repeatable";

struct ContractTrial {
  std::string_view strategy;
  std::string_view step;
  bool is_weighted = false;
  double writes = 0;
  std::uint32_t clients = 0;
  double rho = 0;
  NodeId least_nodes = 12;
};

constexpr std::array kContractTrials{ContractTrial{"modulo", "+3", false, 0.1, 16, 0.5},
                                     ContractTrial{"ring", "remove=node-1", true, 0.3, 3, 0.5},
                                     ContractTrial{"rendezvous", "fail=node-3", true, 0.01, 2, 0.9},
                                     ContractTrial{"slots", "+2", true, 0.2, 5, 0.3},
                                     ContractTrial{"jump", "-4", false, 0.05, 8, 0.7, 70}};

/// With weights, a node in the middle and the last are drained.
Stage trial_stage(const ContractTrial& trial, RandomStream& random) {
  std::vector<Node> nodes = Cluster::uniform(trial.least_nodes + random.below(20)).nodes();
  if (trial.is_weighted) {
    for (Node& node : nodes) node.weight = 0.5 + static_cast<double>(random.below(4));
    nodes[2].weight = nodes.back().weight = 0;
  }
  return {std::make_shared<const Cluster>(std::move(nodes)),
          builtin_strategies().choose(trial.strategy), builtin_hashes().choose_default()};
}

/// A parameter such as `copy_cost=0` says that some of the extra work is free.
bool waives_a_cost(const MitigationStack& stack) {
  return std::ranges::any_of(stack.layers, [](const MitigationChoice& layer) {
    return std::ranges::any_of(layer->params, [&](const Param& param) {
      const std::string_view name = param_name(param);
      return name.ends_with("_cost") && layer.params.text(name) == "0";
    });
  });
}

/// Follows one run, and keeps the first fault of each kind.
class Audit {
 public:
  Audit(const MitigationStack& stack, const Cluster& first)
      : stack_(stack), first_(first), may_waive_(waives_a_cost(stack)) {}

  SimulationObserver observer() {
    return {[this](const routing::Request& request) { request_ = request; },
            [this](const Operation& operation) { note(operation); },
            [this](const routing::Reply& reply) { end_request(reply); },
            [this](const routing::Pass& pass, const Layout& homes) {
              pass_ = &pass;
              store_.emplace(stack_, pass, homes);
            },
            [this](const routing::Handover& handover, const Layout& from, const Layout& to) {
              store_->take_step(handover, std::exchange(operations_, {}), from, to);
              has_stepped_ = true;
            }};
  }

  bool has_acted() const { return has_acted_; }

  void report(const SimulationResult& result, ContractFindings& findings) const {
    findings.record(kValidNodes, std::nullopt);
    if (stack_.traits().state != DataPath::kFree) findings.record(kFreshReads, unfresh_);
    findings.record(kCharged, unpaid(result));
    findings.record(kCounted, uncounted(result.costs));
  }

 private:
  /// Throws for what the nodes could not take. During the step, those that leave still serve.
  void note(const Operation& operation) {
    const Cluster& cluster = pass_ != nullptr ? pass_->layout.cluster() : first_;
    const NodeId node = operation.node;
    const bool is_stepping = &cluster != &first_ && !has_stepped_;
    const bool exists = node < cluster.size();
    if (is_stepping ? node >= cluster.size() + first_.size() : !exists || !cluster.serves(node)) {
      throw std::out_of_range(fmt::format("request {} has an op on node {}, which {}",
                                          request_.position, node,
                                          exists ? "is drained or down" : "does not exist"));
    }
    operations_.push_back(operation);
    // No parameter makes a read free, or the first copy of a write.
    const bool serves =
        !is_stepping && operation.key == request_.key &&
        operation.kind == (request_.is_write ? OperationKind::kWrite : OperationKind::kRead);
    const bool must_pay = !may_waive_ || (serves && !(is_served_ && request_.is_write));
    const bool is_work = operation.kind != OperationKind::kDrop && operation.key != routing::kNoKey;
    if (operation.cost == 0 && is_work && must_pay && !free_op_)
      free_op_ = fmt::format("request {} has an op that costs nothing", request_.position);
    is_served_ |= serves;

    if (&cluster == &first_) {
      ops_[node] += operation.cost;
    } else if (!exists || cluster[node].health != Health::kDown) {
      later_ops_ += operation.cost;
    }
  }

  void end_request(const routing::Reply& reply) {
    const ContractFault unfresh = store_->serve(request_, operations_, reply);
    if (!unfresh_) unfresh_ = unfresh;
    reads_ += request_.is_write ? 0 : 1;
    absorbed_ += request_.is_write || is_served_ ? 0 : 1;
    is_served_ = false;
    has_acted_ |= operations_.size() != 1 || operations_[0].node != request_.owner;
    operations_.clear();
  }

  ContractFault unpaid(const SimulationResult& result) const {
    if (free_op_) return free_op_;
    if (store_->unpaid_move() && !may_waive_) return store_->unpaid_move();
    // While keys are copied their old nodes serve them, so after a step only the total is known.
    const auto total = [](const auto& ops) { return std::reduce(ops.begin(), ops.end()); };
    const std::uint64_t later =
        result.after ? total(result.after->work.ops) - total(result.after->migration_ops) : 0;
    if (result.ops != ops_ || later != later_ops_)
      return "the nodes' loads are not the sums of their ops";
    return std::nullopt;
  }

  ContractFault uncounted(const Costs& costs) const {
    const auto absorbed = std::llround(costs.absorbed.value_or(0) * static_cast<double>(reads_));
    if (absorbed != absorbed_)
      return fmt::format("{} reads reached no node, and {} count as absorbed", absorbed_, absorbed);
    if (stack_.traits().state != DataPath::kFree && costs.extra_copies < store_->extra_copies()) {
      return fmt::format("the nodes hold {} extra copies, and extra_copies is {}",
                         store_->extra_copies(), costs.extra_copies);
    }
    // A step changes which keys count as displaced.
    const std::uint64_t moved =
        store_->moved_keys() + (has_stepped_ ? 0 : store_->displaced_keys());
    if (costs.moved_keys < moved)
      return fmt::format("at least {} keys moved, and moved_keys is {}", moved, costs.moved_keys);
    return std::nullopt;
  }

  const MitigationStack& stack_;
  const Cluster& first_;
  const routing::Pass* pass_ = nullptr;
  bool may_waive_;
  std::optional<ModelStore> store_;
  routing::Request request_;
  std::vector<Operation> operations_;
  std::vector<std::uint64_t> ops_ = std::vector<std::uint64_t>(first_.size());
  std::uint64_t later_ops_ = 0;
  bool has_stepped_ = false;
  bool is_served_ = false;
  std::int64_t reads_ = 0;
  std::int64_t absorbed_ = 0;
  bool has_acted_ = false;
  ContractFault unfresh_;
  ContractFault free_op_;
};

/// Returns whether the stack did anything that `none` would not.
bool audit_run(const MitigationStack& stack, const Replay& replay, const Layout& layout,
               SimulationSettings settings, ContractFindings& findings) {
  Audit audit(stack, layout.cluster());
  const SimulationObserver observer = audit.observer();
  const SimulationResult watched = simulate(replay, layout, stack, settings, {}, &observer);
  audit.report(watched, findings);
  ContractFault differs;
  for (const bool latency : {false, true}) {
    settings.latency = latency;
    const SimulationResult again = simulate(replay, layout, stack, settings, {});
    if (again.ops != watched.ops ||
        (again.after && again.after->work.ops != watched.after->work.ops)) {
      differs = latency ? "it gives other loads when queues run" : "a second run gives other loads";
      break;
    }
  }
  findings.record(kRepeatable, differs);
  return audit.has_acted();
}

}  // namespace

std::vector<ContractResult> check_mitigation_contract(const MitigationStack& stack,
                                                      std::uint64_t seed, std::uint64_t requests) {
  ContractFindings findings;
  RandomStream random(seed, "mitigation contract");
  const Catalogs catalogs;
  const auto generator =
      choose_mixture(catalogs.workloads, fmt::format("shifting:alpha=1.1:period={}", requests / 3));
  std::string untried = "it served every request as none does";
  bool has_acted = stack.is_none();
  for (const ContractTrial& trial : kContractTrials) {
    Stage first = trial_stage(trial, random);
    if (const std::uint32_t copies = stack.traits().copies) first = with_read_copies(first, copies);
    const Step step = parse_step(std::string(trial.step), catalogs);
    std::vector<Layout> layouts;
    try {
      layouts = build_layouts(CourseMaker(UINT64_MAX).make(first, {&step, 1}).stages);
      check_mitigations(stack, layouts[0].stage());
    } catch (const UsageError& refusal) {
      untried = refusal.what();
      continue;
    }
    SimulationSettings settings{
        .writes = trial.writes, .clients = trial.clients, .rho = trial.rho, .seed = random()};
    settings.rate = static_cast<double>(requests) / 60;  // For parameters in seconds.
    const auto workload = make_generator(
        generator, {.keys = requests / 20, .requests = requests, .seed = settings.seed});
    const auto replay = workload->replay(0, settings.seed, {});
    const std::string situation =
        fmt::format("{} on {} nodes", trial.strategy, first.cluster->member_count());
    findings.guard(kValidNodes, [&] {
      try {
        // Between two decisions of a detector, and soon after it has found the second hot keys.
        settings.resize_at = 0.55;
        settings.step = TimedStep{&layouts[1]};
        findings.enter(
            fmt::format("{}, with {} at request {}", situation, trial.step, requests * 55 / 100));
        has_acted |= audit_run(stack, *replay, layouts[0], settings, findings);
      } catch (const UsageError&) {
        // It may refuse a step, as it then does for --resize-at.
        settings.step.reset();
        findings.enter(situation);
        has_acted |= audit_run(stack, *replay, layouts[0], settings, findings);
      }
    });
  }
  std::vector<ContractResult> results = findings.results();
  if (!has_acted && std::ranges::all_of(results, &ContractResult::passed))
    results.push_back({"exercised", false, untried});
  return results;
}

}  // namespace skewbench
