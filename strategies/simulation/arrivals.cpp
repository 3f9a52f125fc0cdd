#include <skewbench/core/vectorized.h>
#include <skewbench/strategies/simulation/arrivals.h>

namespace skewbench::simulation {
namespace {

const Offer& with_seconds(const Offer& offer) {
  if (!offer.rate) throw UsageError("{}", kSecondsNeedRate);
  return offer;
}

/// Gives the keys of each fan-out the value of its first, which may be in an earlier batch.
template <class Value>
void share_in_fanouts(std::uint64_t position, std::uint32_t fanout, std::span<Value> values,
                      Value& last) {
  if (fanout == 1) return;
  for (Value& value : values) value = last = position++ % fanout == 0 ? value : last;
}

}  // namespace

Offer offer_of(const Replay& replay, const Cluster& cluster, const SimulationSettings& settings) {
  Offer offer{.rho = settings.rho, .clients = settings.clients, .slo = settings.slo};
  const std::uint64_t requests = replay.warmup() + replay.measured();
  if (double last = 0; replay.read_times(requests - 1, {&last, 1}) && last > 0)
    offer.rate = static_cast<double>(requests) / last;
  if (settings.own_times) offer.recorded_rate = offer.rate;
  if (settings.rate) offer.rate = settings.rate;
  offer.has_own_clients = settings.own_clients && replay.client_count() > 0;
  if (offer.has_own_clients) offer.clients = replay.client_count();

  if (offer.rate && settings.node_rate) {
    double size = 0;
    for (NodeId node = 0; node < cluster.size(); ++node)
      size += cluster.serves(node) ? cluster[node].size() : 0;
    offer.rho = *offer.rate / (*settings.node_rate * size / median_size(cluster));
  }
  if (offer.rate) offer.service_seconds = offer.rho * routing::serving_count(cluster) / *offer.rate;
  if (settings.slo_in_seconds)
    in_context("--slo", [&] { offer.slo /= *with_seconds(offer).service_seconds; });
  return offer;
}

MitigationStack in_ticks(MitigationStack stack, const Offer& offer) {
  for (MitigationChoice& layer : stack.layers) {
    in_context("--mitigation " + std::string(layer->name), [&] {
      layer.params.count_ticks(layer->params, [&](Ticks ticks) {
        const double rate = *with_seconds(offer).rate;
        return ticks == Ticks::kRequests ? rate : 1 / *offer.service_seconds;
      });
    });
  }
  return stack;
}

Arrivals::Arrivals(const Replay& replay, const SimulationSettings& settings, const Offer& offer,
                   std::uint64_t start, double rate)
    : replay_(replay), settings_(settings), offer_(offer), rate_(rate) {
  if (offer.recorded_rate) replay.read_times(start, {&first_second_, 1});
}

void Arrivals::read_times(std::uint64_t position, std::span<double> times) {
  const std::uint32_t fanout = settings_.fanout;
  if (offer_.recorded_rate) {
    replay_.read_times(position, times);
    for (double& time : times) time = (time - first_second_) * *offer_.recorded_rate / rate_;
    return share_in_fanouts(position, fanout, times, time_);
  }
  const RandomStream random(settings_.seed, "arrivals");
  const double mean_gap = fanout / rate_;
  double time = time_;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (fanout == 1 || (position + i) % fanout == 0)
      time += mean_gap * exponential_(random.at(position + i));
    times[i] = time;
  }
  time_ = time;
}

void Arrivals::read_clients(std::uint64_t position, std::span<std::uint32_t> clients) {
  if (offer_.has_own_clients) {
    replay_.read_clients(position, clients);
  } else {
    vectorized([=, count = std::uint64_t{offer_.clients},
                random = RandomStream(settings_.seed, "clients")] {
      for (std::size_t i = 0; i < clients.size(); ++i) {
        clients[i] = static_cast<std::uint32_t>(((random.at(position + i) >> 32) * count) >> 32);
      }
    });
  }
  share_in_fanouts(position, settings_.fanout, clients, client_);
}

}  // namespace skewbench::simulation
