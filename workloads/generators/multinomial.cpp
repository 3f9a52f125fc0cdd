#include <skewbench/core/vectorized.h>
#include <skewbench/workloads/generators/multinomial.h>
#include <skewbench/workloads/generators/poisson.h>
#include <skewbench/workloads/workload.h>

#include <boost/random/binomial_distribution.hpp>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

namespace skewbench {

/// Draws single ranks from a range of nearly even weights, by rejection from a uniform choice.
class Multinomial::EvenDraws {
 public:
  EvenDraws(const Popularity& law, RankRange range, RandomStream random)
      : law_(law),
        range_(range),
        random_(random),
        heaviest_(law.weight(range.first)),
        always_accepted_(
            static_cast<std::uint64_t>(law.weight(range.last - 1) / heaviest_ * 0x1p63)) {}

  /// Calls `take` with the offset of each of `count` draws.
  template <class Take>
  void draw(std::uint64_t count, const Take& take) {
    // A try costs little beside a weight, so the few in doubt are weighed together afterwards.
    constexpr std::size_t kBatch = 512;
    std::array<std::uint64_t, kBatch> words;
    std::array<std::uint64_t, kBatch> doubted;
    std::array<std::uint64_t, kBatch> ranks;
    std::array<double, kBatch> weights;
    const std::uint64_t size = range_.size();
    const std::uint64_t always_accepted = always_accepted_;
    while (count > 0) {
      const std::size_t tries = std::min<std::uint64_t>(kBatch, count);
      vectorized([tries, word = words.data(), random = random_] {
        for (std::size_t i = 0; i < tries; ++i) word[i] = random.at(i);
      });
      random_.skip(tries);
      // The high word of the product is the offset, and the low word is uniform beside it.
      std::size_t doubts = 0;
      for (std::size_t i = 0; i < tries; ++i) {
        if (words[i] * size / 2 < always_accepted) [[likely]] {
          take(reduce(words[i], size));
        } else {
          ranks[doubts] = range_.first + reduce(words[i], size);
          doubted[doubts++] = words[i] * size;
        }
      }
      count -= tries - doubts;
      law_.weigh_each({ranks.data(), doubts}, {weights.data(), doubts});
      for (std::size_t i = 0; i < doubts; ++i) {
        if (unit_interval(doubted[i]) * heaviest_ >= weights[i]) continue;
        take(ranks[i] - range_.first);
        --count;
      }
    }
  }

 private:
  const Popularity& law_;
  RankRange range_;
  RandomStream random_;
  double heaviest_;
  std::uint64_t always_accepted_;  // Of 2^63.
};

RandomStream Multinomial::stream_of(RankRange range) const {
  return random_.branch(range.first).branch(range.last);
}

bool Multinomial::is_nearly_even(RankRange range) const {
  return law_.weight(range.last - 1) > 0.8 * law_.weight(range.first);
}

/// A leaf is a block of ranks, or a wider range with no more than a block of requests.
bool Multinomial::is_leaf(RankRange range) const {
  if (range.first < listed_) return range.size() <= kBlockKeys && range.last <= listed_;
  return range.size() <= kBlockKeys || range.requests == 0 ||
         (range.requests <= kBlockKeys && is_nearly_even(range));
}

std::pair<Multinomial::RankRange, Multinomial::RankRange> Multinomial::split(
    RankRange range) const {
  const std::uint64_t unit = range.size() > kBlockKeys ? kBlockKeys : 1;
  std::uint64_t middle = range.first + (range.size() / 2 + unit - 1) / unit * unit;
  if (range.first < listed_ && listed_ < range.last) middle = listed_;

  std::uint64_t cold_requests = 0;
  if (const double cold = range.requests == 0 ? 0 : law_.mass(middle, range.last); cold > 0) {
    RandomStream random = stream_of(range);
    cold_requests = boost::random::binomial_distribution<std::int64_t>(
        range.requests, cold / (cold + law_.mass(range.first, middle)))(random);
  }
  return {{range.first, middle, range.requests - cold_requests},
          {middle, range.last, cold_requests}};
}

/// Independent Poisson counts are multinomial given their total. So aim a little under the
/// requests, discard a draw that overshoots, and return how many requests are left to deal.
std::uint64_t Multinomial::count_most(RankRange range, RandomStream& random,
                                      std::span<std::uint64_t> counts) const {
  std::array<double, kBlockKeys> mean_storage;
  std::array<std::uint64_t, kBlockKeys> drawn_storage;
  const std::span means(mean_storage.data(), counts.size());
  const std::span drawn(drawn_storage.data(), counts.size());
  const double mass = law_.mass(range.first, range.last);
  const double lightest = law_.weight(range.last - 1);

  std::uint64_t left = range.requests;
  while (true) {
    const double scale = (static_cast<double>(left) - 2 * std::sqrt(left)) / mass;
    if (scale * lightest < kLeastPoissonMean) return left;
    law_.weigh(range.first, means);
    for (double& mean : means) mean *= scale;
    draw_poissons(means, random, drawn);
    const std::uint64_t total = std::reduce(drawn.begin(), drawn.end());
    if (total > left) continue;
    std::ranges::transform(counts, drawn, counts.begin(), std::plus());
    left -= total;
  }
}

void Multinomial::count_block(RankRange range, std::span<std::uint64_t> counts) const {
  if (range.requests == 0 || range.size() == 1) {
    counts[0] = range.requests;
  } else if (is_nearly_even(range)) {
    RandomStream random = stream_of(range);
    const std::uint64_t left = count_most(range, random, counts);
    EvenDraws(law_, range, random).draw(left, [=](std::uint64_t offset) { ++counts[offset]; });
  } else {
    const auto [hot, cold] = split(range);
    count_block(hot, counts.first(hot.size()));
    count_block(cold, counts.last(cold.size()));
  }
}

std::vector<Multinomial::RankRange> Multinomial::pieces(RankRange whole) const {
  constexpr std::uint64_t kPiecesWanted = 256;
  const auto work = [&](RankRange range) {
    const std::uint64_t listed = std::clamp(listed_, range.first, range.last) - range.first;
    return std::max(listed, std::min(range.requests, range.size()));
  };
  std::vector<RankRange> found;
  for (std::vector open{whole}; !open.empty();) {
    const RankRange range = open.back();
    open.pop_back();
    if (work(range) <= work(whole) / kPiecesWanted || is_leaf(range)) {
      found.push_back(range);
    } else {
      const auto [hot, cold] = split(range);
      open.insert(open.end(), {cold, hot});
    }
  }
  return found;
}

void Multinomial::draw(RankRange piece, const Visit& visit) const {
  if (piece.first >= listed_ && piece.requests == 0) return;
  if (is_leaf(piece)) return draw_leaf(piece, visit);
  const auto [hot, cold] = split(piece);
  draw(hot, visit);
  draw(cold, visit);
}

/// Not inlined, or its arrays would be on the stack at every level of the tree.
[[gnu::noinline]] void Multinomial::draw_leaf(RankRange piece, const Visit& visit) const {
  std::array<std::uint64_t, kBlockKeys> rank_storage;
  std::array<std::uint64_t, kBlockKeys> count_storage;
  const std::span ranks(rank_storage.data(),
                        piece.size() <= kBlockKeys ? piece.size() : piece.requests);
  const std::span counts(count_storage.data(), ranks.size());
  std::memset(counts.data(), 0, counts.size_bytes());
  std::size_t kept = 0;
  if (piece.size() <= kBlockKeys) {
    count_block(piece, counts);
    std::iota(ranks.begin(), ranks.end(), piece.first);
    kept = piece.first < listed_ ? ranks.size() : 0;
    for (std::size_t i = kept; i < counts.size(); ++i) {
      ranks[kept] = ranks[i];
      counts[kept] = counts[i];
      kept += counts[i] > 0;
    }
  } else {
    std::uint64_t* next = ranks.data();
    EvenDraws(law_, piece, stream_of(piece)).draw(ranks.size(), [&](std::uint64_t offset) {
      *next++ = piece.first + offset;
    });
    boost::sort::pdqsort_branchless(ranks.begin(), ranks.end());
    for (const std::uint64_t rank : ranks) {
      if (kept == 0 || ranks[kept - 1] != rank) ranks[kept++] = rank;
      ++counts[kept - 1];
    }
  }
  visit(ranks.first(kept), counts.first(kept));
}

}  // namespace skewbench
