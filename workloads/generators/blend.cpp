#include <skewbench/core/limits.h>
#include <skewbench/core/numbers.h>
#include <skewbench/core/vectorized.h>
#include <skewbench/workloads/generators/blend.h>

#include <cmath>
#include <ranges>
#include <set>

namespace skewbench {
namespace {

/// Shares that are typed in decimals, such as 0.7 and 0.3, may miss 1 by this much.
constexpr double kShareSlack = 1e-9;

}  // namespace

Blend::Blend(const Mixture& mixture, const GeneratorOptions& options)
    : options_(options), has_writes_(mixture.has_writes()) {
  if (options.exact && options.keys > options.key_sample_limit) {
    throw UsageError(
        "--exact would need to weigh and place each of {} keys ({} of shares), past its limit of "
        "{}; drop --exact to sample them",
        with_commas(options.keys), readable_bytes(8.0 * options.keys),
        with_commas(options.key_sample_limit));
  }
  for (const Mixture::Part& chosen : mixture.parts) {
    // The first part keeps the hot keys that it has alone.
    GeneratorOptions own = options;
    if (!parts_.empty()) own.seed = seeded_mix(options.seed, parts_.size());
    Ingredient part{chosen.generator->build(chosen.generator.params, own), own.seed,
                    Permutation(options.keys, RandomStream(own.seed, "ranks"))};
    part.ranks = std::min(part.ranks, options.keys);
    part.writes = chosen.writes.value_or(0);
    if (part.popularity) part.mass = part.popularity->mass(0, part.ranks);
    if (part.find_tenants && landlord_) part.deal = parts_[*landlord_].deal;
    if (part.find_tenants && !landlord_) landlord_ = parts_.size();
    parts_.push_back(std::move(part));
  }
  set_shares(mixture);
  check_surges();
  if (options.key_template.has_tenant() && !landlord_)
    throw UsageError("%t in --key-template is a key's tenant, which only `tenants` gives it");
  if (options.requests > kMaxDrawnRequests && !options.exact && (has_sequence() || !is_steady())) {
    throw UsageError("this workload draws requests one by one, up to a limit of {}",
                     with_commas(kMaxDrawnRequests));
  }
  if (options.sizes) size_law_ = (*options.sizes)->build(options.sizes->params);
}

void Blend::set_shares(const Mixture& mixture) {
  double given = 0;
  int others = 0;
  for (const Mixture::Part& part : mixture.parts) {
    given += part.mix.value_or(0);
    others += !part.mix && !part.generator->is_surge ? 1 : 0;
  }
  if (given > 1 + kShareSlack)
    throw UsageError("the mix= shares sum to {:.10g}, which is over 1; lower them", given);
  if (given < 1 - kShareSlack && others == 0) {
    throw UsageError(
        "the mix= shares sum to {:.10g}; add a part without mix= to take the rest, as in "
        "zipf+uniform:mix=0.1",
        given);
  }
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Mixture::Part& part = mixture.parts[i];
    if (part.generator->is_surge) continue;
    parts_[i].share = part.mix ? *part.mix : std::max(0.0, 1 - given) / others;
  }
}

void Blend::check_surges() const {
  for (const Ingredient& part : parts_) {
    if (part.surge.share == 0) continue;
    if (const double end = part.surge.start + part.surge.length; end > 1 + kShareSlack) {
      throw UsageError("at={} and for={} end at {:.10g} of the run, past its end at 1; lower one",
                       part.surge.start, part.surge.length, end);
    }
    const auto [start, end] = time_of(part.surge);
    if (start == end) {
      throw UsageError("for={} holds none of the {} requests; raise it or --requests",
                       part.surge.length, with_commas(options_.requests));
    }
    double together = 0;
    for (const Ingredient& other : parts_) {
      const auto [from, to] = time_of(other.surge);
      together += from <= start && start < to ? other.surge.share : 0;
    }
    if (together > 1 + kShareSlack) {
      throw UsageError("the shares that overlap at={} sum to {:.10g}, which is over 1; lower them",
                       part.surge.start, together);
    }
  }
}

bool Blend::has_sequence() const {
  return std::ranges::any_of(parts_,
                             [](const Ingredient& part) { return part.sequence != nullptr; });
}

bool Blend::is_steady() const {
  return std::ranges::all_of(parts_, [](const Ingredient& part) {
    return part.surge.share == 0 &&
           (!part.sequence || part.sequence->phase_end(0) == Sequence::kNever);
  });
}

std::pair<std::uint64_t, std::uint64_t> Blend::time_of(const Surge& surge) const {
  const auto requests = static_cast<double>(options_.requests);
  return {std::llround(surge.start * requests),
          std::llround(std::min(1.0, surge.start + surge.length) * requests)};
}

std::vector<double> Blend::shares_at(std::optional<std::uint64_t> position) const {
  const auto surge_of = [&](const Ingredient& part) {
    const auto [start, end] = time_of(part.surge);
    return position && start <= *position && *position < end ? part.surge.share : 0;
  };
  double rest = 1;
  for (const Ingredient& part : parts_) rest = std::max(0.0, rest - surge_of(part));
  std::vector<double> shares;
  for (const Ingredient& part : parts_) {
    const double share = rest * part.share + surge_of(part);
    shares.insert(shares.end(), {share * (1 - part.writes), share * part.writes});
  }
  return shares;
}

Rota Blend::rota(std::uint64_t requests) const {
  std::set<std::uint64_t> ends{requests};
  for (const Ingredient& part : parts_) {
    const auto [start, end] = time_of(part.surge);
    if (part.surge.share > 0) ends.insert({start, end});
  }
  ends.erase(0);
  std::vector<Rota::Stretch> stretches;
  for (std::uint64_t start = 0; const std::uint64_t end : ends) {
    stretches.push_back({start, end, shares_at(start)});
    start = end;
  }
  return {std::move(stretches), RandomStream(options_.seed, "rota")};
}

Rota Blend::warmup_rota(std::uint64_t requests) const {
  return {{{0, requests, shares_at(std::nullopt)}}, RandomStream(options_.seed, "warm-up rota")};
}

Multinomial Blend::tree_of(Strand strand, bool is_warmup) const {
  const Ingredient& part = parts_[part_of(strand)];
  const RandomStream random(part.seed, is_warmup ? "warm-up" : "requests");
  return {*part.popularity, strand == 0 ? sampled_keys() : 0,
          is_write(strand) ? RandomStream(random.at(0), "writes") : random};
}

/// A key that expects x requests gets one with a chance of at least 0.63 min(x, 1).
std::uint64_t Blend::fewest_keys(Strand strand, std::uint64_t requests) const {
  const Ingredient& part = parts_[part_of(strand)];
  const double scale = static_cast<double>(requests) / part.mass;
  const std::uint64_t busy = *std::ranges::partition_point(
      std::views::iota(std::uint64_t{0}, part.ranks),
      [&](std::uint64_t rank) { return scale * part.popularity->weight(rank) >= 1; });
  return static_cast<std::uint64_t>(0.5 * (busy + scale * part.popularity->mass(busy, part.ranks)));
}

void Blend::spell(std::span<const std::uint64_t> ids, KeyNames& names) const {
  std::vector<std::uint64_t> tenants;
  if (options_.key_template.has_tenant()) {
    tenants.assign(ids.begin(), ids.end());
    parts_[*landlord_].deal.undo(tenants);
    parts_[*landlord_].find_tenants(tenants);
  }
  options_.key_template.spell(ids, names, tenants);
}

void Blend::find_sizes(std::span<const std::uint64_t> ids,
                       std::vector<std::uint64_t>& sizes) const {
  sizes.resize(size_law_ ? ids.size() : 0);
  if (!size_law_) return;
  vectorized([ids, words = sizes.data(), random = RandomStream(options_.seed, "sizes")] {
    for (std::size_t i = 0; i < ids.size(); ++i) words[i] = random.at(ids[i]);
  });
  size_law_(sizes);
}

}  // namespace skewbench
