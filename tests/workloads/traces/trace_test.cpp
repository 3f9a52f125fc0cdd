#include <skewbench/core/limits.h>
#include <skewbench/core/random.h>
#include <skewbench/model/replay.h>
#include <skewbench/workloads/traces/counting/key_shares.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "support/catch.h"
#include "support/files.h"
#include "workloads/traces/read_trace.h"

namespace skewbench::testing {
namespace {

constexpr std::uint64_t kTraceMegabyte = std::uint64_t{1} << 20;

struct WrittenTrace {
  std::string text;
  KeyCounts counts;

  void add(const std::string& key) {
    text += key + '\n';
    ++counts[key];
  }
};

/// The key and the operation of each request, read in pieces of random length.
std::vector<std::string> replayed_requests(const Replay& replay) {
  RandomStream random(1, "pieces");
  std::vector<std::string> requests;
  for (std::uint64_t left = replay.warmup() + replay.measured(); left > 0;) {
    std::vector<KeyIndex> keys(1 + random.below(std::min<std::uint64_t>(left, 9000)));
    std::vector<std::uint8_t> writes(keys.size());
    KeyNames names;
    replay.read_keys(requests.size(), keys);
    const bool recorded = replay.read_writes(requests.size(), writes);
    replay.name_keys(keys, names);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      requests.push_back(std::string(names.keys[i]) + (!recorded   ? ""
                                                       : writes[i] ? ",set"
                                                                   : ",get"));
    }
    left -= keys.size();
  }
  return requests;
}

TEST_CASE("keys of any length are counted exactly, and passed on in order", "[trace][property]") {
  RandomStream random(1, "lengths");
  WrittenTrace trace;
  for (int i = 0; i < 40'000; ++i) {
    const std::uint64_t id = random.below(9000);
    trace.add(std::string(id % 300 * (id % 3 == 0), 'k') + std::to_string(id));
    if (i % 15'000 == 1) trace.add(std::string(kMaxKeyBytes, 'x'));
  }
  const ReadTrace read = read_trace(trace.text, "auto", {.threads = GENERATE(1U, 3U)});
  CHECK((read.sampled == trace.counts));
  CHECK(read.totals.keys == trace.counts.size());
  CHECK(read.totals.key_sample == 1);

  const TempFolder folder;
  CHECK((joined(ordered_keys(folder.write("t", trace.text)), "\n") + "\n" == trace.text));
}

TEST_CASE("odd lines among many bare ones are trimmed or skipped", "[trace][property]") {
  const std::string usual_break = GENERATE("\n", "\r\n", "\r");
  RandomStream random(1, usual_break);
  const auto seldom = [&](std::vector<std::string> texts, const std::string& usual = "") {
    return random.below(150) == 0 ? texts[random.below(texts.size())] : usual;
  };
  std::string text;
  std::vector<std::string> keys;
  for (int i = 0; i < 30'000; ++i) {
    keys.push_back(seldom({"\xEF\xBD\x81", "a b", std::string(40, 'k')}) +
                   std::to_string(random.below(200)));
    text += seldom({" ", "\t", "\xEF\xBB\xBF", " \n"}) + keys.back() + seldom({" ", "\t"}) +
            seldom({"\n", "\r\n", "\r", "\n\n", "\r\r\n"}, usual_break);
  }
  const TempFolder folder;
  keys.emplace_back("last");
  CHECK((ordered_keys(folder.write("t", text + "last"), "lines") == keys));
}

TEST_CASE("keys with a pattern spread over the tables and their buckets", "[trace][property]") {
  const std::string pattern = GENERATE("{}", "user:{}", "{:016}", "{:016x}", "{0}:{0}", "{:<16}",
                                       "{:<40}", "{:033}", "{0:016}{0:016}");
  constexpr std::size_t kKeys = 1 << 16;
  std::vector<double> cells(kKeys);
  for (std::size_t id = 0; id < kKeys; ++id) {
    const std::string key = fmt::format(fmt::runtime(pattern), id * 7);
    KeyWords words;
    store_table_words({(key + std::string(kKeyPadding, '?')).c_str(), key.size()}, words);
    const RowBits bits(table_hash(words, key.size() <= sizeof words), kMostKeyTables, 0, 0, 0,
                       false);
    ++cells[bits.bucket_bits() / kKeys / kMostKeyTables * kMostKeyTables + bits.table()];
  }
  double chi_square = 0;
  for (const double keys : cells) chi_square += (keys - 1) * (keys - 1);
  CHECK(chi_square < kKeys + 5 * std::sqrt(2 * kKeys));
}

TEST_CASE("past its memory a trace keeps exact totals, hot keys and a fair sample", "[trace]") {
  RandomStream random(1, "spill");
  WrittenTrace trace;
  for (int i = 0; i < 120'000; ++i) {
    trace.add("cold:" + std::to_string(random.below(80'000)));
    if (i % 100 == 0) trace.add("steady");
    if (i > 90'000 && i % 200 == 0) trace.add("late");
  }
  const ReadTrace read = read_trace(trace.text, "auto", {.memory = kTraceMegabyte});
  CHECK((read.requests == trace.counts));
  CHECK(read.kept.at("steady") == trace.counts["steady"]);
  CHECK(read.kept.at("late") == trace.counts["late"]);
  CHECK_THAT(read.notes, ContainsSubstring("--memory"));

  REQUIRE(read.totals.key_sample < 0.2);
  CHECK(std::ranges::includes(trace.counts, read.sampled));
  // The sample's size is binomial; this allows four standard deviations.
  const double expected = trace.counts.size() * read.totals.key_sample;
  CHECK(std::abs(read.sampled.size() - expected) < 4 * std::sqrt(expected));
  CHECK(read.totals.keys * read.totals.key_sample == read.sampled.size());

  const ReadTrace threaded =
      read_trace(trace.text, "auto", {.threads = 2, .memory = kTraceMegabyte});
  CHECK((threaded.kept == read.kept));
  CHECK(threaded.notes == read.notes);
}

TEST_CASE("several tables shed keys alike on any number of threads", "[trace][property]") {
  RandomStream random(1, "tables");
  std::string text = "key,size\n";
  KeyCounts counts;
  KeyCounts sizes;
  for (int row = 1; row <= 15'000; ++row) {
    const std::uint64_t id = random.below(row % 10 == 0 ? 20 : 200'000);
    const std::string key = std::to_string(id) + std::string(id < 20 ? 1 : 1600, 'k');
    sizes[key] = row % 7 == 0 ? std::uint64_t{1} << 33 : row;
    ++counts[key];
    text += fmt::format("{},{}\n", key, sizes[key]);
  }
  const TempFolder folder;
  const auto read_on = [path = folder.write("t", text)](unsigned threads) {
    return scan_trace(*open_files({path}, "csv"),
                      {.threads = threads, .memory = 20 * kTraceMegabyte});
  };
  const ReadTrace read = read_on(1);
  CHECK((read.requests == counts));
  REQUIRE(read.totals.key_sample < 1);
  CHECK(std::ranges::includes(counts, read.sampled));
  CHECK(std::ranges::includes(sizes, read.stored));
  const double expected = counts.size() * read.totals.key_sample;
  CHECK(std::abs(read.sampled.size() - expected) < 4 * std::sqrt(expected));
  for (int id = 0; id < 20; ++id)
    CHECK(read.kept.at(fmt::format("{}k", id)) == counts[fmt::format("{}k", id)]);

  const ReadTrace threaded = read_on(4);
  CHECK((threaded.kept == read.kept));
  CHECK((threaded.stored == read.stored));
  CHECK(threaded.notes == read.notes);
}

TEST_CASE("files of all sizes are played in turn, up to the first error", "[trace][property]") {
  RandomStream random(1, "files");
  const TempFolder folder;
  std::vector<std::string> paths;
  std::string all;
  for (int file = 0; file < 60; ++file) {
    // After a file of long lines, one of short lines has more rows than its size suggests.
    const std::string padding(file % 4 == 0 ? 50 : 0, 'k');
    std::string text;
    for (auto rows = file % 20 == 7 ? 12'000 : 1 + random.below(700); rows > 0; --rows)
      text += fmt::format("{}{}:{}\n", padding, file, rows);
    paths.push_back(folder.write(std::to_string(file), text));
    all += text;
  }
  std::string played;
  std::atomic<double> progress = 0;
  const Resources resources{.threads = GENERATE(1U, 3U),
                            .memory = 16 * kTraceMegabyte,
                            .advance = [&](double fraction) { progress += fraction; }};
  const Scan scan{.ordered = [&](const KeyBlock& block) {
    for (const std::string_view key : block.keys) played.append(key) += '\n';
  }};
  open_files(paths, "lines")->scan(scan, resources);
  CHECK((played == all));
  CHECK(progress.load() == Approx(1));

  folder.write("41", std::string(99, '\1'));
  folder.write("42", std::string(99, '\1'));
  CHECK_THROWS_WITH(open_files(paths, "lines")->scan(scan, resources),
                    ContainsSubstring("41: this is binary"));
}

TEST_CASE("past its memory a table of close counts still shows its largest", "[trace]") {
  std::string text = "key,count,size\n";
  for (int i = 0; i < 40'000; ++i)
    text += fmt::format("k{},{},2\n", i, i == 5 ? 9'000'000'000 : 1'000'000 + mix(i) % 1000);
  const ReadTrace read = read_trace(text, "auto", {.memory = kTraceMegabyte});
  CHECK(read.totals.key_sample < 1);
  CHECK(read.kept.at("k5") == 9'000'000'000);
  CHECK(read.bytes.at("k5") == 18'000'000'000);
}

TEST_CASE("each key has its writes and its last known size", "[trace][property]") {
  const auto [memory, warmup] =
      GENERATE(std::pair(kTraceMegabyte << 10, 0), std::pair(kTraceMegabyte << 10, 7001),
               std::pair(kTraceMegabyte, 0));
  RandomStream random(1, "columns");
  std::string text = "time,key,op,size,count\n";
  KeyCounts writes;
  KeyCounts stored;
  std::map<std::string, std::pair<double, double>> sizes_and_rows;
  int position = 0;
  for (int row = 0; row < 40'000; ++row) {
    const std::string key = fmt::format("k{}", random.below(1 + random.below(30'000)));
    const bool write = random.below(3) == 0;
    const std::uint64_t size = random.below(2) * random.below(900);
    text += fmt::format("{},{},{},{},2\n", row, key, write ? "set" : "get", size);
    position += 2;
    writes[key] += write ? std::clamp(position - warmup, 0, 2) : 0;
    sizes_and_rows[key].first += size;
    ++sizes_and_rows[key].second;
    stored[key] = size > 0 ? size : stored[key];
  }
  const TempFolder folder;
  const auto trace = open_trace({{folder.write("t", text)},
                                 builtin_trace_formats().choose("csv"),
                                 true,
                                 static_cast<std::uint64_t>(warmup)});
  const ReadTrace read = scan_trace(*trace, {.threads = 2, .memory = memory});
  CHECK((read.writes == writes));
  CHECK(read.stored.size() == read.sampled.size());
  CHECK(std::ranges::includes(stored, read.stored));
  REQUIRE((read.totals.key_sample < 1) == (memory == kTraceMegabyte));
  if (read.totals.key_sample < 1) return;

  const auto replay = trace->replay(warmup, 1, {});
  const std::vector<KeyIndex> keys{0, 5, replay->key_count() - 1};
  KeyNames names;
  replay->name_keys(keys, names);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto [sizes, rows] = sizes_and_rows[std::string(names.keys[i])];
    CHECK(replay->request_sizes().at(keys[i]) == Approx(sizes / rows));
  }
}

TEST_CASE("keys that each outgrow the memory are still counted", "[trace]") {
  WrittenTrace trace;
  for (int i = 0; i < 60; ++i) trace.add(std::string(300'000, 'k') + std::to_string(i % 25));
  CHECK((read_trace(trace.text, "auto", {.memory = 1}).requests == trace.counts));
}

TEST_CASE("a replay gives the rows in order, with counts expanded", "[trace][property]") {
  const int single_rows = GENERATE(0, 5000, 12'000);
  RandomStream random(single_rows, "rows");
  std::string text = "time,key,op,count\n";
  std::vector<std::string> expected;
  for (int row = 0; row < 12'000; ++row) {
    const auto request = fmt::format("k{},{}", random.below(500), random.below(4) ? "get" : "set");
    const std::uint64_t count = row < single_rows ? 1 : row == 6000 ? 10'000 : random.below(4);
    text += fmt::format("{},{},{}\n", row, request, count);
    expected.insert(expected.end(), count, request);
  }
  const TempFolder folder;
  const auto trace = open_files({folder.write("t", text)}, "auto", /*keep_order=*/true);
  scan_trace(*trace, {.threads = 2});
  const auto replay = trace->replay(100, 1, {});
  CHECK(replay->measured() == expected.size() - 100);
  CHECK((replayed_requests(*replay) == expected));
  CHECK_THROWS_AS(trace->replay(expected.size(), 1, {}), UsageError);
}

TEST_CASE("a row of a trillion requests replays from any position", "[trace]") {
  const TempFolder folder;
  const auto trace =
      open_files({folder.write("t", "time,key,count\n1,a,1e12\n2,b,2\n")}, "auto", true);
  scan_trace(*trace);
  std::vector<KeyIndex> keys(3);
  trace->replay(0, 1, {})->read_keys(999'999'999'999, keys);
  CHECK(keys == std::vector<KeyIndex>{0, 1, 1});
}

TEST_CASE("a table of counts is shuffled by the seed, and keeps its operations", "[trace]") {
  const TempFolder folder;
  const auto trace = open_files(
      {folder.write("t", "key,op,count\nb,get,10\na,get,60\nc,get,0\na,set,30\n")}, "auto", true);
  scan_trace(*trace);
  const auto requests = replayed_requests(*trace->replay(0, 1, {}));
  KeyCounts counts;
  for (const std::string& request : requests) ++counts[request];
  CHECK(counts == KeyCounts{{"a,get", 60}, {"a,set", 30}, {"b,get", 10}});
  CHECK(requests == replayed_requests(*trace->replay(0, 1, {})));
  CHECK(requests != replayed_requests(*trace->replay(0, 2, {})));

  const auto shares = trace->replay(0, 1, {})->true_shares(0, 0.1);
  REQUIRE(shares.size() == 2);
  CHECK(shares[0].key == 1);
  CHECK(shares[0].share == 0.9);
}

TEST_CASE("a trace whose keys did not fit cannot be replayed", "[trace]") {
  WrittenTrace written;
  for (int i = 0; i < 10'000; ++i) written.add(std::to_string(i));
  const TempFolder folder;
  const auto trace = open_files({folder.write("t", written.text)}, "auto", true);
  scan_trace(*trace, {.memory = kTraceMegabyte / 4});
  CHECK_THROWS_WITH(trace->replay(0, 1, {}), ContainsSubstring("raise --memory"));
}

TEST_CASE("each file has its own format, and progress adds up to one", "[trace]") {
  const TempFolder folder;
  double progress = 0;
  const ReadTrace read = scan_trace(
      *open_files({folder.write("a.csv", "a\nb"), folder.write("b.txt", "key,size\nb,5\n")},
                  "auto"),
      {.advance = [&](double fraction) { progress += fraction; }});
  CHECK(read.requests == KeyCounts{{"a", 1}, {"b", 2}});
  CHECK_FALSE(read.totals.bytes);
  CHECK_THAT(read.notes, ContainsSubstring("only some files record sizes"));
  CHECK(progress == Approx(1));
}

TEST_CASE("a pipe that delivers in pieces reads as a file does", "[trace][property]") {
  const std::string log = file_bytes(data_path("monitor/valkey-monitor.txt"));
  const TempFolder folder;
  REQUIRE(mkfifo(folder.path("pipe").c_str(), 0600) == 0);
  const std::jthread writer([&] {
    std::ofstream pipe(folder.path("pipe"), std::ios::binary);
    for (std::size_t at = 0; at < log.size(); at += 7) pipe << log.substr(at, 7) << std::flush;
  });
  CHECK(ordered_keys(folder.path("pipe")) == ordered_keys(folder.write("file", log)));
}

TEST_CASE("a file on standard input can be counted again, from where it stood", "[trace]") {
  WrittenTrace written;
  for (int i = 0; i < 60'000; ++i) written.add(std::to_string(i));
  const TempFolder folder;
  const int own_input = dup(STDIN_FILENO);
  const int file = open(folder.write("t", "title\n" + written.text).c_str(), O_RDONLY);
  REQUIRE(lseek(dup2(file, STDIN_FILENO), 6, SEEK_SET) == 6);
  const auto trace = open_files({"-"}, "lines");
  for (int scan = 0; scan < 2; ++scan) {
    const ReadTrace read = scan_trace(*trace, {.memory = kTraceMegabyte});
    CHECK(read.totals.key_sample < 1);
    CHECK((read.requests == written.counts));
  }
  dup2(own_input, STDIN_FILENO);
  for (const int descriptor : {own_input, file}) close(descriptor);
}

TEST_CASE("files are checked before any is read", "[trace]") {
  const TempFolder folder;
  CHECK_THROWS_WITH(open_files({folder.path("absent")}, "auto"),
                    ContainsSubstring("absent: cannot open"));
  CHECK_THROWS_WITH(open_files({folder.path("")}, "auto"), ContainsSubstring("directory"));
  CHECK_THROWS_AS(open_files({"-", "-"}, "auto"), UsageError);
}

TEST_CASE("a callback's failure ends the scan as it is, on any number of threads", "[trace]") {
  const TempFolder folder;
  std::string text;
  for (int i = 0; i < 100'000; ++i) text += "k\n";
  const unsigned threads = GENERATE(1U, 2U);
  int blocks = 0;
  const Scan scan{.ordered = [&](const KeyBlock& /*block*/) {
    if (++blocks == 3) throw UsageError("not this key");
  }};
  CHECK_THROWS_WITH(open_files({folder.write("t", text)}, "auto")->scan(scan, {.threads = threads}),
                    "not this key");
  CHECK(blocks == 3);
}

}  // namespace
}  // namespace skewbench::testing
