#include <skewbench/workloads/generators/id_counts.h>
#include <skewbench/workloads/generators/key_numbers.h>

#include <array>
#include <cstdlib>
#include <mutex>
#include <numeric>

namespace skewbench {
namespace {

/// Calls `visit` with the numbers below `count`, a block at a time.
template <class Visit>
void in_id_blocks(std::uint64_t count, const Resources& resources, const Visit& visit) {
  const std::uint64_t blocks = (count + kBlockKeys - 1) / kBlockKeys;
  parallel_for(blocks, resources.threads, [&](std::size_t block, unsigned worker) {
    std::array<std::uint64_t, kBlockKeys> storage;
    const std::span numbers(storage.data(), std::min(kBlockKeys, count - block * kBlockKeys));
    std::iota(numbers.begin(), numbers.end(), block * kBlockKeys);
    visit(numbers, worker);
    resources.advance(1.0 / blocks);
  });
}

/// Gives zeros whose pages take no memory until they are written.
template <class T>
struct UntouchedZeros {
  using value_type = T;

  T* allocate(std::size_t count) {
    void* const zeros = std::calloc(count, sizeof(T));
    return zeros != nullptr ? static_cast<T*>(zeros) : throw std::bad_alloc();
  }
  void deallocate(T* items, std::size_t /*count*/) { std::free(items); }
  void construct(T* /*zero*/) {}
  bool operator==(const UntouchedZeros&) const = default;
};

/// Counts by number. Most fit in a byte, so the memory that is in use stays in cache far longer.
class SmallCounts {
 public:
  void grow_to(std::size_t size) {
    low_.resize(size);
    carried_.resize(size);
  }

  template <class CountOf>
  void add(std::span<const KeyIndex> keys, const CountOf& count_of) {
    constexpr std::size_t kLookAhead = 48;
    std::uint8_t* const low = low_.data();
    for (std::size_t i = 0; i < keys.size(); ++i) {
      __builtin_prefetch(low + keys[std::min(i + kLookAhead, keys.size() - 1)], 1);
      const std::uint64_t sum = low[keys[i]] + count_of(i);
      low[keys[i]] = static_cast<std::uint8_t>(sum);
      if (sum > UINT8_MAX) carried_[keys[i]] += sum & ~std::uint64_t{UINT8_MAX};
    }
  }

  std::uint64_t operator[](KeyIndex key) const { return carried_[key] + low_[key]; }

 private:
  LargeVector<std::uint8_t> low_;
  std::vector<std::uint64_t, UntouchedZeros<std::uint64_t>> carried_;
};

/// Reads and writes by id or by rank. It takes blocks of at most kBlockKeys, from any thread.
class IdTable {
 public:
  IdTable(const Blend& blend, bool is_dense, Resources resources)
      : numbers_(blend.options().keys,
                 is_dense ? KeyNumbers::Scheme::kIds : KeyNumbers::Scheme::kHashed),
        columns_(blend.has_writes() ? 2 : 1),
        resources_(std::move(resources)) {
    grow();
  }

  const KeyNumbers& numbers() const { return numbers_; }

  void check_room(std::uint64_t keys) const {
    constexpr std::uint64_t kBytesPerHashedKey = 56;
    const std::uint64_t bytes = (sizeof(std::uint64_t) + 1) * columns_.size();
    check_key_table(keys, bytes + (numbers_.are_ids() ? 0 : kBytesPerHashedKey), resources_);
  }

  /// Without `counts`, each id stands for one request.
  void add(Strand strand, std::span<const std::uint64_t> ids,
           std::span<const std::uint64_t> counts = {}) {
    std::array<KeyIndex, kBlockKeys> keys;
    const std::scoped_lock lock(mutex_);
    numbers_.add(ids, {keys.data(), ids.size()});
    grow();
    SmallCounts& column = columns_[is_write(strand) ? 1 : 0];
    const std::span own(keys.data(), ids.size());
    if (counts.empty()) return column.add(own, [](std::size_t /*i*/) { return 1U; });
    column.add(own, [counts](std::size_t i) { return counts[i]; });
  }

  /// Gives `block` with what the table holds for its ids, whose numbers are `keys`. Call it after
  /// the last add().
  void hand_over(IdCounts block, std::span<const KeyIndex> keys, const TakeIdCounts& take,
                 unsigned worker) const {
    std::array<std::array<std::uint64_t, kBlockKeys>, 2> held;
    for (std::size_t which = 0; which < columns_.size(); ++which) {
      const SmallCounts& column = columns_[which];
      for (std::size_t i = 0; i < keys.size(); ++i)
        held[which][i] = keys[i] == KeyNumbers::kNone ? 0 : column[keys[i]];
    }
    if (columns_.size() == 2) block.writes = {held[1].data(), keys.size()};
    for (const auto more : {block.requests, block.writes})
      std::ranges::transform(more, held[0], held[0].begin(), std::plus());
    block.requests = {held[0].data(), keys.size()};
    take(block, worker);
  }

 private:
  void grow() {
    check_room(numbers_.size());
    for (SmallCounts& column : columns_) column.grow_to(numbers_.size());
  }

  KeyNumbers numbers_;
  std::vector<SmallCounts> columns_;  // Of reads, and perhaps of writes.
  Resources resources_;
  std::mutex mutex_;
};

class IdCounter {
 public:
  IdCounter(const Blend& blend, const Resources& resources)
      : blend_(blend),
        options_(blend.options()),
        rota_(blend.rota(options_.requests)),
        streams_first_(blend.parts()[0].popularity != nullptr),
        table_(blend, fills_key_space(), resources) {}

  void count(const TakeIdCounts& take, const Resources& resources) {
    const double of_sequences = !blend_.has_sequence() ? 0 : streams_first_ ? 0.9 : 1;
    if (blend_.has_sequence()) {
      const Resources own = resources.portion(of_sequences);
      options_.exact ? add_expected_sequences(own) : add_drawn_sequences(own);
    }
    for (Strand strand = 1; strand < rota_.totals().size(); ++strand) {
      if (!blend_.parts()[part_of(strand)].popularity || expected_share(strand) == 0) continue;
      table_.check_room(blend_.fewest_keys(strand, rota_.totals()[strand]));
      const auto add = [&](std::span<std::uint64_t> ranks, auto counts, unsigned /*worker*/) {
        if (part_of(strand) > 0) {
          blend_.parts()[part_of(strand)].deal.apply(ranks);
          to_places(ranks);
        }
        table_.add(strand, ranks, counts);
      };
      count_steady(strand, add, resources.portion(0));
    }
    if (streams_first_) stream_first(take, resources.portion(1 - of_sequences));
    hand_over_rest(take, resources.portion(0));
  }

 private:
  using TakeRanks = std::function<void(std::span<std::uint64_t> ranks,
                                       std::span<const std::uint64_t> counts, unsigned worker)>;

  /// Where the first strand is streamed, the table goes by its ranks, and so is read in order.
  void to_places(std::span<std::uint64_t> ids) const {
    if (streams_first_) blend_.parts()[0].deal.undo(ids);
  }
  void to_ids(std::span<std::uint64_t> places) const {
    if (streams_first_) blend_.parts()[0].deal.apply(places);
  }

  /// Whether the table may get so many of the keys that an array of them all is best.
  bool fills_key_space() const {
    std::uint64_t most = 0;
    for (Strand strand = streams_first_ ? 1 : 0; strand < rota_.totals().size(); ++strand) {
      const std::uint64_t ranks = blend_.parts()[part_of(strand)].ranks;
      if (expected_share(strand) == 0) continue;
      most += options_.exact ? ranks : std::min(ranks, rota_.totals()[strand]);
    }
    return options_.keys == blend_.sampled_keys() && most > 0 && options_.keys / 8 <= most;
  }

  double expected_share(Strand strand) const {
    double share = 0;
    for (const auto& [start, end, shares] : rota_.stretches())
      share += shares[strand] * (static_cast<double>(end - start) / options_.requests);
    return share;
  }

  void count_steady(Strand strand, const TakeRanks& take, const Resources& resources) const {
    const Blend::Ingredient& part = blend_.parts()[part_of(strand)];
    if (options_.exact) {
      const double scale = expected_share(strand) * kExactUnits / part.mass;
      in_id_blocks(part.ranks, resources, [&](std::span<std::uint64_t> ranks, unsigned worker) {
        std::vector<double> weights(ranks.size());
        part.popularity->weigh(ranks[0], weights);
        std::vector<std::uint64_t> units(ranks.size());
        std::ranges::transform(weights, units.begin(),
                               [scale](double w) { return static_cast<std::int64_t>(w * scale); });
        take(ranks, units, worker);
      });
      return;
    }
    const Multinomial tree = blend_.tree_of(strand, false);
    const auto pieces = tree.pieces({0, part.ranks, rota_.totals()[strand]});
    parallel_for(pieces.size(), resources.threads, [&](std::size_t piece, unsigned worker) {
      tree.draw(pieces[piece], [&](auto ranks, auto counts) { take(ranks, counts, worker); });
      resources.advance(1.0 / pieces.size());
    });
  }

  void add_drawn_sequences(const Resources& resources) {
    in_id_blocks(options_.requests, resources, [&](std::span<std::uint64_t> ids, unsigned /*w*/) {
      const std::uint64_t position = ids[0];
      std::vector<Strand> strands(rota_.sole_strand() ? 0 : ids.size());
      rota_.read(position, strands);
      for (Strand strand = 0; strand < rota_.totals().size(); ++strand) {
        const auto& sequence = blend_.parts()[part_of(strand)].sequence;
        if (!sequence || rota_.totals()[strand] == 0) continue;
        sequence->draw(static_cast<std::int64_t>(position), ids);
        std::size_t kept = strands.empty() ? ids.size() : 0;
        for (std::size_t i = 0; i < strands.size(); ++i) {
          ids[kept] = ids[i];
          kept += strands[i] == strand ? 1 : 0;
        }
        to_places(ids.first(kept));
        table_.add(strand, ids.first(kept));
      }
    });
  }

  void add_expected_sequences(const Resources& resources) {
    std::vector<std::uint64_t> places;
    std::vector<std::uint64_t> units;
    for (const Rota::Stretch& stretch : rota_.stretches()) {
      const double length = static_cast<double>(stretch.end - stretch.start) / options_.requests;
      for (Strand strand = 0; strand < stretch.shares.size(); ++strand) {
        const auto& sequence = blend_.parts()[part_of(strand)].sequence;
        const double scale = stretch.shares[strand] * length * kExactUnits;
        if (!sequence || scale == 0) continue;
        sequence->mean_shares(stretch.start, stretch.end, [&](auto ids, auto shares) {
          units.resize(ids.size());
          std::ranges::transform(shares, units.begin(), [scale](double share) {
            return static_cast<std::int64_t>(share * scale);
          });
          places.assign(ids.begin(), ids.end());
          to_places(places);
          table_.add(strand, places, units);
        });
      }
      resources.advance(length);
    }
  }

  void stream_first(const TakeIdCounts& take, const Resources& resources) {
    const bool is_alone = table_.numbers().size() == 0 && !blend_.has_writes();
    if (options_.keys > blend_.sampled_keys()) streamed_.resize(table_.numbers().size());
    const auto stream = [&](std::span<std::uint64_t> ranks, auto counts, unsigned worker) {
      // Ranks are dealt at random, so the first ranks are a random sample of the ids.
      const IdCounts block{ranks, counts, {}, ranks.front() < blend_.sampled_keys()};
      std::array<KeyIndex, kBlockKeys> storage;
      const std::span keys(storage.data(), is_alone ? 0 : ranks.size());
      table_.numbers().find(ranks.first(keys.size()), keys);
      to_ids(ranks);
      is_alone ? take(block, worker) : table_.hand_over(block, keys, take, worker);
      for (const KeyIndex key : keys) {
        if (key < streamed_.size()) streamed_[key] = 1;
      }
    };
    count_steady(0, stream, resources);
  }

  void hand_over_rest(const TakeIdCounts& take, const Resources& resources) {
    const KeyNumbers& numbers = table_.numbers();
    const bool samples_all = options_.keys == blend_.sampled_keys();
    if (streams_first_ && samples_all) return;
    in_id_blocks(numbers.size(), resources, [&](std::span<std::uint64_t> ids, unsigned worker) {
      std::vector<KeyIndex> keys(ids.begin(), ids.end());
      if (streams_first_) std::erase_if(keys, [&](KeyIndex key) { return streamed_[key] != 0; });
      ids = ids.first(keys.size());
      numbers.find_ids(keys, ids);
      to_ids(ids);
      table_.hand_over({.ids = ids, .in_key_sample = samples_all}, keys, take, worker);
    });
    if (!streams_first_ && !numbers.are_ids()) list_key_sample(samples_all, take, resources);
  }

  /// A sample of all the keys has already had those of the table.
  void list_key_sample(bool is_all, const TakeIdCounts& take, const Resources& resources) const {
    std::vector<bool> is_given(is_all ? options_.keys : 0);
    for (const std::uint64_t id :
         table_.numbers().ids().first(is_all ? table_.numbers().size() : 0))
      is_given[id] = true;
    const Permutation sample(options_.keys, RandomStream(options_.seed, "key sample"));
    const std::vector<std::uint64_t> zeros(kBlockKeys);
    in_id_blocks(blend_.sampled_keys(), resources, [&](auto ids, unsigned worker) {
      if (is_all) {
        const auto given = std::ranges::remove_if(ids, [&](auto id) { return is_given[id]; });
        ids = ids.first(ids.size() - given.size());
      } else {
        sample.apply(ids);
      }
      const auto none = std::span(zeros).first(ids.size());
      take({ids, none, none.first(blend_.has_writes() ? ids.size() : 0)}, worker);
    });
  }

  const Blend& blend_;
  const GeneratorOptions& options_;
  Rota rota_;
  bool streams_first_;
  IdTable table_;
  std::vector<std::uint8_t> streamed_;  // By number, where the first strand passes over keys.
};

}  // namespace

void count_ids(const Blend& blend, const TakeIdCounts& take, const Resources& resources) {
  IdCounter(blend, resources).count(take, resources);
}

}  // namespace skewbench
