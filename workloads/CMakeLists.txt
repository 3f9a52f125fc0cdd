skewbench_folder_library(workloads)
target_link_libraries(skewbench_workloads
  PUBLIC skewbench::model
  PRIVATE Boost::headers PkgConfig::xxhash absl::flat_hash_map simdjson::simdjson)
target_compile_definitions(skewbench_workloads PRIVATE XXH_INLINE_ALL)
# Tests in vector code join their parts with & and |, so that they have no branch.
target_compile_options(skewbench_workloads
  PRIVATE $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-bitwise-instead-of-logical>)
