#include <skewbench/harness/contract/mitigation_contract.h>

#include <map>
#include <set>
#include <utility>

#include "harness/simulation/simulating.h"
#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing::mitigations {
namespace {

using namespace routing;
using FailedChecks = std::set<std::string>;

FailedChecks broken_clauses(const MitigationStack& stack) {
  FailedChecks names;
  for (const auto& [check, passed, detail] : check_mitigation_contract(stack, 1, 3000)) {
    if (passed) continue;
    UNSCOPED_INFO(check << ": " << detail);
    names.insert(check);
  }
  return names;
}

constexpr TextParam kDefect{.name = "defect", .help = "what it does wrong"};

/// Keeps a second copy of every key that has been read, but for one defect.
class FaultyCopies final : public Layer {
 public:
  explicit FaultyCopies(const LayerInputs& inputs)
      : pass_(inputs.pass), defect_(inputs.params[kDefect]) {
    if (defect_ == "early_copy") copy_key(pass_.nodes, 0, 0, 0, 1);
  }

  void resize(const Handover& handover) override {
    if (defect_ == "no_resize") Layer::resize(handover);
    if (defect_ == "old_copies") return;
    for (const auto& [key, node] : std::exchange(copied_, {}))
      drop_key(pass_.nodes, key, handover.ids[node]);
  }

  Reply serve(const Request& request) override {
    NodeId other = pass_.capacities.draw(request.key, 1);
    if (defect_ == "past_end") other = pass_.layout.cluster().size();
    if (defect_ == "drained") other = 2;
    if (other == request.owner) return serve_on(pass_.nodes, other, request);
    if (request.is_write) {
      if (copied_.contains(request.key) && defect_ != "one_write" && defect_ != "admitted")
        perform(OperationKind::kWrite, other, request, defect_ == "free_write" ? 0 : 1);
      return serve_on(pass_.nodes, request.owner, request);
    }
    if (copied_.emplace(request.key, other).second && defect_ != "no_copy") {
      if (defect_ != "no_source") perform(OperationKind::kCopyOut, request.owner, request, 1);
      perform(OperationKind::kCopyIn, other, request, defect_ == "free_copy" ? 0 : 1);
    }
    if (defect_ == "hidden_clock" && pass_.nodes.in_flight(other) > 0) other = request.owner;
    Reply reply = serve_on(pass_.nodes, other, request);
    reply.stale = defect_ == "admitted";
    return reply;
  }

  void add_to(Footprint& footprint) const override {
    if (defect_ != "uncounted") footprint.extra_copies += copied_.size();
  }

 private:
  void perform(OperationKind kind, NodeId node, const Request& request, std::uint64_t cost) {
    pass_.nodes.perform({.kind = kind, .node = node, .key = request.key, .cost = cost});
  }

  const Pass& pass_;
  std::string defect_;
  std::map<KeyId, NodeId> copied_;
};

/// An endless cache in each client, but for one defect.
class FaultyFront final : public Layer {
 public:
  explicit FaultyFront(const LayerInputs& inputs)
      : events_(inputs.pass.events), next_(*inputs.next), defect_(inputs.params[kDefect]) {}

  Reply serve(const Request& request) override {
    std::set<std::uint32_t>& holders = holders_[request.key];
    if (request.is_write) {
      if (defect_ == "own_entry") {
        holders.erase(request.client);
      } else if (defect_ == "told") {
        events_.invalidations += holders.size() - holders.count(request.client);
      } else if (defect_ != "untold") {
        holders.clear();
      }
      return defect_ == "lost_write" ? Reply() : next_.serve(request);
    }
    if (holders.insert(defect_ == "no_tier" ? 0 : request.client).second)
      return next_.serve(request);
    events_.absorbed += defect_ != "uncounted" ? 1 : 0;
    return {};
  }

 private:
  EventCounts& events_;
  Layer& next_;
  std::string defect_;
  std::map<KeyId, std::set<std::uint32_t>> holders_;
};

/// Gives all the keys to one node after another, but for one defect.
class FaultyMover final : public Layer {
 public:
  explicit FaultyMover(const LayerInputs& inputs)
      : pass_(inputs.pass), defect_(inputs.params[kDefect]) {}

  Reply serve(const Request& request) override {
    const auto nodes = pass_.capacities.serving();
    const NodeId old = std::exchange(home_, nodes[request.position / 1000]);
    if (home_ != old && defect_ != "no_move")
      copy_key(pass_.nodes, kNoKey, old, home_, defect_ == "cheap_move" ? 1 : pass_.keys.count());
    return serve_on(pass_.nodes, home_, request);
  }

  std::optional<Layout> final_layout() const override {
    return pass_.layout.reassigned(
        {&home_, 1}, [](auto, auto, auto partitions) { std::ranges::fill(partitions, 0); });
  }

  void add_to(Footprint& footprint) const override {
    if (defect_ != "uncounted") footprint.moved_keys += std::uint64_t{3} * pass_.keys.count();
  }

 private:
  const Pass& pass_;
  std::string defect_;
  NodeId home_ = 0;
};

Catalog<MitigationInfo> with_faulty_mitigations() {
  Catalog<MitigationInfo> catalog = builtin_mitigations();
  catalog.add({.name = "copies", .params = {kDefect}, .build = make_layer<FaultyCopies>});
  catalog.add({.name = "front",
               .params = {kDefect},
               .is_front = true,
               .traits =
                   [](const Params& params) {
                     return MitigationTraits{.uses_clients = true,
                                             .refreshes = params[kDefect].ends_with("told")};
                   },
               .build = make_layer<FaultyFront>});
  catalog.add({.name = "mover",
               .params = {kDefect},
               .traits = [](const Params&) { return MitigationTraits{.state = DataPath::kMove}; },
               .build = make_layer<FaultyMover>});
  return catalog;
}

}  // namespace

TEST_CASE("the built-in mitigations keep the contract", "[contract]") {
  const std::string spec = GENERATE(from_range(lively_stacks()));
  CAPTURE(spec);
  const auto results = check_mitigation_contract(stack_of(spec), 1, 3000);
  for (const auto& [check, passed, detail] : results) {
    CAPTURE(check);
    CHECK(detail == "5 cases");
  }
  CHECK(results.back().check == "repeatable");
}

TEST_CASE("the contract catches each defect, and nothing else", "[contract]") {
  const auto [spec, expected] = GENERATE(table<std::string, FailedChecks>({
      {"copies", {}},
      {"copies:defect=one_write", {"fresh_reads"}},
      {"cache:entries=5+copies:defect=one_write", {"fresh_reads"}},
      {"copies:defect=admitted", {}},
      {"copies:defect=no_copy", {"fresh_reads"}},
      {"copies:defect=no_source", {"fresh_reads"}},
      {"copies:defect=free_write", {"charged"}},
      {"copies:defect=free_copy", {"charged"}},
      {"copies:defect=no_resize", {}},
      {"copies:defect=old_copies", {"fresh_reads"}},
      {"copies:defect=uncounted", {"counted"}},
      {"copies:defect=hidden_clock", {"repeatable"}},
      {"copies:defect=past_end", {"valid_nodes"}},
      {"copies:defect=drained", {"valid_nodes"}},
      {"front", {}},
      {"front:defect=own_entry", {"fresh_reads"}},
      {"front:defect=no_tier", {"fresh_reads"}},
      {"front:defect=lost_write", {"fresh_reads"}},
      {"front:defect=told", {}},
      {"front:defect=untold", {"fresh_reads"}},
      {"front:defect=uncounted", {"counted"}},
      {"mover", {}},
      {"mover:defect=no_move", {"fresh_reads"}},
      {"mover:defect=cheap_move", {"charged"}},
      {"mover:defect=uncounted", {"counted"}},
      {"cache:on_write=ttl:ttl=1s+replicate:window=10s", {}},
      {"copies:defect=early_copy", {"charged"}},
      {"cache:entries=0", {"exercised"}},
      {"isolate:reserved=100", {"exercised"}},
  }));
  CAPTURE(spec);
  CHECK(broken_clauses(choose_mitigations(with_faulty_mitigations(), spec)) == expected);
}

TEST_CASE("state=free would lose writes, and passes only because it says so", "[contract]") {
  CHECK(broken_clauses(stack_of("choices:state=free")).empty());
  MitigationInfo silent = *stack_of("choices").layers[0].info;
  silent.traits = nullptr;
  const Catalog<MitigationInfo> catalog("mitigation", {silent});
  CHECK(broken_clauses(choose_mitigations(catalog, "choices:state=free")).contains("fresh_reads"));
}

TEST_CASE("check takes a stack of mitigations, and fails with it", "[contract]") {
  const Outcome passed = Shell().run("skewbench check --mitigation cache+replicate");
  CHECK(passed.status == 0);
  const auto rows = passed.rows();
  REQUIRE(rows.size() == 5);
  CHECK(rows[1].at("spec") == "cache+replicate");
  CHECK(rows[1].at("check") == "fresh_reads");
  CHECK(Shell().run("skewbench check --mitigation isolate:reserved=100").status == 1);
  CHECK(Shell().run("skewbench check --mitigation replicate+cache").status == 2);
}

}  // namespace skewbench::testing::mitigations
