#include <skewbench/workloads/generators/generators.h>
#include <skewbench/workloads/generators/zipf_law.h>

namespace skewbench {

GeneratorInfo zipf_generator() {
  return {.name = "zipf",
          .summary = "a few keys get most requests, as in most real traffic",
          .params = {kZipfAlpha},
          .build = [](const Params& params, const GeneratorOptions& /*options*/) {
            return RequestLaw{.popularity = std::make_shared<ZipfLaw>(params[kZipfAlpha])};
          }};
}

}  // namespace skewbench
