// A capture does not name its server, so a replica is known by what it does: it writes the same
// keys as its master, in the same order, a moment later. Commands and values cannot be compared,
// since a master rewrites many, and it adds and omits some. Captures are therefore compared by a
// sample of their shingles (Broder, "On the resemblance and containment of documents", 1997).
#include <skewbench/core/random.h>
#include <skewbench/workloads/traces/merging/repeated_writes.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <tuple>
#include <vector>

namespace skewbench {
namespace {

constexpr std::size_t kShingleWrites = 4;
constexpr std::size_t kSampledShingles = 128;
/// For the delay of replication and the difference between two clocks together.
constexpr std::int64_t kLongestLag = 5'000'000'000;
constexpr std::int64_t kLagJitter = 100'000'000;

/// A few writes in a row, or all so far at the start of a capture.
struct Shingle {
  std::uint64_t hash = 0;  // Of their keys.
  TimeSpan span;
};

template <class Visit>
void for_each_shingle(const TracePart& part, Visit&& visit) {
  std::array<std::uint64_t, kShingleWrites> hashes{};
  std::array<std::int64_t, kShingleWrites> times{};
  std::size_t writes = 0;
  HeldRows::Reader reader(part.held);
  while (reader.next()) {
    const TraceRow row = reader.row();
    if (!row.write) continue;
    hashes[writes % kShingleWrites] = sampling_hash(row.key);
    times[writes % kShingleWrites] = row.time;
    ++writes;
    Shingle shingle{
        .span = {times[writes < kShingleWrites ? 0 : writes % kShingleWrites], row.time}};
    for (std::size_t i = 0; i < kShingleWrites; ++i)
      shingle.hash = mix(shingle.hash + hashes[(writes + i) % kShingleWrites]);
    visit(shingle, writes);
  }
}

struct WriteSketch {
  explicit WriteSketch(TracePart& capture) : part(&capture) {
    for_each_shingle(capture, [&](const Shingle& shingle, std::size_t writes) {
      if (writes <= kShingleWrites) first = shingle;
      last = shingle;
      if (shingle.hash > limit) return;
      const auto place = std::ranges::lower_bound(sample, shingle.hash, {}, &Shingle::hash);
      if (place != sample.end() && place->hash == shingle.hash) return;
      sample.insert(place, shingle);
      if (sample.size() < kSampledShingles) return;
      limit = sample.back().hash - 1;
      sample.pop_back();
    });
  }

  const Capture& capture() const { return *part->found.capture; }

  TracePart* part;
  Shingle first;
  Shingle last;
  std::vector<Shingle> sample;  // The first of each kind up to `limit`, by hash.
  std::uint64_t limit = ~std::uint64_t{0};
};

/// How long after `original` the same writes come in `copy`, if they do.
std::optional<std::int64_t> replication_lag(const WriteSketch& original, const WriteSketch& copy) {
  std::vector<std::int64_t> lags;
  auto same = original.sample.begin();
  for (const Shingle& shingle : copy.sample) {
    while (same != original.sample.end() && same->hash < shingle.hash) ++same;
    if (same == original.sample.end()) break;
    const std::int64_t lag = shingle.span.last - same->span.last;
    if (same->hash == shingle.hash && std::abs(lag) <= kLongestLag) lags.push_back(lag);
  }
  if (lags.empty()) return std::nullopt;
  std::ranges::sort(lags);
  const std::int64_t lag = lags[lags.size() / 2];

  // Hot keys make some shingles agree by chance, but not with one lag.
  const auto agreeing = std::ranges::count_if(
      lags, [&](std::int64_t other) { return std::abs(other - lag) <= kLagJitter; });
  const auto possible = std::ranges::count_if(copy.sample, [&](const Shingle& shingle) {
    return shingle.hash <= original.limit && original.capture().span.holds(shingle.span.last - lag);
  });
  if (agreeing < std::max(std::min<std::ptrdiff_t>(possible, 3), possible / 10))
    return std::nullopt;
  return lag;
}

/// From the copy of the original's first write to that of its last, or, where one cannot be found,
/// as far as the original's capture reaches.
TimeSpan repeated_span(const WriteSketch& original, const TracePart& copy, std::int64_t lag) {
  TimeSpan span{original.capture().span.first + lag, original.capture().span.last + lag};
  std::int64_t first_error = kLagJitter;
  std::int64_t last_error = kLagJitter;
  for_each_shingle(copy, [&](const Shingle& shingle, std::size_t /*writes*/) {
    const auto is_closest = [&](const Shingle& wanted, std::int64_t& least_error) {
      const std::int64_t error = std::abs(shingle.span.last - lag - wanted.span.last);
      if (shingle.hash != wanted.hash || error > least_error) return false;
      least_error = error;
      return true;
    };
    if (is_closest(original.first, first_error)) span.first = shingle.span.first;
    if (is_closest(original.last, last_error)) span.last = shingle.span.last;
  });
  return span;
}

}  // namespace

void find_repeated_writes(std::span<TracePart> parts) {
  const auto may_be_replica = [](const TracePart& part) {
    return part.found.capture && part.found.capture->may_be_replica;
  };
  if (std::ranges::none_of(parts, may_be_replica)) return;

  std::vector<WriteSketch> sketches;
  for (TracePart& part : parts) {
    if (part.found.capture && part.found.sums.writes > 0) sketches.emplace_back(part);
  }
  // A capture yields only to those before it, so two replicas cannot both give up a write.
  std::ranges::sort(sketches, {}, [](const WriteSketch& sketch) {
    return std::tuple(sketch.capture().may_be_replica, sketch.first.span.first, sketch.part);
  });
  for (auto copy = sketches.begin(); copy != sketches.end(); ++copy) {
    if (!copy->capture().may_be_replica) continue;
    for (const WriteSketch& original : std::span(sketches.begin(), copy)) {
      if (copy->capture().span.first - original.capture().span.last > kLongestLag) continue;
      if (const auto lag = replication_lag(original, *copy)) {
        copy->part->repeated.push_back(repeated_span(original, *copy->part, *lag));
      }
    }
  }
}

}  // namespace skewbench
