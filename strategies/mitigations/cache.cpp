// A front cache. A shared one is a tier with a load of its own; one in each client costs no ops.
#include <skewbench/strategies/mitigations/cache_policies.h>
#include <skewbench/strategies/mitigations/mitigations.h>
#include <skewbench/strategies/mitigations/shared_params.h>

#include <algorithm>
#include <memory>

namespace skewbench::routing {
namespace {

constexpr IntParam kEntries{
    .name = "entries",
    .fallback = 1024,
    .max = 1'000'000'000,
    .help = "keys that each client's cache holds, or a shared tier in all",
    .tries = "1|2|4|8|16|32|64|128|256|512|1024|2048|4096|8192|16384|65536|262144"};
constexpr ChoiceParam kPolicy{
    .name = "policy",
    .choices = "lru|tinylfu|sieve|s3fifo|oracle",
    .help = "which keys a cache admits and evicts; the oracle keeps the truly hottest",
    .tries = "lru|tinylfu|oracle"};
constexpr ChoiceParam kOnWrite{.name = "on_write",
                               .choices = "invalidate|update|ttl",
                               .help =
                                   "a write deletes every cached copy, refreshes them, or "
                                   "leaves other clients' copies to expire"};
constexpr RealParam kTimeToLive{.name = "ttl",
                                .fallback = 1000,
                                .min = 0,
                                .max = 1e12,
                                .help = "how long an entry lasts, in mean service times",
                                .ticks = Ticks::kServiceTimes};

Tier cache_tier(const Params& params) {
  Tier tier = tier_of(params);
  if (params[kOnWrite] == "ttl") tier.writes_reach_all = false;
  return tier;
}

/// The servers of a split tier act as one cache, and those of a copied one divide its entries.
CacheShape shape_of_caches(const Params& params, const Pass& pass) {
  const Tier tier = tier_of(params);
  const std::uint32_t copies = tier.is_copied ? tier.servers : 1;
  return {.caches = tier.servers == 0 ? pass.clients : copies,
          .capacity = static_cast<std::uint32_t>(
              std::min<std::uint64_t>(params[kEntries] / copies, pass.keys.count()))};
}

template <class Policy>
class FrontCache final : public Layer {
 public:
  explicit FrontCache(const LayerInputs& inputs)
      : pass_(inputs.pass),
        next_(*inputs.next),
        tier_(cache_tier(inputs.params)),
        updates_(inputs.params[kOnWrite] == "update"),
        expires_(inputs.params[kOnWrite] == "ttl"),
        time_to_live_(inputs.params[kTimeToLive]),
        shape_(shape_of_caches(inputs.params, pass_)),
        caches_(shape_, pass_) {
    if (expires_) versions_ = pass_.memory.filled<std::uint32_t>(pass_.keys.count());
  }

  Reply serve(const Request& request) override {
    const std::uint32_t cache = tier_.instance_for(request, pass_);
    if (!request.is_write) return read<&Layer::serve>(request, cache);
    if (expires_) {
      ++versions_[request.key];
      if (const Index own = caches_.find(cache, request.key); own != kNoEntry) caches_.remove(own);
    } else {
      tell_holders(request.key, cache);
    }
    return next_.serve(request);
  }

  Reply read_unowned(const Request& request) override {
    return read<&Layer::read_unowned>(request, tier_.instance_for(request, pass_));
  }

  void prefetch(std::span<const KeyId> keys) const override {
    caches_.prefetch(keys);
    prefetch_each(versions_, keys);
  }

  void resize(const Handover& /*handover*/) override {}

  void add_to(Footprint& footprint) const override {
    footprint.extra_copies += caches_.held();
    footprint.state_bytes += caches_.state_bytes();
  }

 private:
  using Index = LruCaches::Index;
  static constexpr Index kNoEntry = LruCaches::kNoEntry;

  template <Reply (Layer::*kPassOn)(const Request&)>
  Reply read(const Request& request, std::uint32_t cache) {
    if (shape_.capacity == 0) return (next_.*kPassOn)(request);
    caches_.note_read(cache, request.key);
    const std::uint32_t version = expires_ ? versions_[request.key] : 0;
    if (const Index entry = caches_.find(cache, request.key); entry != kNoEntry) {
      const LruCaches::CachedValue& value = caches_.value(entry);
      if (!expires_ || request.time < value.expires) {
        caches_.hit(entry);
        ++pass_.events.absorbed;
        return {.finish = request.time, .stale = value.stale || value.version != version};
      }
      caches_.remove(entry);
    }
    const Reply reply = (next_.*kPassOn)(request);
    if (is_answer(reply) || pass_.has_origin)
      caches_.offer(cache, request, {request.time + time_to_live_, version, reply.stale});
    return reply;
  }

  void tell_holders(KeyId key, std::uint32_t writer) {
    for (Index entry = caches_.first_holder(key); entry != kNoEntry;) {
      const Index next = caches_.next_holder(entry);
      if (updates_) {
        // The writer's own cache sees the new value go by, which takes no message.
        pass_.events.invalidations += caches_.cache_of(entry) != writer ? 1 : 0;
        caches_.value(entry).stale = false;
      } else {
        ++pass_.events.invalidations;
        caches_.remove(entry);
      }
      entry = next;
    }
  }

  const Pass& pass_;
  Layer& next_;
  Tier tier_;
  bool updates_;
  bool expires_;
  double time_to_live_;
  CacheShape shape_;
  Policy caches_;
  std::vector<std::uint32_t> versions_;  // By key, if entries can outlive a write.
};

std::unique_ptr<Layer> build_cache(const LayerInputs& inputs) {
  const std::string_view policy = inputs.params[kPolicy];
  if (policy == "tinylfu") return make_layer<FrontCache<TinyLfuPolicy>>(inputs);
  if (policy == "sieve") return make_layer<FrontCache<SievePolicy>>(inputs);
  if (policy == "s3fifo") return make_layer<FrontCache<S3FifoPolicy>>(inputs);
  if (policy == "oracle") return make_layer<FrontCache<OraclePolicy>>(inputs);
  return make_layer<FrontCache<LruPolicy>>(inputs);
}

MitigationTraits cache_traits(const Params& params) {
  const bool expires = params[kOnWrite] == "ttl";
  if (!expires) refuse_unused(params, {kTimeToLive}, "on_write=ttl");
  const Tier tier = cache_tier(params);
  if (tier.is_copied && params[kEntries] > 0 && params[kEntries] < tier.servers) {
    throw UsageError("entries={} is the total over the servers, and leaves none for each of {}",
                     params[kEntries], tier.servers);
  }
  return {.detector = params[kPolicy] == "oracle" ? Detection::kOracle : Detection::kNone,
          .clock = expires ? Clock::kArrivals : Clock::kNone,
          .uses_clients = params[kScope] == "client",
          .tier = tier,
          .refreshes = params[kOnWrite] == "update"};
}

/// A hundredth of the keys, on a tier that is a third full. In a small cache the policy matters.
FirstAids cache_first_aid(const Symptoms& symptoms) {
  if (symptoms.write_share == 1) return {};
  const std::uint64_t entries =
      std::clamp<std::uint64_t>(symptoms.keys / 100, kEntries.fallback, 10'000);
  const std::string spec =
      fmt::format("cache:entries={}:servers={}{}", entries, (symptoms.nodes + 2) / 3,
                  symptoms.write_share > 0 ? ":on_write=update" : "");
  if (entries == 10'000) return {{spec}};
  return {{spec}, {spec + ":policy=tinylfu"}};
}

}  // namespace

MitigationInfo cache_mitigation() {
  return {.name = "cache",
          .summary = "answers reads of recently read keys before they reach a node",
          .asks =
              "memory in a proxy or in each client, and a way to invalidate on a write or else "
              "stale reads",
          .params = {kEntries, kScope, kPolicy, kOnWrite, kTimeToLive, kServers, kSpeed, kTier},
          .is_front = true,
          .needs = Ability::kAnswerReads,
          // With the default 16 clients, all of these hold the same number of entries in total.
          .variants = {"cache:on_write=update", "cache:entries=64:scope=client",
                       "cache:entries=64:scope=client:on_write=ttl"},
          .first_aid = cache_first_aid,
          .traits = cache_traits,
          .build = build_cache};
}

}  // namespace skewbench::routing
