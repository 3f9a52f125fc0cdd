#pragma once

#include <skewbench/workloads/generators/request_law.h>

namespace skewbench {

GeneratorInfo zipf_generator();
GeneratorInfo uniform_generator();
GeneratorInfo hotkey_generator();
GeneratorInfo shifting_generator();
GeneratorInfo ycsb_generator();
GeneratorInfo tenants_generator();
GeneratorInfo latest_generator();
GeneratorInfo flash_generator();

}  // namespace skewbench
