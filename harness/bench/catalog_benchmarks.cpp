#include <skewbench/core/random.h>
#include <skewbench/harness/bench/catalog_benchmarks.h>
#include <skewbench/harness/bench/lookup_loops.h>
#include <skewbench/model/replay.h>

#include <benchmark/benchmark.h>

namespace skewbench {
namespace {

using benchmark::State;

/// Keys such as `user:N`, or plain numbers for a hash that takes nothing else.
class BenchmarkKeys {
 public:
  BenchmarkKeys() {
    RandomStream random(1, "benchmark keys");
    std::vector<std::uint64_t> ids(65'536);
    for (std::uint64_t& id : ids) id = random.below(GeneratorOptions().keys);
    KeyTemplate().spell(ids, names_);
    KeyTemplate("%d").spell(ids, numbers_);
  }

  KeySpan for_hasher(const Hasher& hasher) const {
    try {
      hasher(names_.keys[0]);
      return names_.keys;
    } catch (const UsageError&) {
      return numbers_.keys;
    }
  }

 private:
  KeyNames names_;
  KeyNames numbers_;
};

Cluster benchmark_cluster(std::uint64_t size, bool with_tokens) {
  std::vector<Node> nodes = Cluster::uniform(size).nodes();
  RandomStream random(1, "benchmark tokens");
  for (Node& node : nodes) {
    if (with_tokens) std::generate_n(std::back_inserter(node.tokens), 16, std::ref(random));
  }
  return Cluster(std::move(nodes));
}

template <class Loop>
auto* add_benchmark(const std::string& name, Loop loop) {
  return benchmark::RegisterBenchmark(name.c_str(), std::move(loop));
}

void add_strategy_benchmarks(const Stage& stage, const BenchmarkKeys& keys) {
  try {
    check_stage(stage);
  } catch (const UsageError&) {
    return;  // Some systems have a limit on their nodes.
  }
  const std::string name = fmt::format("{}/{}", stage.strategy->name, stage.cluster->size());
  const KeySpan span = keys.for_hasher(stage.hasher());
  add_benchmark("batch/" + name, [=](State& s) { loop_batch_lookups(s, Layout(stage), span); });
  add_benchmark("single/" + name, [=](State& s) { loop_single_lookups(s, Layout(stage), span); });
  add_benchmark("build/" + name, [=](State& state) {
    for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(Layout(stage));
  })->Unit(benchmark::kMicrosecond);
}

void loop_workload(State& state, const Mixture& generator) {
  const GeneratorOptions options;
  const Scan scan{.counted = [](const KeyBlock& block, unsigned /*worker*/) {
    benchmark::DoNotOptimize(block.keys.data());
  }};
  for ([[maybe_unused]] const auto iteration : state) {
    make_generator(generator, options)->scan(scan, {});
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(options.requests));
}

}  // namespace

void run_catalog_benchmarks(const Catalogs& catalogs, std::vector<std::string> flags) {
  flags.insert(flags.begin(), "skewbench");
  std::vector<char*> argv;
  argv.reserve(flags.size() + 1);
  for (std::string& flag : flags) argv.push_back(flag.data());
  int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  benchmark::Initialize(&argc, argv.data());
  if (argc > 1) {
    throw UsageError("bench takes only --benchmark_* flags, found {}", in_quotes(argv[1]));
  }

  const BenchmarkKeys keys;
  for (const auto& hash : catalogs.hashes.entries()) {
    add_benchmark(fmt::format("hash/{}", hash->name), [&keys, hasher = hasher_of(*hash)](State& s) {
      loop_hashes(s, hasher, keys.for_hasher(hasher));
    });
  }
  for (const auto& strategy : catalogs.strategies.entries()) {
    for (const std::uint64_t size : {16, 1000}) {
      add_strategy_benchmarks(
          {.cluster = std::make_shared<Cluster>(benchmark_cluster(size, strategy->needs_tokens)),
           .strategy = catalogs.strategies.choose(strategy->name),
           .hash = catalogs.hashes.choose_default()},
          keys);
    }
  }
  for (const std::string& name : catalogs.workloads.names()) {
    add_benchmark("workload/" + name, [generator =
                                           choose_mixture(catalogs.workloads, name)](State& state) {
      loop_workload(state, generator);
    })->Unit(benchmark::kMillisecond);
  }
  const std::size_t matched = benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();
  if (matched == 0) throw UsageError("nothing matches; --benchmark_list_tests lists the names");
}

}  // namespace skewbench
