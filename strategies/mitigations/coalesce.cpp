// Request coalescing ("single flight"). It saves only reads that overlap, so it does little until
// a node is already slow.
#include <skewbench/strategies/mitigations/mitigations.h>
#include <skewbench/strategies/mitigations/shared_params.h>

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

namespace skewbench::routing {
namespace {

/// A key's 8-byte hash and the head of its list of waiters.
constexpr std::uint64_t kFlightBytes = 16;

/// The last read of a key that one scope sent on.
struct Flight {
  std::uint64_t id = 0;
  Reply reply;
  std::uint32_t version = 0;
  bool is_open = false;
};

/// Nearly every read adds a flight that soon ends, so they are dropped many at a time. That is
/// quick in a list with a sparse index, and slow in a map.
class Flights {
 public:
  Flights() { reindex(); }

  /// Opens it, as one that has finished if it was not open.
  Flight& open(std::uint64_t id) {
    if (flights_.size() == 2 * most_open_) forget_closed();
    std::uint32_t& place = place_of(id);
    if (place == kNoPlace) {
      place = static_cast<std::uint32_t>(flights_.size());
      flights_.emplace_back().id = id;
    }
    open_ += std::exchange(flights_[place].is_open, true) ? 0 : 1;
    return flights_[place];
  }

  void close(std::uint64_t id) {
    const std::uint32_t place = place_of(id);
    if (place == kNoPlace) return;
    open_ -= std::exchange(flights_[place], {id}).is_open ? 1 : 0;
  }

  bool is_crowded() const { return open_ >= most_open_; }

  /// Returns how many are left.
  [[gnu::noinline]] std::size_t forget_finished(double now) {
    std::erase_if(flights_, [now](const Flight& flight) { return flight.reply.finish <= now; });
    open_ = flights_.size();
    most_open_ = std::max(kLeastRoom, 4 * open_);
    reindex();
    return open_;
  }

 private:
  static constexpr std::size_t kLeastRoom = 192;
  static constexpr std::uint32_t kNoPlace = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t& place_of(std::uint64_t id) {
    std::size_t at = reduce(id * kGoldenGamma, places_.size());
    while (places_[at] != kNoPlace && flights_[places_[at]].id != id)
      at = at + 1 < places_.size() ? at + 1 : 0;
    return places_[at];
  }

  [[gnu::noinline]] void forget_closed() {
    std::erase_if(flights_, [](const Flight& flight) { return !flight.is_open; });
    reindex();
  }

  void reindex() {
    places_.assign(8 * most_open_, kNoPlace);
    for (std::uint32_t place = 0; place < flights_.size(); ++place)
      place_of(flights_[place].id) = place;
  }

  std::vector<Flight> flights_;
  std::vector<std::uint32_t> places_;  // By a hash of the id.
  std::size_t open_ = 0;
  std::size_t most_open_ = kLeastRoom;
};

class Coalesce final : public Layer {
 public:
  explicit Coalesce(const LayerInputs& inputs)
      : pass_(inputs.pass), next_(*inputs.next), tier_(tier_of(inputs.params)) {
    if (tier_.servers == 0 || tier_.is_copied)
      versions_ = pass_.memory.filled<std::uint32_t>(pass_.keys.count());
  }

  Reply serve(const Request& request) override {
    const std::uint64_t id = pair_of(tier_.instance_for(request, pass_), request.key);
    if (request.is_write) {
      flights_.close(id);
      if (!versions_.empty()) ++versions_[request.key];
      return next_.serve(request);
    }
    if (flights_.is_crowded()) {
      pass_.memory.claim_growth(flights_.forget_finished(request.time), most_unfinished_,
                                16 * sizeof(Flight));
    }
    const std::uint32_t version = versions_.empty() ? 0 : versions_[request.key];
    Flight& flight = flights_.open(id);
    const bool is_closed = tier_.writes_reach_all && flight.version != version;
    if (flight.reply.finish <= request.time || is_closed) {
      flight.version = version;
      return flight.reply = next_.serve(request);
    }
    ++pass_.events.absorbed;
    return {flight.reply.finish, flight.reply.node,
            flight.reply.stale || flight.version != version};
  }

  Reply read_unowned(const Request& request) override { return next_.read_unowned(request); }

  void prefetch(std::span<const KeyId> keys) const override { prefetch_each(versions_, keys); }

  void resize(const Handover& /*handover*/) override {}

  void add_to(Footprint& footprint) const override {
    footprint.state_bytes += most_unfinished_ * kFlightBytes;
  }

 private:
  const Pass& pass_;
  Layer& next_;
  Tier tier_;
  std::vector<std::uint32_t> versions_;  // By key, if a write can pass a scope by.
  Flights flights_;
  std::size_t most_unfinished_ = 1;
};

MitigationTraits coalesce_traits(const Params& params) {
  return {.clock = Clock::kFinishes,
          .uses_clients = params[kScope] == "client",
          .tier = tier_of(params)};
}

}  // namespace

MitigationInfo coalesce_mitigation() {
  return {.name = "coalesce",
          .summary = "lets a read join an unfinished read of the same key",
          .asks = "a proxy or client that tracks the reads in flight",
          .params = {kScope, kServers, kSpeed, kTier},
          .is_front = true,
          .needs = Ability::kAnswerReads,
          .traits = coalesce_traits,
          .build = make_layer<Coalesce>};
}

}  // namespace skewbench::routing
