#include <skewbench/strategies/mitigations/mitigations.h>
#include <skewbench/strategies/simulation/replay_pass.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace skewbench::simulation {
namespace {

using routing::Clock;
using routing::OperationKind;

/// These load while the ones before them are served. The processor drops a longer burst.
constexpr std::size_t kPrefetchedKeys = 32;
/// The tables of so few keys stay in the processor's cache.
constexpr routing::KeyId kCachedKeys = 100'000;
/// A node's counts, queue, calendar pages, wheel ticks, latencies and window marks.
constexpr double kSimulatedNodeBytes = 700;

class ObservedNodes final : public routing::Nodes {
 public:
  ObservedNodes(routing::Nodes& nodes, const SimulationObserver& observer)
      : nodes_(nodes), observer_(observer) {}

  routing::Reply perform(const routing::Operation& operation) override {
    observer_.on_operation(operation);
    return nodes_.perform(operation);
  }
  std::uint64_t in_flight(NodeId node) override { return nodes_.in_flight(node); }
  std::uint64_t total_in_flight() override { return nodes_.total_in_flight(); }

 private:
  routing::Nodes& nodes_;
  const SimulationObserver& observer_;
};

class ObservedRequests final : public routing::Layer {
 public:
  ObservedRequests(routing::Layer& next, const SimulationObserver& observer)
      : next_(next), observer_(observer) {}

  routing::Reply serve(const routing::Request& request) override {
    observer_.on_request(request);
    const routing::Reply reply = next_.serve(request);
    if (observer_.on_reply) observer_.on_reply(reply);
    return reply;
  }

  routing::Reply read_unowned(const routing::Request& request) override {
    const routing::Reply reply = next_.read_unowned(request);
    if (!is_answer(reply)) return reply;
    observer_.on_request(request);
    if (observer_.on_reply) observer_.on_reply(reply);
    return reply;
  }

  void resize(const routing::Handover& /*handover*/) override {}

 private:
  routing::Layer& next_;
  const SimulationObserver& observer_;
};

routing::LruCaches caches_for(const Setup& setup, NodeId nodes, std::uint64_t requests,
                              MemoryBudget& memory) {
  const std::uint64_t keys = setup.keys.count();
  // Only routers that fill copies put a key on more than its holders before and after a step.
  const DataPath state = setup.stack.traits().state;
  const bool strays = state == DataPath::kFill || state == DataPath::kFree;
  const std::uint64_t most_entries = 2 * setup.layout.width() * (strays ? requests : keys);
  return {nodes,
          static_cast<std::uint32_t>(std::min(setup.settings.node_cache, keys)),
          std::min(most_entries, keys * nodes),
          setup.keys.count(),
          memory,
          /*has_many_holders=*/state != DataPath::kNone && state != DataPath::kMove};
}

std::optional<double> ratio_if_any(std::uint64_t count, std::uint64_t among) {
  if (among == 0) return std::nullopt;
  return static_cast<double>(count) / static_cast<double>(among);
}

}  // namespace

ReplayPass::ReplayPass(const Setup& setup, const PassPlan& plan, const SimulationObserver* observer)
    : setup_(setup),
      plan_(plan),
      observer_(observer),
      traits_(setup.stack.traits()),
      memory_(setup.memory),
      shared_{.layout = layout_,
              .capacities = capacities_,
              .keys = keys_,
              .nodes = build_nodes(observer),
              .events = events_,
              .memory = memory_,
              .random = RandomStream(setup.settings.seed, "routing"),
              .clients = setup.offer.clients,
              .measured_from = plan.measured_from,
              .end = plan.end,
              .has_origin = setup.settings.node_cache > 0},
      arrivals_(setup.replay, setup.settings, setup.offer, plan.start,
                plan.rho * capacities_.count()) {
  const auto& choices = setup.stack.layers;
  if (choices.empty() || choices.back()->is_front) {
    layers_.push_back(routing::none_mitigation().build({Params(), shared_}));
  }
  for (std::size_t i = choices.size(); i-- > 0;) {
    routing::Layer* const next = layers_.empty() ? nullptr : layers_.back().get();
    layers_.push_back(choices[i]->build({choices[i].params, shared_, next, i == 0}));
    if (const Tier tier = traits_of_layer(choices[i]).tier; tier.servers > 0) add_tier(tier);
  }
  if (observer != nullptr)
    layers_.push_back(std::make_unique<ObservedRequests>(*layers_.back(), *observer));
}

routing::Nodes& ReplayPass::build_nodes(const SimulationObserver* observer) {
  const SimulationSettings& settings = setup_.settings;
  const Cluster& cluster = setup_.layout.cluster();
  if (plan_.step != nullptr) transition_.emplace(cluster, settings.step->layout->cluster());
  const NodeId count = transition_ ? transition_->site_count() : cluster.size();
  memory_.claim(kSimulatedNodeBytes * count);
  if (plan_.latency || traits_.clock >= Clock::kFinishes) {
    counter_ = std::make_unique<Queues>(
        transition_ ? transition_->service_times(capacities_, /*is_after=*/false)
                    : capacities_.inverses(),
        QueueSettings{.seed = settings.seed,
                      .constant_service = settings.constant_service,
                      .tracks_total = traits_.clock == Clock::kTotalInFlight,
                      .arrival_rate = plan_.rho * capacities_.count()});
    queues_ = static_cast<Queues*>(counter_.get());
  } else {
    counter_ = std::make_unique<OpCounter>(count);
  }
  counter_->count_bytes(setup_.sizes);

  routing::Nodes* top = counter_.get();
  if (plan_.counts_misses)
    top = &caches_.emplace(*top, count, caches_for(setup_, count, plan_.end, memory_));
  if (transition_) transition_->stand_on(*std::exchange(top, &*transition_));
  if (observer == nullptr) return *top;
  observed_nodes_ = std::make_unique<ObservedNodes>(*top, *observer);
  return *observed_nodes_;
}

void ReplayPass::add_tier(Tier tier) {
  const SimulationSettings& settings = setup_.settings;
  memory_.claim(kSimulatedNodeBytes * tier.servers);
  auto first_id = static_cast<NodeId>(ops().size());
  for (const SharedTier* other : tiers_) first_id += other->servers().size();
  std::optional<RandomStream> service;
  if (queues_ != nullptr) service = RandomStream(settings.seed, "tier").branch(tiers_.size());
  auto added = std::make_unique<SharedTier>(*layers_.back(), shared_, tier, first_id, service,
                                            settings.constant_service);
  tiers_.push_back(added.get());
  layers_.push_back(std::move(added));
}

Backlogs ReplayPass::backlogs() const {
  Backlogs all{queues_->now(), queues_->backlogs()};
  for (const SharedTier* tier : tiers_) {
    for (const SharedTier::TierServer& server : tier->servers())
      all.times.push_back(std::max(0.0, server.idle_at - all.now));
  }
  return all;
}

void ReplayPass::serve_until(std::uint64_t end) {
  while (position_ < end) {
    if (position_ == plan_.start && observer_ != nullptr && observer_->on_start)
      observer_->on_start(shared_, layers_.front()->final_layout().value_or(layout_));
    if (position_ == plan_.measured_from) start_measuring();
    const std::uint64_t step = plan_.step != nullptr ? plan_.step->position : plan_.end;
    if (position_ == step) take_step();
    std::uint64_t stop = std::min<std::uint64_t>(end, position_ + kRequestBatch);
    for (const std::uint64_t event : {plan_.measured_from, step})
      stop = position_ < event ? std::min(stop, event) : stop;
    serve_batch(stop - position_);
  }
}

void ReplayPass::start_measuring() {
  counter_->clear_counts();
  for (SharedTier* tier : tiers_) tier->clear_counts();
  if (caches_) caches_->clear_counts();
  events_ = {};
  requested_bytes_ = 0;
  writes_ = 0;
  stale_reads_ = 0;
  failed_ = failed_reads_ = 0;
  if (plan_.latency) latencies_.emplace(backlogs(), setup_.offer.slo);
}

void ReplayPass::take_step() {
  const TimedStep& step = *setup_.settings.step;
  before_step_ = work_so_far();
  const std::optional<Layout> moved_from = layers_.front()->final_layout();
  layout_ = *step.layout;
  capacities_ = routing::Capacities(layout_.cluster());
  keys_ = plan_.step->keys;
  const routing::Handover handover = transition_->take_step();
  for (const auto& layer : layers_) layer->resize(handover);
  const Layout from = moved_from.value_or(setup_.layout);
  const Layout to = layers_.front()->final_layout().value_or(layout_);
  if (observer_ != nullptr && observer_->on_step) observer_->on_step(handover, from, to);

  if (queues_ != nullptr) {
    const auto was = transition_->service_times(setup_.capacities, /*is_after=*/false);
    const auto is = transition_->service_times(setup_.capacities, /*is_after=*/true);
    for (NodeId site = 0; site < is.size(); ++site) {
      if (std::abs(is[site] / was[site] - 1) > 1e-9) queues_->change_speed(site, is[site]);
    }
  }
  // A copy that only stood by has all that its primary had.
  const Stage& stage = layout_.stage();
  if (caches_ && stage.is_failure && stage.copies > 1 && !stage.spreads_reads()) {
    for (NodeId node = 0; node < handover.ids.size(); ++node) {
      if (!handover.serves(handover.ids[node])) caches_->bequeath(node);
    }
  }
  // A cache starts cold, and a failure is not made good.
  if (caches_ || layout_.stage().is_failure) return;
  transition_->start_copying({.from = from,
                              .to = to,
                              .keys = keys_,
                              .copies = moved_from ? std::nullopt : step.moved_copies,
                              .load = setup_.settings.migration_load},
                             memory_);
}

void ReplayPass::serve_batch(std::size_t size) {
  const SimulationSettings& settings = setup_.settings;
  std::array<KeyIndex, kRequestBatch> keys;
  setup_.replay.read_keys(position_, {keys.data(), size});
  const auto prefetch_from = [&](std::size_t first) {
    if (first >= size || keys_.count() <= kCachedKeys) return;
    const std::span<const KeyIndex> next(&keys[first], std::min(kPrefetchedKeys, size - first));
    for (const KeyIndex key : next) keys_.prefetch(key);
    if (caches_) caches_->prefetch(next);
    if (transition_) transition_->prefetch(next);
    for (const auto& layer : layers_) layer->prefetch(next);
  };
  prefetch_from(0);

  auto& [writes, clients, times] = batch_;
  if (!setup_.replay.read_writes(position_, {writes.data(), size}) && settings.writes > 0)
    draw_writes(settings.seed, settings.writes, position_, {writes.data(), size});
  arrivals_.read_clients(position_, {clients.data(), size});
  if (queues_ != nullptr || traits_.clock >= Clock::kArrivals)
    arrivals_.read_times(position_, {times.data(), size});
  if (transition_ && !setup_.sizes.empty()) {
    for (std::size_t i = 0; i < size; ++i) requested_bytes_ += setup_.sizes[keys[i]];
  }

  std::array<routing::Request, kPrefetchedKeys> requests;
  for (std::size_t first = 0; first < size; first += kPrefetchedKeys) {
    prefetch_from(first + kPrefetchedKeys);
    const std::size_t count = std::min(kPrefetchedKeys, size - first);
    bool has_failure = false;
    for (std::size_t i = first; i < first + count; ++i) {
      const NodeId owner = keys_.owner(keys[i]);
      requests[i - first] = {position_ + i, times[i], keys[i], clients[i], owner, writes[i] != 0};
      has_failure |= owner == kNoNode;
    }
    if (queues_ != nullptr || has_failure || (transition_ && transition_->is_copying())) {
      serve_one_by_one({requests.data(), count});
    } else {
      stale_reads_ += layers_.back()->serve_all({requests.data(), count});
    }
  }
  writes_ += std::reduce(writes.begin(), writes.begin() + size, std::uint32_t{0},
                         std::plus<std::uint32_t>());
  position_ += size;
}

void ReplayPass::serve_one_by_one(std::span<const routing::Request> requests) {
  routing::Layer& front = *layers_.back();
  for (const routing::Request& request : requests) {
    if (queues_ != nullptr) queues_->advance_to(request.time);
    if (transition_ && transition_->is_copying()) transition_->copy_some();
    const routing::Reply reply = request.owner != kNoNode ? front.serve(request)
                                 : request.is_write       ? routing::kNoReply
                                                          : front.read_unowned(request);
    failed_ += !is_answer(reply);
    failed_reads_ += !is_answer(reply) && !request.is_write;
    stale_reads_ += reply.stale ? 1 : 0;
    if (latencies_) wait_for(reply, request.position, request.time);
  }
}

void ReplayPass::wait_for(const routing::Reply& reply, std::uint64_t position, double arrival) {
  const std::uint32_t fanout = setup_.settings.fanout;
  const std::uint64_t place = fanout == 1 ? 0 : position % fanout;
  slowest_ = place == 0 ? reply : routing::later_of(slowest_, reply);
  if (place + 1 == fanout && position - place >= plan_.measured_from && is_answer(slowest_))
    latencies_->add(slowest_.finish - arrival, slowest_.node);
}

std::vector<double> ReplayPass::fair_shares(std::uint64_t from) const {
  if (!transition_) return layout_.cluster().fair_shares();
  const std::uint64_t step = std::clamp(plan_.step->position, from, position_);
  return transition_->fair_shares(*ratio_if_any(position_ - step, position_ - from));
}

std::optional<std::uint64_t> ReplayPass::misses() const {
  if (!caches_) return std::nullopt;
  return std::reduce(caches_->misses().begin(), caches_->misses().end(), failed_reads_);
}

Work ReplayPass::work_so_far() const {
  return {ops(),
          counter_->bytes_by_node(),
          caches_ ? caches_->misses() : std::vector<std::uint64_t>(),
          position_ - plan_.measured_from,
          failed_,
          requested_bytes_,
          setup_.settings.wants_layout ? layers_.front()->final_layout() : std::nullopt};
}

void ReplayPass::report(SimulationResult& result) const {
  result.costs = costs();
  Work& first = result;
  first = work_so_far();
  if (!transition_) return;

  const Work all = std::exchange(first, before_step_);
  Aftermath& after = result.after.emplace(
      Aftermath{.first_request = first.requests,
                .work = {.requests = all.requests - first.requests,
                         .failed = all.failed - first.failed,
                         .requested_bytes = all.requested_bytes - first.requested_bytes,
                         .layout = all.layout},
                .copied_share = transition_->copied_share()});
  for (const auto counts : {&Work::ops, &Work::bytes, &Work::misses}) {
    if ((all.*counts).empty()) continue;
    std::vector<std::uint64_t> later = all.*counts;
    std::ranges::transform(later, first.*counts, later.begin(), std::minus());
    after.work.*counts = transition_->by_later_id(later);
    (first.*counts).resize(setup_.layout.cluster().size());
  }
  if (caches_) return;
  after.migration_ops = transition_->by_later_id(transition_->migration_ops());
  if (!transition_->is_copying()) after.settles_after = transition_->copying_requests();
}

Costs ReplayPass::costs() const {
  routing::Footprint footprint;
  for (const auto& layer : layers_) layer->add_to(footprint);
  const std::uint64_t requests = position_ - plan_.measured_from;
  const std::uint64_t reads = requests - writes_;
  const auto per_request = [&](std::uint64_t count) { return *ratio_if_any(count, requests); };
  const auto ops_of = [&](OperationKind main, OperationKind extra) {
    return counter_->of_kind(main) + counter_->of_kind(extra);
  };
  Costs costs{
      .amplification = per_request(std::reduce(ops().begin(), ops().end())),
      .read_amp = ratio_if_any(ops_of(OperationKind::kRead, OperationKind::kFill), reads),
      .write_amp = ratio_if_any(ops_of(OperationKind::kWrite, OperationKind::kInvalidate), writes_),
      .off_owner = per_request(events_.off_owner),
      .cold_misses = per_request(events_.cold_misses),
      .absorbed = ratio_if_any(events_.absorbed, reads),
      .stale_reads = ratio_if_any(stale_reads_, reads),
      .invalidations = per_request(events_.invalidations),
      .extra_copies = footprint.extra_copies,
      .state_bytes = footprint.state_bytes,
      .moved_keys = footprint.moved_keys,
      .detect_lag = footprint.detection.lag,
      .hot_precision = footprint.detection.precision,
      .hot_recall = footprint.detection.recall,
      .miss_share = caches_ ? ratio_if_any(*misses(), reads) : std::nullopt,
      .offer = setup_.offer};
  for (const SharedTier* tier : tiers_) {
    const double load = tier->most_work() * setup_.capacities.count() / requests;
    costs.tier_load = std::max(costs.tier_load.value_or(0), load);
  }
  if (latencies_) latencies_->report(backlogs(), costs);
  return costs;
}

}  // namespace skewbench::simulation
