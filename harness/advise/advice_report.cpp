#include <skewbench/core/numbers.h>
#include <skewbench/harness/advise/advice_report.h>
#include <skewbench/harness/advise/shortlist.h>
#include <skewbench/harness/engine/result_details.h>
#include <skewbench/harness/report/grid.h>
#include <skewbench/harness/report/summary_table.h>
#include <skewbench/harness/report/tables.h>

#include <algorithm>

namespace skewbench::advise {
namespace {

/// A sentence or two, and what to run for them, if anything.
struct Remark {
  std::string text;
  std::string command;
};

/// What a choice changes, in words.
std::string settings_of(const Choice& choice, const Advice& advice) {
  const auto& [placing, stack] = choice.setting;
  std::vector<std::string> parts;
  if (!stack.is_none()) parts.push_back(stack.short_spec());
  if (stack.is_none() || placing != advice.now.setting.placing)
    parts.push_back(placing->stage().strategy.short_spec());
  const std::string& hash = placing->course->hash;
  const bool has_other_hash =
      placing->stage().strategy->pinned_hash == nullptr && hash != advice.standing.course().hash;
  return printable(joined(parts, " on ") + (has_other_hash ? " with " + hash : ""));
}

std::string load_range(const Choice& choice) {
  const std::string low = fmt::format("{:.2f}", choice.record.lowest());
  const std::string high = fmt::format("{:.2f}", choice.load());
  return low == high ? high : low + "–" + high;
}

/// `It held in 20 of 20 runs on other seeds.`
std::string how_it_held(const Choice& choice, const Advice& advice) {
  const std::vector<Trial>& trials = choice.unseen.trials;
  if (trials.empty()) return "";
  const TrialCase& where = trials[0].where;
  const std::string_view on = where.layout > 1             ? "other layouts"
                              : where.span == Span::kLater ? "the later half of the trace"
                                                           : "other seeds";
  return fmt::format(" It held in {} of {} run{} on {}.", choice.unseen.held(advice.target),
                     trials.size(), trials.size() == 1 ? "" : "s", on);
}

/// What cannot be split, if that alone is over the target.
std::string about_the_floor(const Advice& advice) {
  const Result& standing = advice.standing;
  const Diagnosis& found = *standing.diagnosis;
  if (found.floor_load <= std::max(1.0, advice.target)) return "";
  const std::string_view noun = info_of(standing.by).noun;
  const std::string floor =
      fmt::format("so no placement gets below a floor of {:.2f}.", found.floor_load);
  const auto share = [&](const Load& load) { return standing.share_of(load, standing.by); };
  const auto& keys = standing.workload->profiles[standing.by].top;
  const double key_share = keys.empty() ? 0 : share(keys[0].load);
  const auto& tags = standing.start->tags;
  const auto tag =
      std::ranges::max_element(tags, {}, [&](const HotTag& t) { return share(t.load); });
  if (tag != tags.end() && share(tag->load) > 1.25 * key_share) {
    return fmt::format(
        "The hash tag {{{}}} holds {} of the {}, {} Change the keys: drop the tag, or give it more "
        "values.",
        short_name(tag->tag), percent(share(tag->load)), noun, floor);
  }
  if (found.cause == Cause::kHotPartition || keys.empty()) {
    return fmt::format("One {} outweighs a {}, {}",
                       standing.course().stages[0].strategy->system.partition,
                       standing.course().stages[0].strategy->system.node, floor);
  }
  return fmt::format("The hottest key takes {} of the {}, {}", percent(key_share), noun, floor);
}

std::string about_the_closest(const Advice& advice) {
  const Choice& closest = *advice.closest;
  const bool is_mitigated = !closest.setting.stack.is_none();
  std::string text =
      advice.is_too_short
          ? fmt::format(
                "The run is too short to tell whether anything reaches the target of {}: after a "
                "warm-up of {} requests, mitigations have yet to settle. {}.",
                advice.target, with_commas(advice.warmup),
                advice.standing.scenario.source->generator ? "Raise --warmup"
                                                           : "Capture for longer")
          : fmt::format("Nothing reaches the target of {}{}.", advice.target,
                        closest.load() <= advice.target ? " reliably" : "");
  text += fmt::format(" The closest is {}, at {:.3f}{}.{}", settings_of(closest, advice),
                      closest.load(), closest.record.has_stale_reads() ? ", with stale reads" : "",
                      how_it_held(closest, advice));
  if (closest.costs().tier_load >= closest.load()) {
    text += " That is the load of its shared tier";
    text += closest.setting.stack.traits().tier.is_copied
                ? "."
                : ", where one server gets all of a key's requests unless tier=copy.";
  } else if (is_mitigated || closest.costs().amplification > 1) {
    text += fmt::format(
        " It takes {:.2f} operations a request, which no spreading of them can get below.",
        closest.costs().amplification);
  }
  const PeakRange& ideal = advice.standing.diagnosis->ideal;
  if (!is_mitigated && advice.target >= 1 && ideal.high > advice.target) {
    text += fmt::format(" Even a perfect hash would give {:.2f} to {:.2f}.", ideal.low, ideal.high);
  }
  if (advice.standing.writes() > (is_mitigated ? 0 : advice.target)) {
    text += fmt::format(" {} of requests are writes, each of which must reach a node.",
                        percent(advice.standing.writes()));
  }
  return text;
}

void add_warnings(const Advice& advice, std::vector<Remark>& said) {
  const auto warn = [&](auto is_so, std::string_view warning) {
    std::vector<std::string> numbers;
    for (std::size_t i = 0; i < advice.choices.size(); ++i) {
      if (is_so(advice.choices[i])) numbers.push_back(std::to_string(i + 1));
    }
    if (numbers.empty()) return;
    said.push_back({fmt::format("Choice{} {}: {}", numbers.size() > 1 ? "s" : "",
                                joined(numbers, ", "), warning)});
  };
  using Any = const Choice&;
  warn([](Any c) { return c.record.has_stale_reads(); }, "stale reads, which return an old value.");
  warn([](Any c) { return c.costs().tier_load.has_value(); },
       "a shared tier sees every request. Its load is counted, at the speed= of its servers; set "
       "that to yours.");
  warn([](Any c) { return c.setting.stack.traits().clock != routing::Clock::kNone; },
       fmt::format("the result depends on the offered load, here --rho {}.",
                   advice.standing.scenario.settings.rho));
  warn([](Any c) { return c.unseen.trials.empty(); },
       "not confirmed, since the input has nothing that the search did not need.");
}

void add_offers(const Advice& advice, const Commands& commands, std::vector<Remark>& said) {
  const SystemRules& system = advice.standing.course().stages[0].strategy->system;
  if (const auto& move = advice.move; move && (move->load <= advice.target || advice.closest)) {
    said.push_back(
        {fmt::format("Moving {} {}{} by load, {} of the data, {} {:.2f}.", with_commas(move->moves),
                     system.partition, move->moves == 1 ? "" : "s", percent(move->moved_share),
                     move->load <= advice.target ? "holds the target, at" : "reaches", move->load),
         commands.plan(*move)});
  }
  if (!advice.more_nodes) return;
  const Choice& grown = *advice.more_nodes;
  const NodeId added = grown.setting.placing->added_nodes;
  const std::string effect =
      fmt::format("with {} more, the busiest {} does {} times the fair share of one today.",
                  with_commas(added), system.node,
                  grown.load() > advice.target ? fmt::format("as much as {:.2f}", grown.load())
                                               : load_range(grown));
  if (grown.load() > advice.target) {
    said.push_back({fmt::format("More {}s alone fall short: {}", system.node, effect)});
  } else {
    said.push_back(
        {fmt::format("Or add {}s: {}{}", system.node, effect, how_it_held(grown, advice)),
         commands.run(grown.setting)});
  }
}

std::vector<Remark> remarks_on(const Advice& advice, const Commands& commands) {
  std::vector<Remark> said;
  if (advice.is_moving) {
    said.push_back({fmt::format(
        "The traffic moves by more than chance, so each load is that of the worst window of {} "
        "requests (window_peak_load).",
        with_commas(advice.window))});
  }
  const std::string now_held = how_it_held(advice.now, advice);
  if (advice.changes_nothing()) {
    said.push_back({"Change nothing: the target holds as things stand." + now_held});
    return said;
  }
  if (advice.now.load() <= advice.target)
    said.push_back({"What runs now meets the target only by luck." + now_held});
  if (advice.closest)
    said.push_back({about_the_closest(advice), commands.run(advice.closest->setting)});
  if (const std::string floor = about_the_floor(advice);
      !floor.empty() &&
      (advice.closest || advice.standing.diagnosis->cause == Cause::kHotPartition))
    said.push_back({floor});
  if (!advice.closest && advice.choices[0].setting.stack.is_none()) {
    const Choice& first = advice.choices[0];
    said.push_back({fmt::format(
        "No mitigation is needed: {} holds the target, but getting there moves {} of the keys.",
        settings_of(first, advice), percent(first.setting.placing->moved_share))});
  }
  add_warnings(advice, said);
  add_offers(advice, commands, said);
  for (const std::string& reason : advice.left_out) said.push_back({reason});
  return said;
}

/// A cost that no choice changes gets no column.
std::string choices_grid(const Advice& advice) {
  std::vector<Criterion> costs = criteria();
  std::erase_if(costs, [&](const Criterion& cost) {
    return std::ranges::all_of(advice.choices, [&](const Choice& choice) {
      return cost.value(choice) == cost.value(advice.now);
    });
  });
  Grid grid(std::string(3 + costs.size(), 'r'));
  std::vector<std::string> cells{"  ", "load", "held"};
  for (const Criterion& cost : costs) cells.emplace_back(cost.heading);
  grid.add(cells);
  for (std::size_t i = 0; i < advice.choices.size(); ++i) {
    const Choice& choice = advice.choices[i];
    // A spec can be as long as all the figures together, so it has a line of its own.
    grid.add_line(fmt::format("{:<2} {}{}", i + 1, settings_of(choice, advice),
                              choice.record.has_stale_reads() ? "  (STALE READS)" : ""));
    const std::size_t trials = choice.unseen.trials.size();
    cells = {"", load_range(choice),
             trials == 0 ? "-" : fmt::format("{}/{}", choice.unseen.held(advice.target), trials)};
    for (const Criterion& cost : costs) cells.push_back(cost.text(cost.value(choice)));
    grid.add(cells);
  }
  return grid.text("  ") +
         wrapped(
             "Held counts the runs, on seeds, layouts or a part of the trace that the search "
             "did not see, in which the choice met the target.",
             "  ");
}

std::string advice_heading(const Advice& advice) {
  const Result& standing = advice.standing;
  std::vector<std::string> facts{printable(standing.scenario.source->short_name())};
  if (standing.workload->has[Measure::kKeys])
    facts.push_back(with_commas(standing.totals().keys) + " keys");
  if (standing.has(Measure::kRequests)) {
    facts.push_back(fmt::format("{} requests, {} writes", with_commas(standing.offered()),
                                percent(standing.writes())));
  }
  const std::size_t runs = advice.now.record.trials.size();
  return wrapped(fmt::format("{}, {} on {} {}s", joined(facts, ", "),
                             settings_of(advice.now, advice),
                             with_commas(standing.course().cluster().member_count()),
                             standing.course().stages[0].strategy->system.node)) +
         wrapped(fmt::format(
             "Peak load{} is {} as things stand{}; the target is {}{}.",
             standing.by == Measure::kRequests ? ""
                                               : fmt::format(" by {}", info_of(standing.by).noun),
             load_range(advice.now),
             standing.steps.size() > 1 ? ", at the worst step of the resize" : "", advice.target,
             runs == 1 ? "" : fmt::format(" in each of {} runs", runs)));
}

}  // namespace

std::vector<std::string> remarks(const Advice& advice, const Commands& commands) {
  std::vector<std::string> said;
  for (const auto& [text, command] : remarks_on(advice, commands))
    said.push_back(command.empty() ? text : text + " To run it: " + escaped(command));
  return said;
}

std::string advice_report(const Advice& advice, const Commands& commands) {
  const bool lists = !advice.closest && !advice.changes_nothing();
  std::string text = advice_heading(advice) + "\n" + (lists ? choices_grid(advice) + "\n" : "");
  for (const auto& [remark, command] : remarks_on(advice, commands))
    text += wrapped(remark) + (command.empty() ? "" : "  " + escaped(command) + "\n");
  if (!advice.choices.empty()) text += "\nTo reproduce:\n";
  for (std::size_t i = 0; i < advice.choices.size(); ++i)
    text += fmt::format("  {:<2} {}\n", i + 1, escaped(commands.run(advice.choices[i].setting)));
  return text;
}

void write_choices(const Advice& advice, const Commands& commands, bool with_miss, Format format,
                   Output& out) {
  const auto values = [&](const Result& row) {
    const Choice& choice =
        advice.closest ? *advice.closest : advice.choices[row.scenario.number - 1];
    const Trial& now = advice.now.record.worst();
    return std::vector<AxisValue>{row.throughput.table_bytes,
                                  commands.run(choice.setting),
                                  advice.target,
                                  now.load,
                                  choice.unseen.held(advice.target),
                                  choice.unseen.trials.size(),
                                  std::string(advice.closest ? "false" : "true")};
  };
  const TableInfo table = summary_table(
      {{"table_bytes", "command", "target", "peak_load_now", "held", "trials", "is_chosen"},
       values});
  write_table(table, advice.closest && !with_miss ? std::span<const Result>() : advice.rows, format,
              out);
}

}  // namespace skewbench::advise
