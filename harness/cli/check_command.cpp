#include <skewbench/harness/cli/options.h>
#include <skewbench/harness/cli/read_study.h>
#include <skewbench/harness/contract/mitigation_contract.h>
#include <skewbench/strategies/contract.h>

#include <algorithm>
#include <iterator>

namespace skewbench {
namespace {

void run_check(Call& call) {
  const Arguments& arguments = call.arguments;
  const Catalogs& catalogs = call.catalogs;
  const std::uint64_t seed = arguments.count("seed", 1, 0, UINT64_MAX);
  const bool everything =
      !arguments.has("strategy") && !arguments.has("hash") && !arguments.has("mitigation");
  const auto chosen = [&](std::string_view option, const auto& choose, const auto& every) {
    if (everything) return every();
    decltype(every()) choices;
    for (auto& candidate : read_candidates(arguments, option, choose, every))
      choices.push_back(std::move(candidate.choice));
    return choices;
  };
  const auto chosen_in = [&](std::string_view option, const auto& catalog) {
    const auto choose = [&](const std::string& spec) { return catalog.choose(spec); };
    return chosen(option, choose, [&] {
      std::vector<decltype(choose(""))> all;
      std::ranges::transform(catalog.names(), std::back_inserter(all), choose);
      return all;
    });
  };
  const auto hashes = chosen_in("hash", catalogs.hashes);
  const auto strategies = chosen_in("strategy", catalogs.strategies);
  const auto stacks = chosen(
      "mitigation",
      [&](const auto& spec) { return choose_mitigations(catalogs.mitigations, spec); },
      [&] { return all_mitigations(catalogs.mitigations); });

  Output out = Output::standard();
  TableWriter writer(out, read_format(arguments, out),
                     {"kind", "spec", "check", "passed", "detail"});
  std::size_t failed = 0;
  const auto add = [&](std::string_view kind, const std::string& spec, const auto& results) {
    for (const ContractResult& result : results) {
      writer.add({kind, spec, result.check, result.passed, result.detail});
      failed += !result.passed;
    }
  };
  for (const HashChoice& hash : hashes)
    add("hash", hash.spec(), check_hash_contract(*hash.info, seed));
  for (const StrategyChoice& strategy : strategies) {
    add("strategy", strategy.short_spec(),
        check_contract(strategy, catalogs.hashes.choose_default(), seed));
  }
  for (const MitigationStack& stack : stacks)
    add("mitigation", stack.short_spec(), check_mitigation_contract(stack, seed));
  writer.finish();
  if (failed > 0) throw RunError("{} of the checks failed", failed);
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .summary = "test that hashes, strategies and mitigations keep their contract",
          .options = {{"What to check (default: everything)",
                       {{"strategy", OptionInfo::kList, "SPEC",
                         "strategies, on random clusters and resizes"},
                        {"hash", OptionInfo::kList, "NAME", "hashes, on random keys"},
                        {"mitigation", OptionInfo::kList, "SPEC",
                         "mitigations, against a model of what each node holds"},
                        {"seed", OptionInfo::kOne, "N", "chooses those (default 1)"}}},
                      only(output_options(), {"format"})},
          .examples = {{"One strategy", "check --strategy memento"},
                       {"A stack of mitigations", "check --mitigation cache+replicate"}},
          .run = run_check};
}

}  // namespace skewbench
