#include <skewbench/workloads/generators/generated_replay.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <type_traits>

namespace skewbench {
namespace {

constexpr std::uint64_t kBytesPerReplayedKey = 64;

KeyNumbers numbers_for(const Blend& blend, std::uint64_t requests) {
  using enum KeyNumbers::Scheme;
  const std::uint64_t keys = blend.options().keys;
  if (keys > blend.sampled_keys() || keys / 8 > requests) return {keys, kHashed};
  return {keys, blend.has_sequence() ? kIds : kListed};
}

/// Some ids that have requests, by rank.
struct RequestedIds {
  std::vector<std::uint64_t> ids;
  std::vector<std::uint64_t> counts;
};

void sum_shares_by_key(std::vector<KeyShare>& shares) {
  std::ranges::stable_sort(shares, {}, &KeyShare::key);
  std::vector<KeyShare> sums;
  for (const KeyShare& more : shares) {
    if (sums.empty() || sums.back().key != more.key) sums.push_back({more.key});
    sums.back().share += more.share;
  }
  shares = std::move(sums);
}

}  // namespace

GeneratedReplay::GeneratedReplay(const Blend& blend, std::uint64_t warmup, std::uint64_t requests,
                                 const Resources& resources)
    : blend_(blend),
      numbers_(numbers_for(blend, requests)),
      measured_{blend.rota(requests), warmup} {
  // Keys that only the warm-up requests are numbered last, so that it changes nothing measured.
  shuffle(measured_, false, resources);
  if (warmup > 0) shuffle(warmup_.emplace(Period{blend.warmup_rota(warmup)}), true, resources);
  if (!blend.has_sequence()) numbers_.drop_index();
}

void GeneratedReplay::shuffle(Period& period, bool is_warmup, const Resources& resources) {
  for (Strand strand = 0; strand < period.rota.totals().size(); ++strand) {
    const Blend::Ingredient& part = blend_.parts()[part_of(strand)];
    const std::uint64_t requests = period.rota.totals()[strand];
    Shuffled& shuffled = period.strands.emplace_back();
    if (!part.popularity || requests == 0) continue;

    check_key_table(blend_.fewest_keys(strand, requests), kBytesPerReplayedKey, resources);
    const Multinomial tree = blend_.tree_of(strand, is_warmup);
    const auto pieces = tree.pieces({0, part.ranks, requests});
    std::vector<RequestedIds> found(pieces.size());
    std::atomic<std::uint64_t> requested = 0;
    parallel_for(pieces.size(), resources.threads, [&](std::size_t piece, unsigned /*worker*/) {
      RequestedIds& own = found[piece];
      tree.draw(pieces[piece], [&](auto ranks, auto counts) {
        const std::size_t had = own.ids.size();
        own.counts.resize(had + ranks.size());
        std::size_t kept = 0;
        for (std::size_t i = 0; i < ranks.size(); ++i) {
          ranks[kept] = ranks[i];
          own.counts[had + kept] = counts[i];
          kept += counts[i] > 0 ? 1 : 0;
        }
        own.counts.resize(had + kept);
        part.deal.apply(ranks.first(kept));
        own.ids.insert(own.ids.end(), ranks.begin(), ranks.begin() + kept);
        check_key_table(requested += kept, kBytesPerReplayedKey, resources);
      });
    });

    const bool are_new = numbers_.size() == 0;
    shuffled.keys.resize(requested);
    if (are_new) numbers_.reserve(requested);
    std::vector<std::uint64_t> counts;
    counts.reserve(numbers_.are_ids() ? numbers_.size() : numbers_.size() + requested);
    for (std::span keys(shuffled.keys); RequestedIds & piece : found) {
      const auto own = keys.first(piece.ids.size());
      are_new ? numbers_.append(piece.ids, own) : numbers_.add(piece.ids, own);
      check_key_table(numbers_.size(), kBytesPerReplayedKey, resources);
      counts.resize(numbers_.size());
      for (std::size_t i = 0; i < own.size(); ++i) counts[own[i]] = piece.counts[i];
      keys = keys.subspan(own.size());
      piece = {};
    }
    const RandomStream random(part.seed, is_warmup ? "warm-up order" : "order");
    shuffled.order.emplace(std::move(counts), is_write(strand) ? random.branch(1) : random);
  }
}

void GeneratedReplay::number_every_key(const Resources& resources) {
  if (numbers_.are_ids()) check_key_table(numbers_.size(), sizeof(std::uint64_t), resources);
  if (numbers_.are_ids() || !blend_.has_sequence()) return;
  const std::uint64_t end = warmup() + measured();
  std::vector<std::uint64_t> ids;
  std::vector<KeyIndex> keys(kBlockKeys);
  for (std::uint64_t position = 0; position < end; position += kBlockKeys) {
    ids.resize(std::min<std::uint64_t>(kBlockKeys, end - position));
    read_ids(position, ids);
    numbers_.add(ids, keys);
    check_key_table(numbers_.size(), kBytesPerReplayedKey, resources);
  }
}

const GeneratedReplay::Period& GeneratedReplay::period_at(std::uint64_t position) const {
  return position < warmup() ? *warmup_ : measured_;
}

template <class Item, class Read>
void GeneratedReplay::by_period(std::uint64_t position, std::span<Item> items,
                                const Read& read) const {
  const std::size_t early = std::min(items.size(), warmup() - std::min(warmup(), position));
  if (early > 0) read(*warmup_, position, items.first(early));
  if (early < items.size()) read(measured_, position + early - warmup(), items.subspan(early));
}

/// A sequence goes by the period's positions, and a popularity by those of its own strand.
template <class Item>
void GeneratedReplay::read_strand(const Period& period, Strand strand, std::uint64_t position,
                                  std::span<Item> items) const {
  const auto& sequence = blend_.parts()[part_of(strand)].sequence;
  const auto in_run = static_cast<std::int64_t>(period.start + position - warmup());
  if constexpr (std::is_same_v<Item, KeyIndex>) {
    if (!sequence) return period.strands[strand].order->read(position, items);
    std::vector<std::uint64_t> ids(items.size());
    sequence->draw(in_run, ids);
    numbers_.find(ids, items);
  } else {
    if (sequence) return sequence->draw(in_run, items);
    std::vector<KeyIndex> keys(items.size());
    period.strands[strand].order->read(position, keys);
    numbers_.find_ids(keys, items);
  }
}

template <class Item>
void GeneratedReplay::read_mixed(const Period& period, std::uint64_t position,
                                 std::span<Item> items) const {
  if (const auto sole = period.rota.sole_strand())
    return read_strand(period, *sole, position, items);
  std::vector<Strand> strands(items.size());
  const std::vector<std::uint64_t> earlier = period.rota.read(position, strands);
  std::vector<Item> own(items.size());
  std::vector<std::size_t> places(items.size());
  for (Strand strand = 0; strand < earlier.size(); ++strand) {
    if (period.rota.totals()[strand] == 0) continue;
    std::size_t count = 0;
    for (std::size_t i = 0; i < strands.size(); ++i) {
      places[count] = i;
      count += strands[i] == strand ? 1 : 0;
    }
    if (count == 0) continue;
    if (blend_.parts()[part_of(strand)].sequence) {
      read_strand(period, strand, position, std::span(own));
      for (std::size_t i = 0; i < count; ++i) items[places[i]] = own[places[i]];
    } else {
      read_strand(period, strand, earlier[strand], std::span(own).first(count));
      for (std::size_t i = 0; i < count; ++i) items[places[i]] = own[i];
    }
  }
}

void GeneratedReplay::read_ids(std::uint64_t position, std::span<std::uint64_t> ids) const {
  by_period(position, ids, [this](const auto&... where) { read_mixed(where...); });
}

void GeneratedReplay::read_keys(std::uint64_t position, std::span<KeyIndex> keys) const {
  by_period(position, keys, [this](const auto&... where) { read_mixed(where...); });
}

bool GeneratedReplay::read_writes(std::uint64_t position, std::span<std::uint8_t> writes) const {
  if (!blend_.has_writes()) return false;
  by_period(position, writes, [](const Period& period, std::uint64_t first, auto own) {
    std::vector<Strand> strands(own.size());
    period.rota.read(first, strands);
    std::ranges::transform(strands, own.begin(), [](Strand strand) { return is_write(strand); });
  });
  return true;
}

std::vector<double> GeneratedReplay::request_sizes() const {
  if (!blend_.options().sizes) return {};
  std::vector<double> all;
  all.reserve(key_count());
  std::vector<KeyIndex> keys;
  std::vector<std::uint64_t> ids;
  std::vector<std::uint64_t> sizes;
  while (all.size() < key_count()) {
    keys.resize(std::min(kBlockKeys, key_count() - all.size()));
    ids.resize(keys.size());
    std::iota(keys.begin(), keys.end(), all.size());
    numbers_.find_ids(keys, ids);
    blend_.find_sizes(ids, sizes);
    all.insert(all.end(), sizes.begin(), sizes.end());
  }
  return all;
}

void GeneratedReplay::name_keys(std::span<const KeyIndex> keys, KeyNames& names) const {
  std::vector<std::uint64_t> ids(keys.size());
  numbers_.find_ids(keys, ids);
  blend_.spell(ids, names);
}

void GeneratedReplay::sample_stored_keys(std::size_t count, KeyNames& names) const {
  std::vector<std::uint64_t> ids(count);
  for (std::size_t i = 0; i < count; ++i)
    ids[i] = static_cast<std::uint64_t>(__uint128_t{blend_.options().keys} * i / count);
  blend_.spell(ids, names);
  names.keys.resize(count);
}

void GeneratedReplay::weigh(std::size_t part, std::span<const KeyIndex> keys,
                            std::vector<double>& shares) const {
  const Blend::Ingredient& law = blend_.parts()[part];
  std::vector<std::uint64_t> ranks(keys.size());
  numbers_.find_ids(keys, ranks);
  law.deal.undo(ranks);
  shares.resize(keys.size());
  law.popularity->weigh_each(ranks, shares);
  for (std::size_t i = 0; i < ranks.size(); ++i)
    shares[i] = ranks[i] < law.ranks ? shares[i] / law.mass : 0;
}

/// A key's share is a mean of those that the parts give it, so one of them gives it `least`.
std::vector<KeyShare> GeneratedReplay::true_shares(std::uint64_t position, double least) const {
  const Period& period = period_at(position);
  const std::vector<double>& of_strands = period.rota.stretch_at(position - period.start).shares;
  const auto share_of = [&](std::size_t part) {
    return of_strands[strand_of(part, false)] + of_strands[strand_of(part, true)];
  };

  std::vector<KeyShare> hot;
  std::vector<KeyIndex> keys;
  std::vector<double> shares;
  const auto add_hot_keys = [&](const Period& among, Strand strand) {
    const std::vector<KeyIndex>& by_rank = among.strands[strand].keys;
    const auto end = std::ranges::partition_point(by_rank, [&](KeyIndex key) {
      weigh(part_of(strand), {&key, 1}, shares);
      return shares[0] >= least;
    });
    for (const KeyIndex key : std::span(by_rank.begin(), end)) hot.push_back({key});
  };
  for (Strand strand = 0; strand < of_strands.size(); ++strand) {
    const double share = share_of(part_of(strand));
    const auto& sequence = blend_.parts()[part_of(strand)].sequence;
    if (share == 0) continue;
    add_hot_keys(measured_, strand);
    if (warmup_) add_hot_keys(*warmup_, strand);
    if (!sequence || is_write(strand)) continue;
    sequence->true_shares(position - warmup(), least, [&](auto ids, auto own) {
      keys.resize(ids.size());
      numbers_.find(ids, keys);
      for (std::size_t i = 0; i < ids.size(); ++i) {
        if (own[i] >= least && keys[i] != KeyNumbers::kNone)
          hot.push_back({keys[i], share * own[i]});
      }
    });
  }

  if (blend_.parts().size() > 1 || !blend_.has_sequence()) sum_shares_by_key(hot);
  keys.resize(hot.size());
  std::ranges::transform(hot, keys.begin(), &KeyShare::key);
  for (std::size_t part = 0; part < blend_.parts().size(); ++part) {
    if (!blend_.parts()[part].popularity) continue;
    weigh(part, keys, shares);
    for (std::size_t i = 0; i < hot.size(); ++i) hot[i].share += share_of(part) * shares[i];
  }
  std::erase_if(hot, [&](const KeyShare& key) { return key.share < least; });
  if (!std::ranges::is_sorted(hot, std::greater(), &KeyShare::share))
    std::ranges::stable_sort(hot, std::greater(), &KeyShare::share);
  return hot;
}

std::uint64_t GeneratedReplay::phase_end(std::uint64_t position) const {
  const auto in_run = static_cast<std::int64_t>(position - warmup());
  const Rota::Stretch& next = measured_.rota.stretch_at(std::max<std::int64_t>(in_run, 0));
  const bool starts_with_surge = in_run < 0 && next.shares != warmup_->rota.stretches()[0].shares;
  auto end = static_cast<std::int64_t>(starts_with_surge ? 0 : next.end);
  for (const Blend::Ingredient& part : blend_.parts()) {
    if (part.sequence) end = std::min(end, part.sequence->phase_end(in_run));
  }
  return warmup() + end;
}

}  // namespace skewbench
