#include <skewbench/core/random.h>
#include <skewbench/harness/locate/hash_texts.h>

#include <fmt/core.h>

#include "support/catch.h"
#include "support/program.h"

namespace skewbench::testing {
namespace {

TEST_CASE("hashes are printed as the standard library prints them", "[locate][property]") {
  std::vector<KeyHash> hashes{UINT64_MAX, KeyHash{1} << 63, KeyHash{1} << 31};
  for (KeyHash power = 1, digits = 0; digits < 20; power *= 10, ++digits)
    hashes.insert(hashes.end(), {power - 1, power, -power});
  for (std::uint64_t i = 0; i < 2000; ++i) hashes.push_back(mix(i) >> i % 64);
  const auto check = [&]<class Number>(Number /*kind*/, const Hasher& hasher) {
    std::string printed;
    std::string expected;
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      const std::size_t index = i % HashTexts::kMostHashes;
      const auto rest = std::span(hashes).subspan(i - index);
      const HashTexts texts(rest.first(std::min(rest.size(), HashTexts::kMostHashes)), hasher);
      std::string room(HashTexts::kRoom, ' ');
      printed.append(room.data(), texts.print(index, room.data())) += ' ';
      expected += std::to_string(static_cast<Number>(hashes[i])) + ' ';
    }
    CHECK((printed == expected));
  };
  check(std::uint64_t(), {});
  check(std::int64_t(), {.is_signed = true});
  check(std::int32_t(), {.bits = 32, .is_signed = true});
}

TEST_CASE("locate prints a long trace in order on any number of threads", "[locate]") {
  std::string trace = "key,count\n";
  std::string expected = "key,hash,node,node_after,moved,partition,replicas\n";
  for (int i = 0; i < 30'000; ++i) {
    const std::string key = std::string(i % 1000 == 0 ? i / 30 : 0, '0') + std::to_string(i);
    const int count = i == 777 ? 9000 : i % 3;
    trace += fmt::format("{},{}\n", key, count);
    for (int request = 0; request < count; ++request) {
      expected += fmt::format("{0},{1},node-{2},node-{3},{4},{2},node-{2}\n", key, i, i % 3, i % 4,
                              i % 3 != i % 4);
    }
  }
  const Shell shell;
  shell.write("t.csv", trace);
  const std::string command = fmt::format(
      "skewbench locate --hash identity --strategy modulo --nodes 3 --resize 4 --trace - "
      "--threads {}",
      GENERATE(1, 3));
  CHECK((shell.run(command + " < t.csv").out == expected));

  for (const std::string_view last : {"no-number,1", "5,half"}) {
    const Outcome failed = shell.run(fmt::format("(cat t.csv; echo {}) | {}", last, command));
    CHECK(failed.status != 0);
    CHECK(failed.out.empty());
  }
}

TEST_CASE("locate prints keys of any length from a plain trace", "[locate]") {
  const int longest = GENERATE(20, 254, 256);
  std::string trace;
  std::string expected = "key,hash,node,partition,replicas\n";
  for (int i = 0; i < 10'000; ++i) {
    const std::string key = fmt::format("{:0{}}", i, 1 + i % longest);
    trace += key + '\n';
    expected += fmt::format("{0},{1},node-{2},{2},node-{2}\n", key, i, i % 3);
  }
  const Shell shell;
  shell.write("t.txt", trace);
  shell.run("skewbench locate --hash identity --strategy modulo --nodes 3 --trace t.txt > out.csv");
  CHECK((shell.run("cat out.csv").out == expected));
}

TEST_CASE("locate needs no temporary file for a few keys", "[locate]") {
  CHECK(Shell().run("TMPDIR=absent skewbench locate a b").rows().size() == 2);
}

}  // namespace
}  // namespace skewbench::testing
