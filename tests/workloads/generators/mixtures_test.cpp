#include <skewbench/core/numbers.h>
#include <skewbench/core/permutation.h>
#include <skewbench/core/vectorized.h>
#include <skewbench/model/replay.h>
#include <skewbench/workloads/generators/generator.h>
#include <skewbench/workloads/sorted_counts.h>

#include <array>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>
#include <set>
#include <tuple>

#include "support/catch.h"
#include "support/statistics.h"

namespace skewbench {
namespace {

using testing::five_errors;

struct Asked {
  double requests = 0;
  double writes = 0;
  double bytes = 0;

  bool operator==(const Asked&) const = default;
};
using AskedByKey = std::map<std::string, Asked, std::less<>>;

std::unique_ptr<Workload> mixed(std::string_view spec, const GeneratorOptions& options) {
  return make_generator(choose_mixture(builtin_generators(), spec), options);
}

void add_asked(const KeyBlock& block, AskedByKey& all) {
  for (std::size_t i = 0; i < block.keys.size(); ++i) {
    if (block.requests[i] == 0) continue;
    Asked& asked = all[std::string(block.keys[i])];
    asked.requests += block.requests[i];
    if (!block.writes.empty()) asked.writes += block.writes[i];
    if (!block.bytes.empty()) asked.bytes += block.bytes[i];
  }
}

AskedByKey asked_of(std::string_view spec, const GeneratorOptions& options, unsigned threads = 1) {
  AskedByKey all;
  std::mutex mutex;
  const auto take = [&](const KeyBlock& block, unsigned /*worker*/) {
    const std::scoped_lock lock(mutex);
    add_asked(block, all);
  };
  const auto totals = mixed(spec, options)->scan({.counted = take}, {.threads = threads});
  for (auto& [key, asked] : all) {
    asked.requests *= totals.request_unit;
    asked.writes *= totals.request_unit;
  }
  return all;
}

std::vector<Asked> hottest_first(const AskedByKey& all) {
  std::vector<Asked> sorted;
  for (const auto& [key, asked] : all) sorted.push_back(asked);
  std::ranges::sort(sorted, std::greater(), &Asked::requests);
  return sorted;
}

std::vector<KeyIndex> order_of(const Replay& replay) {
  std::vector<KeyIndex> keys(replay.warmup() + replay.measured());
  replay.read_keys(0, keys);
  return keys;
}

double harmonic(int count, double alpha) {
  double sum = 0;
  for (int k = 1; k <= count; ++k) sum += std::pow(k, -alpha);
  return sum;
}

TEST_CASE("each part of a mixture takes its share, with its own writes", "[mixture]") {
  const bool exact = GENERATE(false, true);
  const auto parts = hottest_first(
      asked_of("hotkey:share=1:writes=0.25+hotkey:share=1:mix=0.1:writes=1+zipf:alpha=1e6:mix=0.3",
               {.keys = 50'000, .requests = 1'000'000'000'000, .exact = exact}));
  REQUIRE(parts.size() == 3);
  const std::array<Asked, 3> due{{{6e11, 1.5e11}, {3e11, 0}, {1e11, 1e11}}};
  for (std::size_t i = 0; i < due.size(); ++i) {
    CHECK(std::abs(parts[i].requests - due[i].requests) < 0.5);
    CHECK(std::abs(parts[i].writes - due[i].writes) < 0.5);
  }
}

TEST_CASE("a key that two parts share gets the sum, and the first keeps its hot keys",
          "[mixture]") {
  const GeneratorOptions options{.keys = 300, .requests = 30'000, .exact = true};
  const AskedByKey alone = asked_of("zipf", options);
  const AskedByKey both = asked_of("zipf+uniform:mix=0.2", options);
  REQUIRE(both.size() == 300);
  for (const auto& [key, asked] : both)
    REQUIRE(asked.requests == Approx(0.8 * alone.at(key).requests + 0.2 * 100));
}

TEST_CASE("a flash has its height while it lasts, and its total", "[mixture]") {
  const auto* const spec = "uniform+flash:share=0.4:at=0.5:for=0.1";
  const GeneratorOptions options{
      .keys = 1'000'000'000'000, .requests = 50'000, .key_sample_limit = 10};
  CHECK(hottest_first(asked_of(spec, options))[0].requests == 2000);

  const auto workload = mixed(spec, options);
  const auto replay = workload->replay(700, 1, {});
  CHECK(replay->phase_end(0) == 25'700);
  CHECK(replay->phase_end(25'700) == 30'700);
  CHECK(replay->phase_end(30'700) == 50'700);
  CHECK(replay->true_shares(25'699, 1e-6).empty());
  CHECK(replay->true_shares(30'700, 1e-6).empty());
  const KeyShare flash = replay->true_shares(25'700, 1e-6).at(0);
  CHECK(flash.share == Approx(0.4));
  const auto keys = order_of(*replay);
  CHECK(std::ranges::count(keys, flash.key) == 2000);
  for (std::size_t start = 25'700; start < 30'700; start += 1000) {
    const auto hits = std::ranges::count(std::span(keys).subspan(start, 1000), flash.key);
    CHECK(std::abs(hits / 1000. - 0.4) < five_errors(0.4, 1000));
  }
}

TEST_CASE("tenants get Zipf's shares, evenly over their keys", "[mixture]") {
  const std::uint64_t keys = GENERATE(40, 79, 9013);
  const bool exact = GENERATE(false, true);
  const auto all = asked_of("tenants:count=40:alpha=1.2",
                            {keys, 1'000'000'000'000, 1, exact, KeyTemplate("{%02t}:%d")});
  REQUIRE(all.size() == keys);
  AskedByKey tenants;
  std::map<std::string, double> sizes;
  for (const auto& [key, asked] : all) {
    tenants[key.substr(0, 4)].requests += asked.requests;
    ++sizes[key.substr(0, 4)];
  }
  const auto sorted = hottest_first(tenants);
  REQUIRE(sorted.size() == 40);
  for (int k = 0; k < 40; ++k) {
    const double share = std::pow(k + 1, -1.2) / harmonic(40, 1.2);
    CHECK(std::abs(sorted[k].requests / 1e12 - share) < five_errors(share, 1e12));
  }
  for (const auto& [key, asked] : all) {
    const double size = sizes[key.substr(0, 4)];
    REQUIRE(std::abs(size - keys / 40.) < 1);
    const double due = tenants[key.substr(0, 4)].requests / size;
    REQUIRE(std::abs(asked.requests - due) < 6 * std::sqrt(due));
  }
}

TEST_CASE("latest asks for keys by their age, as a plain model does", "[mixture]") {
  // 80 keys are there at first, and 20 more come at even intervals.
  const std::uint64_t requests = 21 * 4000;
  std::vector<double> due(100);
  for (int made = 0; made <= 20; ++made) {
    for (int age = 0; age < 80; ++age)
      due[79 + made - age] += 4000 * std::pow(age + 1, -0.9) / harmonic(80, 0.9);
  }
  GeneratorOptions options{.keys = 100, .requests = requests, .key_template = KeyTemplate("%d")};
  const auto* const spec = "latest:alpha=0.9:new=0.2";
  std::vector<double> drawn(100);
  for (const auto& [key, asked] : asked_of(spec, options)) drawn[*try_word(key)] = asked.requests;
  CHECK(testing::chi_square_p(drawn, due) > 1e-6);

  const auto workload = mixed(spec, options);
  const auto replay = workload->replay(50, 1, {});
  const auto keys = order_of(*replay);
  for (std::size_t i = 50; i < keys.size(); ++i) REQUIRE(keys[i] <= 79 + (i - 50) / 4000);
  CHECK(replay->phase_end(0) == 4050);
  CHECK(replay->true_shares(4050, 0.1).at(0).key == 80);

  // A flash of next to nothing cuts the run in the middle of two keys' times.
  options.exact = true;
  for (const auto* const more : {"", "+flash:share=1e-12:at=0.31:for=0.2"}) {
    const AskedByKey expected = asked_of(std::string(spec) + more, options);
    for (int id = 0; id < 100; ++id)
      REQUIRE(expected.at(std::to_string(id)).requests == Approx(due[id]));
  }
}

TEST_CASE("sizes have the moments of their laws", "[mixture]") {
  // The k-th moment is median^k e^(k^2 sigma^2 / 2), or min^k alpha / (alpha - k).
  using Moment = std::function<double(int)>;
  const auto [spec, moment] = GENERATE(table<std::string, Moment>({
      {"fixed:bytes=77", [](int k) { return std::pow(77, k); }},
      {"lognormal:median=5000:sigma=0.6",
       [](int k) { return std::pow(5000, k) * std::exp(k * k * 0.18); }},
      {"pareto:min=9000:alpha=7", [](int k) { return std::pow(9000, k) * 7 / (7 - k); }},
  }));
  CAPTURE(spec);
  const double keys = 300'000;
  std::array<double, 4> sums{};
  const auto take = [&](const KeyBlock& block, unsigned /*worker*/) {
    for (const double size : block.stored)
      sums = {0, sums[1] + size, sums[2] + size * size, sums[3] + size * size * size};
  };
  mixed("zipf", {.keys = 300'000, .requests = 10, .sizes = builtin_size_laws().choose(spec)})
      ->scan({.counted = take}, {});
  for (int k = 1; k <= 3; ++k) {
    const double error = std::sqrt((moment(2 * k) - moment(k) * moment(k)) / keys);
    CHECK(std::abs(sums[k] / keys - moment(k)) <= 5 * error);
  }
}

TEST_CASE("a mixture's counts, order and replay agree, on any threads and vectors", "[mixture]") {
  const auto* const spec = GENERATE(
      "zipf:writes=0.3", "zipf:writes=1+uniform:mix=0.25+hotkey", "tenants:count=9+flash:writes=1",
      "shifting:period=700:writes=0.1+zipf:mix=0.5+flash:at=0+flash:at=0.03:for=0.97",
      "uniform+latest:writes=0.5+ycsb");
  const std::uint64_t keys = GENERATE(30, 5000, 10'000'000'000);
  CAPTURE(spec, keys);
  const GeneratorOptions options{.keys = keys,
                                 .requests = 6000,
                                 .sizes = builtin_size_laws().choose("lognormal"),
                                 .key_sample_limit = 5000};
  const auto workload = mixed(spec, options);
  AskedByKey counted;
  AskedByKey ordered;
  std::size_t sampled = 0;
  std::size_t requested = 0;
  const auto count = [&](const KeyBlock& block, unsigned /*worker*/) {
    add_asked(block, counted);
    requested += block.keys.size() - std::ranges::count(block.requests, 0);
    sampled += block.in_key_sample ? block.keys.size() : 0;
  };
  const auto totals = workload->scan(
      {.counted = count, .ordered = [&](const KeyBlock& block) { add_asked(block, ordered); }}, {});
  CHECK(counted == ordered);
  CHECK(requested == counted.size());
  CHECK(sampled == std::min<std::uint64_t>(keys, 5000));
  Asked all;
  for (const auto& [key, own] : counted)
    all = {all.requests + own.requests, all.writes + own.writes, all.bytes + own.bytes};
  CHECK(all == Asked{6000, 1.0 * totals.writes.value(), 1.0 * totals.bytes.value()});

  const auto replay = workload->replay(500, 1, {.threads = 2});
  const std::vector<double> sizes = replay->request_sizes();
  AskedByKey replayed;
  KeyNames names;
  RandomStream random(keys, "pieces");
  const std::vector<KeyIndex> whole = order_of(*replay);
  for (std::uint64_t position = 500, size = 0; position < 6500; position += size) {
    size = std::min(1 + random.below(1500), 6500 - position);
    std::vector<KeyIndex> piece(size);
    std::vector<std::uint8_t> writes(size);
    replay->read_keys(position, piece);
    REQUIRE(std::ranges::equal(piece, std::span(whole).subspan(position, size)));
    REQUIRE(replay->read_writes(position, writes));
    replay->name_keys(piece, names);
    for (std::size_t i = 0; i < size; ++i) {
      Asked& own = replayed[std::string(names.keys[i])];
      own = {own.requests + 1, own.writes + writes[i], own.bytes + sizes[piece[i]]};
    }
  }
  CHECK(replayed == counted);

  const VectorLevel widest = vector_level();
  limit_vector_level(keys == 30 ? VectorLevel::kAvx2 : VectorLevel::kPlain);
  const AskedByKey narrow = asked_of(spec, options, 3);
  limit_vector_level(widest);
  CHECK(narrow == counted);
}

TEST_CASE("an oracle knows the sum of the parts' shares", "[mixture]") {
  const auto workload = mixed("zipf:alpha=2+uniform:mix=0.5", {.keys = 20, .requests = 5000});
  const auto shares = workload->replay(0, 1, {})->true_shares(0, 0.05);
  REQUIRE(shares.size() == 3);
  for (int k = 0; k < 3; ++k)
    CHECK(shares[k].share == Approx(0.5 / (k + 1) / (k + 1) / harmonic(20, 2) + 0.5 / 20));
}

TEST_CASE("a permutation can be undone", "[mixture]") {
  const std::uint64_t size = GENERATE(1, 2, 63, 1000, 1'000'000'000'000);
  std::vector<std::uint64_t> values(std::min<std::uint64_t>(size, 1000));
  std::iota(values.begin(), values.end(), size - values.size());
  const Permutation permutation(size, RandomStream(size, "undo"));
  std::vector<std::uint64_t> again = values;
  permutation.apply(again);
  permutation.undo(again);
  CHECK(again == values);
}

TEST_CASE("sorted counts come out as a plain sort leaves them", "[mixture]") {
  using Plain = std::tuple<std::uint64_t, std::string, std::uint64_t>;
  RandomStream random(1, "rows");
  SortedCounts sorted(3);
  std::vector<Plain> due;
  for (int i = 0; i < 3000; ++i) {
    // Long keys fill a batch soon, and tie in their first bytes.
    const std::string key = std::string(random.below(2) * 20'000, '\xFF') + std::to_string(i);
    const std::uint64_t requests = std::uint64_t{1} << random.below(64);
    due.emplace_back(~requests, key, i);
    sorted.add({key, requests, static_cast<std::uint64_t>(i)}, random.below(2));
  }
  std::ranges::sort(due);
  std::vector<Plain> found;
  sorted.visit_in_order(
      [&](const auto& row) { found.emplace_back(~row.requests, row.key, row.size); });
  CHECK((found == due));
}

}  // namespace
}  // namespace skewbench
