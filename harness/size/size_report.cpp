#include <skewbench/core/numbers.h>
#include <skewbench/core/text.h>
#include <skewbench/harness/findings/words.h>
#include <skewbench/harness/size/size_report.h>

#include <cmath>

namespace skewbench {
namespace {

/// Puts each kind of answer in words.
struct SizingWords {
  const Sizing& sizing;
  const SystemRules& system = sizing.start.strategy->system;
  std::string goal = fmt::format("{:g}%", 100 * sizing.goal.utilization);

  std::string nodes(std::uint64_t count) const {
    return fmt::format("{} {}{}", with_commas(count), system.node, count == 1 ? "" : "s");
  }

  std::string called(std::string_view name) const { return findings::node_called(name, system); }

  std::string through() const {
    if (sizing.goal.survive == Survive::kNone) return "";
    return fmt::format(", through the loss of any one {}",
                       kSurviveNames[static_cast<int>(sizing.goal.survive)]);
  }

  std::string change_to(NodeId wanted) const {
    const std::span<const Node> now = sizing.start.cluster->members();
    const std::string has = " The cluster has " + with_commas(now.size());
    if (now.size() == wanted) return has + ".";
    if (now.size() < wanted) return fmt::format("{}: add {}.", has, wanted - now.size());
    if (now.size() == wanted + 1)
      return fmt::format("{}: {} can go.", has, called(now.back().name));
    return fmt::format("{}: the last {}, from {} to {}, can go.", has, now.size() - wanted,
                       called(now[wanted].name), called(now.back().name));
  }

  std::vector<std::string> operator()(const EnoughNodes& enough) const {
    const std::uint32_t replicas = system.has_followers ? sizing.start.copies - 1 : 0;
    std::vector<std::string> words{fmt::format(
        "It takes {}{} to keep every node within {} of its limits{}.", nodes(enough.nodes),
        replicas == 0 ? ""
                      : fmt::format(" with {} replica{} each", replicas, replicas == 1 ? "" : "s"),
        goal, through())};
    if (sizing.nodes_now) words[0] += change_to(enough.nodes);
    const auto& failure = enough.failure;
    words.push_back(
        fmt::format("The fullest, {}, uses {} of {} --{}{}.", called(enough.fullest),
                    percent(enough.utilization),
                    sizing.start.cluster->has_equal_weights() ? "its" : "its weight's part of",
                    enough.limit.option,
                    failure ? fmt::format(" when {}{} is down", failure->is_zone ? "zone " : "",
                                          failure->is_zone ? failure->name : called(failure->name))
                            : ""));
    if (enough.lower_bound < enough.nodes) {
      words.push_back(
          fmt::format("The load alone{} needs at least {}, however evenly it is spread.",
                      sizing.goal.survive == Survive::kNone ? "" : ", with no failure,",
                      nodes(enough.lower_bound)));
    }
    return words;
  }

  std::vector<std::string> operator()(const TooHeavy& heavy) const {
    const std::array subjects{"the key " + in_quotes(heavy.name),
                              "the tag " + in_quotes(heavy.name), heavy.name};
    const bool reads_could_help = heavy.limit.measure == Measure::kRequests &&
                                  heavy.kind == TooHeavy::kKey && !sizing.start.spreads_reads();
    const std::array<std::string, 3> remedies{
        reads_could_help ? "Split or cache it, use larger nodes, or share its reads with --copies "
                           "and --reads any."
                         : "Split it, or use larger nodes.",
        "Keys with one tag stay together: use a finer tag, or larger nodes.",
        fmt::format("A {} cannot be split: spread its keys over more of them, or use larger nodes.",
                    system.partition)};
    return {fmt::format(
                "No number of {}s will do: {} alone takes {} of a node's --{}{}{}, and the goal is "
                "{}.{}",
                system.node, subjects[heavy.kind], percent(heavy.utilization), heavy.limit.option,
                heavy.needs_failure ? " after a failure" : "",
                sizing.start.cluster->has_equal_weights() ? ""
                                                          : ", even on the largest that it can get",
                goal,
                heavy.top_key ? fmt::format(" Its top key is {}.", in_quotes(*heavy.top_key)) : ""),
            remedies[heavy.kind]};
  }

  std::vector<std::string> operator()(const Lacking& lack) const {
    return {fmt::format("No number of {}s will do{}: {}.", system.node, through(), lack.why)};
  }
};

}  // namespace

std::vector<std::string> size_sentences(const Sizing& sizing) {
  std::vector<std::string> words = std::visit(SizingWords{sizing}, sizing.answer);
  if (const std::string text = rush_sentences(sizing); !text.empty())
    words.insert(words.begin() + (std::holds_alternative<EnoughNodes>(sizing.answer) ? 2 : 1),
                 text);
  return words;
}

std::string rush_sentences(const Sizing& sizing) {
  if (std::holds_alternative<Lacking>(sizing.answer)) return "";
  std::vector<std::string> words;
  if (const std::optional<Rush>& rush = sizing.rush) {
    words.push_back(fmt::format("The worst moment is a burst, from request {} to {}{}{}.",
                                with_commas(rush->interval.first + 1),
                                with_commas(rush->interval.first + rush->interval.requests),
                                rush->time ? fmt::format(", {:.1f} s in", *rush->time) : "",
                                std::abs(rush->pace - 1) < 0.01
                                    ? ""
                                    : fmt::format(", at {:.2f} times the mean rate", rush->pace)));
  }
  const auto* const enough = std::get_if<EnoughNodes>(&sizing.answer);
  if (sizing.nodes_for_mean > 0 && (enough == nullptr || enough->nodes > sizing.nodes_for_mean)) {
    words.push_back(fmt::format("The mean load, without its bursts, would take {}.",
                                SizingWords{sizing}.nodes(sizing.nodes_for_mean)));
  }
  return joined(words, " ");
}

void write_sizing(const Sizing& sizing, Format format, Output& out) {
  if (format == Format::kText) {
    for (const std::string& words : size_sentences(sizing)) out.write(wrapped(printable(words)));
    out.flush();
    return;
  }
  TableWriter writer(out, format, {"nodes", "utilization", "limit"});
  if (const auto* enough = std::get_if<EnoughNodes>(&sizing.answer)) {
    writer.add({std::uint64_t{enough->nodes}, enough->utilization, enough->limit.option});
  } else if (const auto* heavy = std::get_if<TooHeavy>(&sizing.answer)) {
    writer.add({Cell(), heavy->utilization, heavy->name});
  } else {
    writer.add({Cell(), Cell(), std::get<Lacking>(sizing.answer).what});
  }
  writer.finish();
}

}  // namespace skewbench
