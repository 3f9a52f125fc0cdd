#include <skewbench/core/random.h>
#include <skewbench/harness/identify/verdict.h>
#include <skewbench/strategies/cluster_file.h>
#include <skewbench/strategies/hashes/checksums.h>

#include "support/catch.h"
#include "support/files.h"
#include "support/program.h"

namespace skewbench::testing {
namespace {

/// Large tables are most of the work, so the tests leave out most hashes, Maglev and Envoy.
Identification identify_quickly(const Cluster& cluster, const Observations& seen,
                                unsigned threads = 1) {
  Catalogs catalogs;
  const auto hash = [&](std::string_view name) { return *catalogs.hashes.find(name); };
  catalogs.hashes = {"hash", {hash("xxh3"), hash("crc32"), hash("identity")}};
  catalogs.strategies = {"strategy", {}};
  for (const Catalogs all; const auto& strategy : all.strategies.entries()) {
    if (strategy->name.starts_with("envoy") || strategy->name == "maglev") continue;
    catalogs.strategies.add(*strategy);
  }
  return identify(catalogs, std::make_shared<const Cluster>(cluster), seen,
                  {.threads = threads, .memory = UINT64_MAX});
}

std::string told_as(const Explanation& explanation) {
  return fmt::format("{} {} {}", explanation.stage.strategy.short_spec(),
                     explanation.stage.hasher().name, explanation.stage.encoding->name);
}

/// The keys 0, 1, 2 ... on the nodes that the stage gives them.
Observations placed_numbers(const Cluster& cluster, std::string_view strategy,
                            std::string_view encoding, int count) {
  const Catalogs catalogs;
  const Layout layout({std::make_shared<const Cluster>(cluster),
                       catalogs.strategies.choose(strategy), catalogs.hashes.choose_default(),
                       catalogs.encodings.find(encoding)});
  Observations seen;
  for (int key = 0; key < count; ++key) {
    seen.keys.push_back(std::to_string(key));
    seen.nodes.push_back(layout.owner(seen.keys.back()));
  }
  return seen;
}

Observations recorded_pairs(const std::string& name, const Cluster& cluster) {
  const std::string text = file_bytes(data_path("vectors/" + name + ".tsv"));
  Observations seen;
  for (const std::string_view line : split(text, '\n')) {
    const auto fields = split(line, '\t');
    if (cluster.find(fields.back()) == kNoNode) continue;
    seen.keys.emplace_back(fields.front());
    seen.nodes.push_back(cluster.find(fields.back()));
  }
  return seen;
}

}  // namespace

TEST_CASE("identify names the system behind a recording", "[identify]") {
  const auto [name, system] = GENERATE(table<std::string, std::string>({
      {"libmemcached-plain", "ketama:weighted=false one_at_a_time text"},
      {"twemproxy-md5-hashtag-dollar", "twemproxy:hash=md5:tag=$$ md5 text"},
      {"haproxy-default", "haproxy sdbm text"},
      {"haproxy-3.2.0-source", "haproxy:ring=3.0:balance=source address text"},
      {"kafka-crc32-12", "kafka:partitioner=crc32 crc32 text"},
  }));
  const Cluster cluster = read_cluster_file(data_path("vectors/" + name + ".nodes.csv")).cluster;
  const Observations seen = recorded_pairs(name, cluster);
  const Identification found = identify_quickly(cluster, seen);
  CHECK(told_as(found.ranking.at(0)) == system);
  CHECK(found.ranking[0].matched == seen.keys.size());
}

TEST_CASE("identify finds a sharded system, its parameters and its type of key", "[identify]") {
  const auto [name, shards, system] = GENERATE(table<std::string, int, std::string>({
      {"elasticsearch-6-of-48", 6, "elasticsearch:routing_shards=48 murmur3 text"},
      {"flink-long-7", 7, "flink:max_parallelism=720 murmur3 int64"},
      {"mongodb-uuid-3", 3, "mongodb md5 uuid"},
  }));
  const Cluster cluster = Cluster::uniform(shards);
  const Observations seen = read_observations(data_path("vectors/" + name + ".tsv"), cluster);
  const Identification found = identify_quickly(cluster, seen);
  CHECK(told_as(found.ranking.at(0)) == system);
  CHECK(found.ranking[0].matched == seen.keys.size());
}

TEST_CASE("identify blames a node only if every miss is that node's", "[identify]") {
  const Cluster cluster = Cluster::uniform(5);
  std::vector<Node> nodes = cluster.nodes();
  nodes[2].weight = 0;
  const Observations drained = placed_numbers(Cluster(nodes), "nginx", "text", 300);
  CHECK_THAT(verdict_on(identify_quickly(cluster, drained)), ContainsSubstring("'node-2'"));

  // A client that is not in the catalog: it negates the upper half of CRC32.
  Observations unknown;
  for (int id = 0; id < 300; ++id) {
    const std::uint32_t hash = crc32_of(unknown.keys.emplace_back(fmt::format("user:{}", id)));
    unknown.nodes.push_back(std::min(hash, -hash) % 5);
  }
  CHECK_THAT(verdict_on(identify_quickly(cluster, unknown)),
             ContainsSubstring("No known rule fits"));
}

TEST_CASE("identify finds an encoding, and counts on every pair past its sample", "[identify]") {
  const Cluster cluster = Cluster::uniform(3);
  Observations seen = placed_numbers(cluster, "kafka", "int64", 8200);
  for (std::size_t i = 0; i < 7; ++i) seen.nodes[i] = (seen.nodes[i] + 1) % 3;
  const Identification found = identify_quickly(cluster, seen, 2);
  CHECK(told_as(found.ranking.at(0)) == "kafka murmur2 int64");
  CHECK(found.ranking[0].matched == 8193);
  CHECK(!found.evidence.beats_chance(found.ranking[1].matched / 8200.0));
}

TEST_CASE("identify closes in on an unusual number of points", "[identify]") {
  const Cluster cluster = Cluster::uniform(6);
  const Observations seen = placed_numbers(cluster, "ring:vnodes=37:label=%n#%i", "text", 1000);
  const Identification found = identify_quickly(cluster, seen);
  CHECK(told_as(found.ranking.at(0)) == "ring:vnodes=37:label=%n#%i xxh3 text");
}

TEST_CASE("identify passes over rings that large weights would make huge", "[identify]") {
  const Cluster cluster({{.name = "a", .weight = 5e7}, {.name = "b", .weight = 7e7}});
  const Identification found =
      identify_quickly(cluster, placed_numbers(cluster, "ketama", "text", 200));
  CHECK(told_as(found.ranking.at(0)) == "ketama md5 text");
  CHECK(found.too_large > 0);
}

TEST_CASE("a few pairs, or one pair many times, prove nothing", "[identify]") {
  const Cluster cluster = Cluster::uniform(4);
  Observations seen = placed_numbers(cluster, "jump", "text", 6);
  CHECK(Evidence(placed_numbers(cluster, "jump", "text", 60)).beats_chance(1));
  for (std::size_t i = 0; i < 600; ++i) {
    seen.keys.push_back(seen.keys[i]);
    seen.nodes.push_back(seen.nodes[i]);
  }
  CHECK(!Evidence(seen).beats_chance(1));
  CHECK(Evidence(seen).contested_keys == 0);
  seen.nodes[0] = (seen.nodes[0] + 1) % 4;
  CHECK(Evidence(seen).contested_keys == 1);
}

TEST_CASE("observed nodes are names, or else places in the list", "[identify]") {
  const TempFolder folder;
  const auto nodes_in = [&](std::string_view text, const Cluster& cluster) {
    return read_observations(folder.write("pairs.csv", text), cluster).nodes;
  };
  const Cluster three = Cluster::uniform(3);
  CHECK(nodes_in("key,node\na,node-2\nb,node-0\n", three) == std::vector<NodeId>{2, 0});
  CHECK(nodes_in("Partition;Key\n2;a\n0;b\n", three) == std::vector<NodeId>{2, 0});
  CHECK(nodes_in("key,node\na,1\n", Cluster({{"1"}, {"0"}})) == std::vector<NodeId>{0});
  CHECK_THROWS_WITH(nodes_in("key,node\na,1\nb,3\n", three),
                    ContainsSubstring("line 3: there is no node 3"));
  CHECK_THROWS_WITH(nodes_in("key,node\na,node-1\nb,2\n", three), ContainsSubstring("no node '2'"));
  CHECK_THROWS_WITH(nodes_in("key,host\na,1\n", three), ContainsSubstring("no column 'node'"));
  CHECK_THROWS_WITH(nodes_in("key,node\n", three), ContainsSubstring("no pairs"));
}

TEST_CASE("the identify command gives a ranking, and needs the nodes", "[identify]") {
  const Shell shell;
  const std::string pairs = data_path("vectors/kafka-murmur2-12.tsv");
  const auto rows = shell.run(fmt::format("skewbench identify --nodes 12 '{}'", pairs)).rows();
  CHECK(rows.at(0) == CsvRow{{"strategy", "kafka:partitioner=murmur2:empty=usual"},
                             {"hash", "murmur2"},
                             {"key_encoding", "text"},
                             {"matched", "513"},
                             {"total", "513"}});
  CHECK(shell.run(fmt::format("skewbench identify '{}'", pairs)).status == 2);
}

TEST_CASE("beside a topic's description, the pairs are of its partitions", "[identify]") {
  const Shell shell;
  const std::string topic = fmt::format("--cluster '{}'", data_path("plans/kafka-96/describe.txt"));
  const auto rows =
      shell
          .run(fmt::format("seq -f user:%g 100 | skewbench locate {0} --trace - >seen "
                           "&& skewbench identify {0} seen",
                           topic))
          .rows();
  CHECK(rows.at(0).at("strategy").starts_with("kafka:partitioner=murmur2"));
  CHECK(rows.at(0).at("matched") == "100");
  shell.write("brokers", "key,node\na,1\n");
  CHECK_THAT(shell.run(fmt::format("skewbench identify {} brokers", topic)).err,
             ContainsSubstring("key,partition"));
}

TEST_CASE("a verdict says how far the best candidate can be trusted", "[identify]") {
  const Cluster cluster = Cluster::uniform(4);
  const auto verdict = [&](int keys, int spoiled) {
    Observations seen = placed_numbers(cluster, "kafka", "int32", keys);
    RandomStream random(1, "spoiled pairs");
    for (int i = 0; i < spoiled; ++i) seen.nodes[i] = random.below(4);
    return verdict_on(identify_quickly(cluster, seen));
  };
  CHECK_THAT(verdict(200, 0),
             ContainsSubstring("all 200 pairs:\n\n    --strategy kafka --key-encoding int32\n"));
  CHECK_THAT(verdict(200, 40), ContainsSubstring("No known rule fits these pairs. The nearest"));
  CHECK_THAT(verdict(200, 200), ContainsSubstring("No known rule fits these 200 pairs"));
  CHECK_THAT(verdict(5, 0), ContainsSubstring("too few"));
}

TEST_CASE("identify reads the keys that locate has escaped", "[identify]") {
  const Shell shell;
  const Cluster cluster = Cluster::uniform(4);
  REQUIRE(
      shell.run(R"(skewbench locate --nodes 4 --format csv @a '=b' 'c\x41' > own.csv)").status ==
      0);
  const std::vector<std::string> keys{"@a", "=b", "c\\x41"};
  CHECK(read_observations(shell.path("own.csv"), cluster).keys == keys);
  CHECK(read_observations(shell.write("e.csv", "key_escaped,node\n\\x40a,1\n"), cluster).keys[0] ==
        "@a");
  CHECK(read_observations(shell.write("raw.csv", "key,node\n\\x40a,1\n"), cluster).keys[0] ==
        "\\x40a");
}

}  // namespace skewbench::testing
