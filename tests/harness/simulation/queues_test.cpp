#include <skewbench/strategies/simulation/queues.h>

#include <cmath>

#include "harness/simulation/simulating.h"
#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing::mitigations {

TEST_CASE("one node is an M/M/1 or an M/D/1 queue", "[simulation][theory]") {
  const auto [constant, p50, p99, p999] = GENERATE(table<bool, double, double, double>({
      {false, 1.386, 9.210, 13.82},
      {true, 1.000, 4.336, 6.168},
  }));
  const Costs costs = simulated(KeysInTurn("k", 1, 1'000'000), equal_nodes(1), "none",
                                {.latency = true, .constant_service = constant})
                          .costs;
  CHECK(*costs.p50 == Approx(p50).epsilon(0.02));
  CHECK(*costs.p99 == Approx(p99).epsilon(0.04));
  CHECK(*costs.p999 == Approx(p999).epsilon(0.08));
  CHECK(costs.overloaded_nodes == 0U);
}

TEST_CASE("a cluster's tail is the mixture of its nodes' tails", "[simulation][theory]") {
  const Generated requests("zipf:alpha=0.8", {.keys = 200, .requests = 1'000'000});
  const Layout layout(stage_on(cluster_weighing({1, 2, 0, 4, 1}), "rendezvous"));
  const SimulationResult result =
      simulated(*requests, layout, "none", {.rho = 0.3, .latency = true});
  const auto share_above = [&](double latency) {
    double above = 0;
    for (NodeId node = 0; node < 5; ++node) {
      const double share = result.ops[node] / 1e6;
      const double service_rate = 4 * layout.cluster().fair_share(node);
      above += share * std::exp(-(service_rate - 4 * 0.3 * share) * latency);
    }
    return above;
  };
  CHECK(share_above(*result.costs.p50 * 0.98) > 0.5);
  CHECK(share_above(*result.costs.p50 * 1.02) < 0.5);
  CHECK(share_above(*result.costs.p99 * 0.96) > 0.01);
  CHECK(share_above(*result.costs.p99 * 1.04) < 0.01);
}

TEST_CASE("percentiles that reach an overloaded node's requests are infinite", "[simulation]") {
  const Generated requests("hotkey:share=0.2", {.keys = 10'000, .requests = 200'000});
  const SimulationResult result = simulated(*requests, equal_nodes(16), "none", {.latency = true});
  CHECK(result.costs.overloaded_nodes == 1U);
  // It gets two requests a service time, so about 40 come before its queue is 20 long.
  const double spared = std::ranges::max(result.ops) - *result.costs.overloaded_share * 200'000;
  CHECK(spared == Approx(40).margin(35));
  CHECK(std::isinf(*result.costs.p99));
  // The other 15 nodes are 40% busy, and two thirds of their requests make up the faster half.
  CHECK(*result.costs.p50 == Approx(std::log(3) / 0.6).epsilon(0.04));
}

TEST_CASE("a short run does not take a chance queue for overload", "[simulation]") {
  const Generated requests("uniform", {.keys = 100'000, .requests = 2000});
  CHECK(simulated(*requests, equal_nodes(100), "none", {.latency = true}).costs.overloaded_nodes ==
        0U);
}

TEST_CASE("slo_load is where an M/M/1 queue's p99 reaches the objective", "[simulation][theory]") {
  // One key keeps one of four nodes busy, so the cluster takes a quarter of what that node does.
  const Costs costs =
      simulated(KeysInTurn("k", 1, 3'000'000), equal_nodes(4), "none", {.find_slo_load = true})
          .costs;
  CHECK(*costs.slo_load == Approx((1 - std::log(100) / kUsualSlo) / 4).epsilon(0.025));
  CHECK(!costs.p99);
}

TEST_CASE("a run too short to fill the queues gets no slo_load past capacity", "[simulation]") {
  const CsvRow row =
      Shell()
          .run("skewbench --workload uniform --keys 1e4 --requests 200 --latency --table summary")
          .rows()
          .at(0);
  CHECK(number(row, "slo_load") == Approx(1 / number(row, "peak_load")).epsilon(0.02));
}

TEST_CASE("the worst window may be a run's last, short one", "[simulation]") {
  const Shell shell;
  // Its 15,000 requests for one key are three quarters of a window, on one of 16 nodes.
  for (const CsvRow& row :
       shell
           .run("(seq 20000; yes hot | head -15000) > t.txt; skewbench --trace t.txt --resize none "
                "--mitigation none,cache:entries=0 --table summary")
           .rows()) {
    CHECK(number(row, "window_peak_load") == Approx(12));
  }
}

TEST_CASE("slo_load has no limit when a client's cache answers nearly everything", "[simulation]") {
  const Costs costs = simulated(KeysInTurn("k", 5, 2000), equal_nodes(4), "cache:scope=client",
                                {.clients = 1, .latency = true, .find_slo_load = true})
                          .costs;
  CHECK(costs.p99 == 0.0);
  CHECK(std::isinf(*costs.slo_load));
}

TEST_CASE("ops in flight are those whose finish is still to come", "[simulation]") {
  const bool tracks_total = GENERATE(false, true);
  const bool constant = GENERATE(false, true);
  const double rate = GENERATE(0.5, 4.0, 12.0);
  const double burst = GENERATE(1, 30);  // Arrivals come this much faster than is expected.
  CAPTURE(tracks_total, constant, rate, burst);
  const Cluster cluster = cluster_weighing({1, 0.01, 3, 1, 1});
  simulation::Queues queues(
      routing::Capacities(cluster).inverses(),
      {.constant_service = constant, .tracks_total = tracks_total, .arrival_rate = rate / burst});
  RandomStream random(1, "queues");
  std::vector<routing::Reply> unfinished;
  int wrong = 0;
  double now = 0;
  for (int step = 0; step < 2000; ++step) {
    queues.advance_to(now += 2 * random.unit() / rate);
    std::erase_if(unfinished, [&](const routing::Reply& reply) { return reply.finish <= now; });
    const auto asked = static_cast<NodeId>(random.below(5));
    wrong += std::cmp_not_equal(queues.in_flight(asked),
                                std::ranges::count(unfinished, asked, &routing::Reply::node));
    wrong += tracks_total && queues.total_in_flight() != unfinished.size();
    unfinished.push_back(queues.perform({.node = static_cast<NodeId>(random.below(5))}));
  }
  CHECK(wrong == 0);
}

TEST_CASE("an operation that costs three ops is three in the queue", "[simulation]") {
  const routing::Capacities capacities(Cluster::uniform(1));
  simulation::Queues queues(capacities.inverses(),
                            {.constant_service = true, .tracks_total = true});
  CHECK(queues.perform({.cost = 3}).finish == 3);
  CHECK(queues.perform({.cost = 0}).finish == 0);
  queues.advance_to(1.5);
  CHECK(queues.total_in_flight() == 2);
}

}  // namespace skewbench::testing::mitigations
