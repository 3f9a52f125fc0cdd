// Every trace format. The last byte of the input chooses one. A line break chooses `auto`, so that
// any sample file is a seed.
#include <skewbench/workloads/traces/trace.h>

#include <numeric>

#include "fuzz.h"

namespace skewbench {
namespace {

std::vector<Chosen<TraceFormatInfo>> fuzzed_formats() {
  const auto catalog = builtin_trace_formats();
  std::vector<std::string> specs = catalog.names();
  specs.insert(
      specs.end(),
      {"lines:trim=false", "access-log:key=path", "csv:key=1", "csv:key=2:count=1:separator=space",
       "csv:count=2:header=true", "csv:key=1:count=2:size=3:op=4:time=5", "access-log:key=address",
       "access-log:format=w3c", "json:key=a.b:count=n:time=t", "fields:key=a:part=path"});
  std::vector<Chosen<TraceFormatInfo>> formats;
  formats.reserve(specs.size());
  for (const std::string& spec : specs) formats.push_back(catalog.choose(spec));
  return formats;
}

}  // namespace
}  // namespace skewbench

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace skewbench;
  static const auto formats = fuzzed_formats();
  if (size == 0) return 0;
  fuzz::refusing_allowed([&] {
    const auto trace = open_trace({.paths = {fuzz::file_holding(fuzz::as_text(data, size - 1))},
                                   .format = formats[(data[size - 1] ^ 0x0a) % formats.size()]});
    std::uint64_t requests = 0;
    const auto counted = [&](const KeyBlock& block, unsigned /*worker*/) {
      requests = std::accumulate(block.requests.begin(), block.requests.end(), requests);
    };
    const WorkloadTotals totals = trace->scan({.counted = counted}, {.memory = 1 << 20});
    fuzz::require(requests > 0 && requests == totals.requests);
    fuzz::require(totals.writes.value_or(0) <= requests);
  });
  return 0;
}
