#include <set>

#include "strategies/mitigations/stages.h"
#include "support/catch.h"

namespace skewbench::testing::mitigations {

TEST_CASE("a stack's canonical and short specs read back as the same stack", "[mitigations]") {
  std::vector<MitigationStack> stacks = all_mitigations(builtin_mitigations());
  stacks.push_back(stack_of("cache:entries=1e+3:scope=client+cache+coalesce+replicate:read=least"));
  for (const MitigationStack& stack : stacks) {
    CHECK(stack_of(stack.spec()).spec() == stack.spec());
    CHECK(stack_of(stack.short_spec()).spec() == stack.spec());
  }
  CHECK(stacks.back().short_spec() ==
        "cache:entries=1000:scope=client+cache+coalesce+replicate:read=least");
}

TEST_CASE("all starts with none, covers the catalog and has no best cases", "[mitigations]") {
  const auto catalog = builtin_mitigations();
  const std::vector<MitigationStack> stacks = all_mitigations(catalog);
  CHECK(stacks.front().is_none());
  std::set<std::string_view> names;
  for (const MitigationStack& stack : stacks) {
    names.insert(stack.layers.front()->name);
    CHECK(stack.is_none() == (&stack == &stacks.front()));
    CHECK(stack.traits().state != DataPath::kFree);
    CHECK(stack.traits().detector != Detection::kOracle);
  }
  CHECK(names.size() == catalog.entries().size());
}

TEST_CASE("a stack that makes no sense is refused by name", "[mitigations]") {
  const auto [spec, message] = GENERATE(table<std::string, std::string>({
      {"replicate+cache", "write cache+replicate"},
      {"salt+replicate", "salt and replicate both choose the node"},
      {"none+cache", "none cannot be stacked"},
      {"cache+none", "none cannot be stacked"},
      {"cache+cache", "stacked on itself"},
      {"cache+", "each side of a +"},
      {"cache+all", "each side of a +"},
      {"cache+replicat", "did you mean 'replicate'"},
      {"cache+salt:detect=oracle", "not those that cache passes on"},
      {"cache:ttl=5", "ttl=5 has no effect without on_write=ttl"},
      {"salt:detect=oracle:window=500", "without detect=online"},
      {"choices:threshold=1", "without kind=d or kind=w"},
      {"bounded:window=500", "without count=window"},
      {"bounded:state=free:fill_cost=2", "without state=fill"},
      {"bounded:factor=0.9", "factor"},
  }));
  CHECK_THROWS_AS(stack_of(spec), UsageError);
  CHECK_THROWS_WITH(stack_of(spec), ContainsSubstring(message));
}

TEST_CASE("a mitigation that the stage cannot serve is refused before any work", "[mitigations]") {
  const Stage three = stage_on(cluster_weighing({1, 1, 0, 1}));
  CHECK_NOTHROW(check_mitigations(stack_of("isolate:reserved=2"), three));
  CHECK_THROWS_WITH(check_mitigations(stack_of("isolate:reserved=3"), three),
                    ContainsSubstring("leaves no node"));

  CHECK_THROWS_WITH(
      check_mitigations(stack_of("salt"), stage_on(Cluster::uniform(4), "modulo", "identity")),
      ContainsSubstring("the identity hash cannot take"));
  Stage encoded = stage_on(Cluster::uniform(4));
  encoded.encoding = builtin_encodings().find("int64");
  CHECK_THROWS_WITH(check_mitigations(stack_of("salt"), encoded),
                    ContainsSubstring("the int64 key encoding cannot take"));
  CHECK_NOTHROW(check_mitigations(stack_of("replicate"), encoded));
  CHECK_THROWS_WITH(check_mitigations(stack_of("salt:in_tag=true"),
                                      stage_on(Cluster::uniform(4), "twemproxy:tag=[]")),
                    ContainsSubstring("only tags in braces"));
}

TEST_CASE("sub-keys are named with the salt at the end or inside the tag", "[mitigations]") {
  CHECK(stored_key(stack_of("cache+salt"), "{cart}:7", 0) == "{cart}:7");
  CHECK(stored_key(stack_of("cache+salt"), "{cart}:7", 12) == "{cart}:7#12");
  CHECK(stored_key(stack_of("salt:in_tag=true"), "{cart}:7", 12) == "{cart#12}:7");
  CHECK(stored_key(stack_of("salt:in_tag=true"), "a{}b", 1) == "a{}b#1");
  CHECK(stored_key(stack_of("replicate"), "a", 0) == "a");
}

}  // namespace skewbench::testing::mitigations
