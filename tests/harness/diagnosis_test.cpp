#include <skewbench/harness/engine/diagnosis/random_peaks.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/catch.h"
#include "support/program.h"
#include "support/statistics.h"

namespace skewbench::testing {
namespace {

std::vector<CsvRow> summary_of(std::string_view options) {
  return Shell().run(fmt::format("skewbench --table summary --no-timing {}", options)).rows();
}

TEST_CASE("each kind of trouble gets its cause") {
  const auto [options, cause] = GENERATE(table<std::string, std::string>({
      {"--keys 1e5 --workload zipf:alpha=1.2", "hot-keys"},
      {"--keys 1e5 --workload uniform --strategy ring:vnodes=1", "layout"},
      {"--keys 1e5 --workload uniform --strategy jump", "none"},
      {"--keys 10 --workload uniform --nodes 5 --strategy jump --exact", "few-keys"},
      {"--keys 1e5 --strategy twemproxy:hash=crc32", "hash"},
      {"--keys 300 --workload zipf:alpha=1.3 --nodes 3 --strategy twemproxy:hash=crc32", "hash"},
      {"--keys 4 --workload uniform --strategy ring:vnodes=1", "few-keys"},
      {"--workload uniform --requests 3000 --nodes 32 --strategy slots", "few-requests"},
      {"--keys 1e4 --workload uniform --strategy slots --key-template '{all}%d'", "hot-partition"},
  }));
  CAPTURE(options);
  CHECK(summary_of(options)[0].at("cause") == cause);
}

TEST_CASE("a prime number of nodes does not save Java's hash") {
  const auto rows = summary_of(
      "--workload uniform --exact --keys 1e4 --key-template host-%d --hash java --strategy modulo "
      "--nodes 31,32");
  CHECK(number(rows[0], "peak_load") == Approx(3.097).margin(5e-4));
  CHECK(number(rows[1], "peak_load") == Approx(2.016).margin(5e-4));
  CHECK(column(rows, "cause") == std::vector<std::string>{"hash", "hash"});
}

TEST_CASE("ten keys leave one of five nodes idle for 48% of key sets") {
  const Shell shell;
  int idle = 0;
  const auto rows =
      shell
          .run(
              "skewbench --workload uniform --exact --keys 10 --nodes 5 --resize none "
              "--no-timing --strategy 'ring:vnodes=2000:layout={1..200}'")
          .rows();
  for (std::size_t first = 0; first < rows.size(); first += 5) {
    idle += std::any_of(&rows[first], &rows[first] + 5,
                        [](const CsvRow& row) { return row.at("keys") == "0"; });
  }
  CHECK(std::abs(idle / 200. - 0.4775) < five_errors(0.4775, 200));
}

TEST_CASE("under a good hash, Zipf loads follow the theory of 32 nodes") {
  struct Known {
    double alpha, bound, rms_cv, lowest, median, highest;
  };
  const Known known = GENERATE(Known{0.99, 2.079, 0.4666, 2.71, 2.91, 4.18},
                               Known{1.2, 6.065, 1.241, 6.35, 6.65, 9.50});
  const auto rows = summary_of(fmt::format(
      "--workload zipf:alpha={} --exact --nodes 32 --strategy modulo --resize none --seeds 20",
      known.alpha));
  std::vector<double> peaks;
  double squares = 0;
  for (const CsvRow& row : rows) {
    peaks.push_back(number(row, "peak_load"));
    squares += std::pow(number(row, "cv"), 2);
    REQUIRE(peaks.back() >= number(row, "floor_load"));
  }
  CHECK(number(rows[0], "floor_load") == Approx(known.bound).margin(5e-4));
  CHECK(median(peaks) > known.lowest);
  CHECK(median(peaks) < known.highest);
  CHECK(std::sqrt(squares / 20) == Approx(known.rms_cv).epsilon(0.05));
  // The 5th and 95th percentiles lie between the published 1st, 50th and 99th.
  const std::vector order{known.lowest, number(rows[0], "ideal_low"), known.median,
                          number(rows[0], "ideal_high"), known.highest};
  CHECK(std::ranges::is_sorted(order));
}

TEST_CASE("the peak of equal keys matches the law of balls in bins") {
  const auto [balls, bins, lowest, middle, highest] =
      GENERATE(table<std::uint64_t, std::size_t, double, double, double>(
          {{10'000, 10'000, 6, 7, 9},
           {1'000'000, 1000, 1083, 1103, 1138},
           {1'000'000, 32, 31'443, 31'603, 31'847}}));
  const CountClass keys{balls, balls};
  const std::vector<double> shares(bins, 1.0 / bins);
  const PeakRange peaks = random_peaks({&keys, 1}, shares, shares);
  const double mean = 1. * balls / bins;
  CHECK(peaks.low * mean >= Approx(lowest));
  CHECK(peaks.high * mean <= Approx(highest));
  CHECK(std::abs(peaks.median * mean - middle) < (highest - lowest) / 10);
}

TEST_CASE("the floor follows the heaviest nodes") {
  const Shell shell;
  shell.write("nodes.csv", "name,weight\na,6\nb,1\nc,1\nd,1\ne,1\n");
  shell.write("counts.csv", "key,count\nx,45\ny,45\nz,10\n");
  const auto rows =
      shell.run("skewbench --trace counts.csv --cluster nodes.csv --table summary").rows();
  CHECK(number(rows[0], "floor_load") == Approx(0.9 / 0.7));
}

TEST_CASE("the report names the hot key, its slot and tag, and the exponent") {
  const Outcome outcome = Shell().run(
      "for i in $(seq 100); do echo \"$((1000000 / i / i)) foo{bar}$i\"; done |"
      "skewbench --trace - --trace-format counted --strategy slots --format text | tr -s '\\n ' ' "
      "'");
  CHECK_THAT(outcome.out, ContainsSubstring("foo{bar}1 61.2%") &&
                              ContainsSubstring("slot 5061 100%") &&
                              ContainsSubstring("tag {bar} 100%") &&
                              ContainsSubstring("no placement gets below 16.00") &&
                              ContainsSubstring("exponent 2.00, fitted to ranks 1 to 100"));
}

TEST_CASE("the report of a large cluster fits a screen, and a comparison says what seeds vary") {
  const Shell shell;
  const std::string report = shell.run("skewbench --keys 1e4 --nodes 1000 --format text").out;
  CHECK(std::ranges::count(report, '\n') < 50);
  CHECK_THAT(report, ContainsSubstring("987 more"));
  CHECK_THAT(shell.run("skewbench --keys 1e4 --seeds 3 --format text | tr '\\n' ' '").out,
             ContainsSubstring("Seeds vary the workload, not the layout"));
}

}  // namespace
}  // namespace skewbench::testing
