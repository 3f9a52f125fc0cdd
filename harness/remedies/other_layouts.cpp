// Remedies that counting alone can judge. Each is a course of one step, and one scan serves them
// all.
#include <skewbench/core/limits.h>
#include <skewbench/harness/advise/family.h>
#include <skewbench/harness/engine/course.h>
#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/identify/variants.h>
#include <skewbench/harness/remedies/remedies.h>
#include <skewbench/strategies/mitigations/admission.h>

#include <algorithm>

namespace skewbench {
namespace {

/// The same strategy with about eight times as many points, probes or entries.
std::optional<StrategyChoice> denser(const StrategyChoice& strategy) {
  for (const Param& param : strategy->params) {
    const auto* const size = std::get_if<IntParam>(&param);
    const std::vector<std::string_view> rungs = advise::tried_values(param);
    if (size == nullptr || rungs.empty()) continue;
    const std::uint64_t now = strategy.params[*size];
    const auto rung = std::find_if(rungs.begin(), rungs.end() - 1,
                                   [&](auto text) { return parse_count(text) >= 8 * now; });
    if (parse_count(*rung) > now) return with_param(strategy, size->name, *rung);
  }
  return std::nullopt;
}

class LayoutTrials {
 public:
  LayoutTrials(const Patient& patient, std::vector<std::string>& notes)
      : patient_(patient), start_(patient.layout.stage()), notes_(notes) {}

  void add_more_nodes() {
    const NodeId nodes = start_.cluster->member_count();
    const std::string more = fmt::format("+{}", nodes);
    add_step("nodes",
             fmt::format("{} {}s in place of {}", with_commas(2 * nodes),
                         start_.strategy->system.node, with_commas(nodes)),
             {more, change::Resize{nodes, true}});
  }

  /// Only where the layout or the hash is to blame for a good part of the peak, since otherwise
  /// another is just another throw of the hot keys.
  void add_more_even_strategies() {
    constexpr double kUneven = 1.02;
    constexpr double kWellAboveUsual = 1.1;
    const Diagnosis& found = *patient_.result.diagnosis;
    const bool bunches = found.peak_load > kUneven * found.ideal.high;
    if (bunches) add_other_hashes();
    const bool layout_matters =
        found.cause == Cause::kLayout ||
        (found.layout_peak >= kUneven && found.peak_load > kWellAboveUsual * found.ideal.median);
    if (!bunches && !layout_matters) return;
    if (const auto strategy = denser(start_.strategy)) add_strategy(*strategy);
    if (why_not_admitted(start_, Ability::kChangeStrategy)) return;
    for (const auto& entry : patient_.catalogs.strategies.entries()) {
      const bool is_even = entry->matches.empty() && entry->fitted_hash == nullptr &&
                           entry->guarantees.balanced && entry->guarantees.minimal_on_add;
      if (is_even && entry != start_.strategy.info &&
          add_strategy(patient_.catalogs.strategies.choose(entry->name)))
        return;
    }
  }

  void add_keys_without_tags() {
    if (patient_.result.start->tags.empty()) return;
    Stage untagged = start_;
    untagged.ignores_tags = true;
    add_restart({.name = "keys", .change = "keys without their hash tags"}, std::move(untagged));
  }

  void add_replica_reads() {
    if (start_.spreads_reads() || !info_of(patient_.result.by).is_traffic ||
        why_not_admitted(start_, Ability::kReadCopies))
      return;
    // Followers are further servers, while other copies lie on the nodes that there are.
    const bool adds_servers = start_.strategy->system.has_followers;
    const std::uint32_t copies = start_.copies > 1 ? start_.copies : adds_servers ? 2 : 3;
    add_restart(
        {.name = "replica-reads",
         .change = fmt::format("reads from {}{} copies", start_.copies > 1 ? "all " : "", copies),
         .moved_key_share = 1 - static_cast<double>(start_.copies) / copies,
         .options = {{"copies", std::to_string(copies)}, {"reads", "any"}, {"resize", "none"}}},
        with_read_copies(start_, copies));
  }

  std::vector<Remedy> count() {
    const std::vector<Result> results =
        count_courses(patient_.source, patient_.result.scenario, courses_, built_, {},
                      patient_.resources.portion(0));
    std::vector<Layout> layouts;
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Result& tried = results[i];
      layouts.push_back(built_.at(courses_[i])->layouts.back());
      const std::size_t last = tried.steps.size() - 1;
      remedies_[i].peak_change = tried.peak_change(last, patient_.result).value_or(1);
      if (last > 0) remedies_[i].moved_key_share = tried.movement(last).key_share;
    }
    judge_windows(patient_, remedies_, std::move(layouts));
    return std::move(remedies_);
  }

 private:
  void add_other_hashes() {
    const Hasher& hasher = patient_.layout.hasher();
    if (start_.strategy->pinned_hash == nullptr) {
      const HashChoice hash = patient_.catalogs.hashes.choose_default();
      if (hash.info != start_.hash.info)
        add_step("strategy", "the hash " + hash.short_spec(), {"hash=" + hash.short_spec(), hash});
      return;
    }
    for (const Param& param : start_.strategy->params) {
      const auto* const choice = std::get_if<ChoiceParam>(&param);
      if (choice == nullptr) continue;
      const auto values = advise::tried_values(param);
      if (std::ranges::count(values, start_.strategy.params[*choice]) == 0) continue;
      for (const std::string_view value : values) {
        const StrategyChoice other = with_param(start_.strategy, choice->name, value);
        // A variant of the same hash is another part of the request, which is no mere setting.
        if (unless_refused([&] { return other->pinned_hash(other.params).name != hasher.name; }) ==
            true)
          add_strategy(other);
      }
    }
  }

  bool add_strategy(const StrategyChoice& strategy) {
    return add_step("strategy", strategy.short_spec(),
                    {"strategy=" + strategy.short_spec(), strategy});
  }

  bool add_step(std::string name, std::string change, const Step& step) {
    return if_it_serves([&] {
      Course course = CourseMaker(patient_.resources.memory).make(start_, {&step, 1});
      const Layout layout(course.stages[1], &patient_.layout);
      return add({.name = std::move(name),
                  .change = std::move(change),
                  .options = {{"resize", step.text}}},
                 std::move(course), layout);
    });
  }

  /// For what is no step: the cluster as if it had been set up that way. Keys are followed from
  /// the start only if the remedy does not know what it moves.
  void add_restart(Remedy remedy, Stage stage) {
    if_it_serves([&] {
      Course course = CourseMaker(patient_.resources.memory).make(std::move(stage), {});
      const Layout layout(course.stages[0]);
      if (!remedy.moved_key_share) course.stages.insert(course.stages.begin(), start_);
      return add(std::move(remedy), std::move(course), layout);
    });
  }

  bool add(Remedy remedy, Course course, Layout layout) {
    if (patient_.source.stats && !layout.has_partitions_of(patient_.layout)) return false;
    BuiltCourse built{{std::move(layout)}};
    if (course.stages.size() > 1) built.layouts.insert(built.layouts.begin(), patient_.layout);
    courses_.push_back(std::make_shared<const Course>(std::move(course)));
    built_[courses_.back()] = std::make_shared<const BuiltCourse>(std::move(built));
    remedies_.push_back(std::move(remedy));
    return true;
  }

  template <class Add>
  bool if_it_serves(const Add& add) {
    try {
      return unless_refused(add).value_or(false);
    } catch (const OverBudget&) {
      notes_.emplace_back(
          "some other layouts were not tried as remedies, since they do not fit in --memory");
      return false;
    }
  }

  const Patient& patient_;
  const Stage& start_;
  std::vector<std::string>& notes_;
  std::vector<Remedy> remedies_;
  std::vector<std::shared_ptr<const Course>> courses_;
  BuiltCourses built_;
};

}  // namespace

std::vector<Remedy> try_other_layouts(const Patient& patient, std::vector<std::string>& notes) {
  if (!patient.result.totals().can_be_counted_again) {
    notes.emplace_back(
        "other layouts were not tried as remedies: the trace came through a pipe, and its keys did "
        "not fit in --memory");
    return {};
  }
  LayoutTrials trials(patient, notes);
  trials.add_more_nodes();
  if (!patient.source.stats) trials.add_more_even_strategies();
  trials.add_keys_without_tags();
  trials.add_replica_reads();
  return trials.count();
}

}  // namespace skewbench
