// The whole skewbench command line, with one more generator and one more trace format.
#include <skewbench/harness/cli/cli.h>
#include <skewbench/workloads/generators/request_law.h>

using namespace skewbench;

// Of n keys, the hottest has weight n and the coldest 1.
class Ramp final : public Popularity {
 public:
  explicit Ramp(std::uint64_t keys) : keys_(static_cast<double>(keys)) {}

  void weigh(std::uint64_t first, std::span<double> weights) const override {
    for (double& weight : weights) weight = keys_ - static_cast<double>(first++);
  }
  double mass(std::uint64_t first, std::uint64_t last) const override {
    return static_cast<double>(last - first) * (keys_ - static_cast<double>(first + last - 1) / 2);
  }

 private:
  double keys_;
};

RequestLaw build_ramp(const Params& /*params*/, const GeneratorOptions& options) {
  return {.popularity = std::make_shared<Ramp>(options.keys)};
}

// `<key` is a read, and `>key` a write.
bool is_arrow(std::string_view line) { return line.starts_with('<') || line.starts_with('>'); }

void read_arrows(FormatInput file, const Params& /*params*/) {
  file.records({.operations = true});
  file.read_in_chunks([](FormatInput chunk) {
    for (std::string_view line; chunk.next_line(line);) {
      if (line.empty()) continue;
      if (!is_arrow(line)) chunk.fail("a line must start with < or >");
      chunk.add({.key = line.substr(1), .write = line[0] == '>'});
    }
  });
}

// NOLINTNEXTLINE(bugprone-exception-escape): add() throws only for a name that is taken.
int main(int argc, char** argv) {
  Catalogs catalogs;
  catalogs.workloads.add(
      {.name = "ramp", .summary = "popularity falls in a straight line", .build = build_ramp});
  catalogs.trace_formats.add(
      {.name = "arrows",
       .summary = "<key for a read, >key for a write",
       .recognises = [](const FileStart& start) { return start.most_lines(is_arrow); },
       .read = read_arrows});
  return run_cli(argc, argv, catalogs);
}
