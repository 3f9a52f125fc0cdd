#include <skewbench/workloads/generators/generators.h>

namespace skewbench {

Catalog<GeneratorInfo> builtin_generators() {
  return {"workload",
          {zipf_generator(), uniform_generator(), hotkey_generator(), shifting_generator(),
           ycsb_generator(), tenants_generator(), latest_generator(), flash_generator()}};
}

}  // namespace skewbench
