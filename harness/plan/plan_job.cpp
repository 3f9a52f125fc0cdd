#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/engine/source_run.h>
#include <skewbench/harness/findings/words.h>
#include <skewbench/harness/plan/cure_report.h>
#include <skewbench/harness/plan/plan_job.h>
#include <skewbench/harness/plan/reassignment.h>
#include <skewbench/harness/plan/slot_script.h>
#include <skewbench/strategies/systems/slots.h>

#include <cmath>

namespace skewbench {
namespace {

void check_topic(const std::optional<ClusterFile>& file, const Stage& stage) {
  if (!file || file->replica_lists.empty())
    throw UsageError("--emit kafka needs the output of `kafka-topics --describe` as --cluster");
  const auto dumped = stage.dealt_partitions() > 0
                          ? dumped_assignment(*stage.cluster, stage.partitions)
                          : std::nullopt;
  if (!dumped || dumped->width != stage.copies) {
    throw UsageError(
        "--emit kafka starts from the topic as it is; drop --strategy, --partitions and --copies");
  }
  for (PartitionId partition = 0; partition < file->replica_lists.size(); ++partition) {
    if (!file->replica_lists[partition].empty()) continue;
    throw UsageError(
        "--emit kafka: partition {} is still being reassigned; describe the topic again when that "
        "is done",
        partition);
  }
}

/// The partitions that no move touches, and whose leader is not the one that Kafka prefers.
std::size_t count_stand_ins(const ClusterFile& file, const Cure& cure) {
  std::size_t count = 0;
  for (PartitionId partition = 0; partition < cure.before.size(); ++partition) {
    const auto held = cure.before[partition];
    count += std::ranges::equal(held, cure.plan.after[partition]) &&
             cure.nodes[held[0]].name != std::to_string(file.replica_lists[partition][0]);
  }
  return count;
}

void check_emit(const PlanJob& job) {
  const Stage& stage = job.scenario.course->stages[0];
  if (job.emit == Emit::kWeights && stage.dealt_partitions() > 0) {
    throw UsageError("--emit weights is for a ring; here there are {}s to move",
                     stage.strategy->system.partition);
  }
  if (job.emit == Emit::kKafka) return check_topic(job.file, stage);
  if (job.emit == Emit::kWeights || !job.emit) return;
  if (!is_redis_cluster(*stage.strategy.info)) {
    throw UsageError("--emit {} moves slots, and needs the output of CLUSTER NODES as --cluster",
                     kEmitNames[static_cast<std::size_t>(*job.emit)]);
  }
  check_addresses(*job.scenario.course->stages.back().cluster);
}

template <class Write>
std::string table_text(Format format, std::vector<std::string_view> columns, const Write& write) {
  std::string text;
  Output out = Output::into([&](std::string_view piece) { text += piece; });
  TableWriter table(out, format, std::move(columns));
  write(table);
  table.finish();
  return text;
}

std::string moves_table(const Cure& cure, const Result& counted, Format format) {
  return table_text(
      format, {"partition", "from", "to", "kind", "requests", "stored_bytes"},
      [&](TableWriter& table) {
        for (const Move& move : cure.plan.moves) {
          const auto cell = [&](Measure measure) {
            const double amount =
                counted.scaled(counted.start->partitions[move.partition], measure);
            return counted.has(measure) ? Cell(static_cast<std::uint64_t>(std::round(amount)))
                                        : Cell();
          };
          table.add({std::uint64_t{move.partition}, cure.nodes[move.from].name,
                     cure.nodes[move.to].name,
                     std::string_view(move.kind == Move::Kind::kLeader ? "leader" : "replica"),
                     cell(Measure::kRequests), cell(Measure::kStored)});
        }
      });
}

/// A file for --cluster.
std::string weights_table(const Cluster& cluster, Format format) {
  return table_text(format, {"name", "weight", "capacity", "zone", "id"}, [&](TableWriter& table) {
    for (const Node& node : cluster.members()) {
      table.add({node.name, node.weight, node.weight > 0 ? Cell(node.size()) : Cell(),
                 node.zone.empty() ? Cell() : Cell(node.zone), cell_of(node.id)});
    }
  });
}

class PlanRun {
 public:
  PlanRun(const PlanJob& job, const Resources& resources)
      : job_(job),
        resources_(resources),
        source_(*job.scenario.source),
        counted_{.scenario = job.scenario} {
    // The steps say only which nodes there will be, so they are not counted.
    Course start = *job.scenario.course;
    start.stages.resize(1);
    counted_.scenario.course = counted_.scenario.plain_course =
        std::make_shared<const Course>(std::move(start));
    built_.emplace(counted_.scenario.course, build_course(counted_.course(), {}));
  }

  PlanOutput move_partitions() {
    Periods periods(layout());
    const bool may_have_order = job_.scenario.source->is_trace() &&
                                info_of(job_.scenario.by.value_or(Measure::kRequests)).is_traffic;
    count(may_have_order ? Scan{.ordered = [&](const KeyBlock& block) { periods.add(block); }}
                         : Scan{});
    std::optional<Halves> halves;
    if (may_have_order && counted_.totals().has_order && info_of(counted_.by).is_traffic)
      halves = periods.halves();

    Cure cure = plan_cure(counted_, job_.goal);
    const Appraisal appraisal = appraise(cure, counted_, halves ? &*halves : nullptr);
    const Holdout* const holdout = appraisal.holdout ? &*appraisal.holdout : nullptr;
    const bool is_optional =
        std::ranges::all_of(cure.nodes.fair_shares(), [](double share) { return share > 0; }) &&
        std::ranges::none_of(ranges_by_node(cure.before, cure.nodes.size()),
                             [](const auto& held) { return held.empty(); });
    const bool declines =
        is_optional && !cure.plan.moves.empty() && is_too_small_to_plan(counted_, holdout);
    Remarks remarks =
        declines ? remarks_on_declining(counted_, holdout) : remarks_on(cure, appraisal, counted_);
    if (declines) cure.plan = {.after = cure.before};

    if (is_report()) return output(cure_report(cure, counted_, remarks), {});
    if (!job_.emit) return output(moves_table(cure, counted_, job_.format), remarks);
    if (job_.emit != Emit::kKafka) {
      const SlotServer server =
          job_.emit == Emit::kRedis ? SlotServer::kRedis : SlotServer::kValkey;
      return output(slot_script(server, cure.nodes, cure.before, cure.plan.moves), remarks);
    }
    const std::size_t stand_ins = count_stand_ins(*job_.file, cure);
    if (stand_ins > 0) {
      remarks.push_back(
          fmt::format("The file also makes today's leader the preferred one of {}, which Kafka "
                      "would otherwise hand back.",
                      findings::counted(stand_ins, "partition")));
    }
    if (!cure.plan.moves.empty() || stand_ins > 0) {
      remarks.emplace_back(
          "After kafka-reassign-partitions has finished, give the same file to "
          "kafka-leader-election --election-type preferred. `jq .undo` prints the way back.");
    }
    return output(kafka_reassignment(*job_.file, cure.nodes, cure.plan.after), remarks);
  }

  PlanOutput tune() {
    if (job_.scenario.source->stats)
      throw UsageError("weights are tuned for keys, and --stats has none; give a trace");
    // The measure is known only after the scan. Without requests it is one that each key has once.
    KeySample sample(layout().hasher(), job_.scenario.by.value_or(Measure::kRequests));
    count({.counted = [&](const KeyBlock& block, unsigned /*worker*/) { sample.add(block); }});
    if (counted_.by != job_.scenario.by.value_or(Measure::kRequests)) {
      throw UsageError(
          "the input has no requests; say what to tune for with --by keys or --by stored");
    }
    if (amount_of(counted_.step().offered, counted_.by) == 0)
      throw UsageError("the input has no {} to tune weights for", info_of(counted_.by).noun);
    const Stage& last = job_.scenario.course->stages.back();
    const bool declines =
        counted_.evenness().peak_load > job_.goal.target && is_too_small_to_plan(counted_, nullptr);
    const TunedWeights tuned = declines
                                   ? TunedWeights{*last.cluster}
                                   : tune_weights(layout(), last, sample.take(), job_.goal.target);
    const Remarks remarks = declines ? remarks_on_declining(counted_, nullptr)
                                     : remarks_on(tuned, job_.goal.target, counted_);
    if (is_report()) return output(weights_report(tuned, remarks), {});
    return output(weights_table(tuned.cluster, job_.emit ? Format::kCsv : job_.format), remarks);
  }

 private:
  const Layout& layout() const { return built_.begin()->second->layouts[0]; }
  bool is_report() const { return !job_.emit && job_.format == Format::kText; }

  void count(Scan tap) {
    if (source_.workload) source_.workload = tapped(source_.workload, std::move(tap));
    count_source(source_, {&counted_}, built_, {.partitions = true}, resources_);
    counted_.scenario.course = job_.scenario.course;
  }

  PlanOutput output(std::string text, const Remarks& remarks) const {
    PlanOutput output{std::move(text), counted_.totals().notes};
    output.notes.insert(output.notes.end(), remarks.begin(), remarks.end());
    return output;
  }

  const PlanJob& job_;
  const Resources& resources_;
  OpenSource source_;
  Result counted_;
  BuiltCourses built_;
};

}  // namespace

PlanOutput run_plan_job(const PlanJob& job, const Resources& resources) {
  check_emit(job);
  const Stage& stage = job.scenario.course->stages[0];
  if (stage.dealt_partitions() > 0) return PlanRun(job, resources).move_partitions();
  check_tunable(stage);
  return PlanRun(job, resources).tune();
}

}  // namespace skewbench
