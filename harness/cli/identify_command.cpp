#include <skewbench/core/limits.h>
#include <skewbench/core/numbers.h>
#include <skewbench/harness/cli/options.h>
#include <skewbench/harness/cli/read_study.h>
#include <skewbench/harness/identify/verdict.h>

namespace skewbench {
namespace {

void write_ranking(const Identification& found, Output& out, Format format) {
  TableWriter writer(out, format, {"strategy", "hash", "key_encoding", "matched", "total"});
  for (const auto& [stage, matched] : found.ranking) {
    writer.add({stage.strategy.spec(), stage.hasher().name, stage.encoding->name, matched,
                found.evidence.pairs});
  }
  writer.finish();
}

void run_identify(Call& call) {
  const Arguments& arguments = call.arguments;
  if (arguments.words().size() != 1) {
    throw UsageError(
        "identify needs one file of key,node pairs, as in `identify --nodes 12 seen.csv`");
  }
  if (!arguments.has("cluster") && !arguments.has("nodes")) {
    throw UsageError("identify needs to know the nodes; give --cluster FILE or --nodes N");
  }
  refuse_sweep(arguments);
  const Resources resources = read_resources(arguments);
  Output out = Output::standard();
  const Format format = read_format(arguments, out);
  const std::optional<ClusterFile> file = read_cluster(call);
  const std::size_t partitions = file ? file->replica_lists.size() : 0;
  const auto cluster = std::make_shared<const Cluster>(
      partitions > 0 ? Cluster::uniform(partitions)
      : file         ? file->cluster
                     : Cluster::uniform(arguments.count("nodes", 1, 1, kMaxNodes)));
  const Observations seen = read_observations(arguments.words()[0], *cluster, partitions > 0);

  const Identification found = [&] {
    const Progress progress(resources, arguments.has("quiet"));
    return identify(call.catalogs, cluster, seen, progress.resources());
  }();
  if (found.ranking.empty()) throw UsageError("no strategy can serve this cluster and these keys");
  if (found.too_large > 0 && found.ranking[0].matched < found.evidence.pairs) {
    call.notes.add(fmt::format(
        "{} variants were not tried, because these nodes and weights make their tables too large; "
        "test a guess with `skewbench locate`",
        with_commas(found.too_large)));
  }
  if (format == Format::kText) {
    out.write(verdict_on(found));
    out.flush();
  } else {
    write_ranking(found, out, format);
  }
}

}  // namespace

Command identify_command() {
  return {
      .name = "identify",
      .summary = "find the strategy, hash and key encoding behind observed key,node pairs",
      .words = "PAIRS.csv",
      .options = {only(placement_options(), {"nodes", "cluster", "cluster-format"}),
                  only(output_options(), {"format"}), without(general_options(), {"memory"})},
      .examples = {{"Which partitioner filled these 12 Kafka partitions?",
                    "identify --nodes 12 seen.csv"},
                   {"What does this memcached client do?", "identify --cluster pool.csv seen.csv"}},
      .run = run_identify};
}

}  // namespace skewbench
