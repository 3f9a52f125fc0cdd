#include <skewbench/workloads/generators/generators.h>
#include <skewbench/workloads/generators/zipf_law.h>

namespace skewbench {
namespace {

constexpr RealParam kFlashShare{.name = "share",
                                .fallback = 0.4,
                                .min = 0,
                                .max = 1,
                                .help = "the share of all requests that its key takes meanwhile"};
constexpr RealParam kFlashStart{
    .name = "at", .fallback = 0.5, .min = 0, .max = 1, .help = "how far into the run it starts"};
constexpr RealParam kFlashLength{.name = "for",
                                 .fallback = 0.05,
                                 .min = 0,
                                 .max = 1,
                                 .help = "the share of the run that it lasts"};

}  // namespace

GeneratorInfo flash_generator() {
  return {.name = "flash",
          .summary = "added to another workload, as in zipf+flash: one key is hot for a time",
          .params = {kFlashShare, kFlashStart, kFlashLength},
          .build = [](const Params& params, const GeneratorOptions& /*options*/) -> RequestLaw {
            return {.popularity = std::make_shared<ZipfLaw>(0),
                    .ranks = 1,
                    .surge = {params[kFlashShare], params[kFlashStart], params[kFlashLength]}};
          },
          .is_surge = true};
}

}  // namespace skewbench
