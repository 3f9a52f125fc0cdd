# These sources take longer to compile for their size.
math(EXPR SKEWBENCH_UNITY_BYTES "${SKEWBENCH_UNITY_BYTES} * 3 / 5")
skewbench_folder_library(harness)
target_link_libraries(skewbench_harness
  PUBLIC skewbench::workloads skewbench::strategies
  PRIVATE Boost::program_options benchmark::benchmark nlohmann_json::nlohmann_json
          absl::flat_hash_map absl::flat_hash_set PkgConfig::hiredis PkgConfig::xxhash
          PkgConfig::zstd OpenSSL::SSL)
target_compile_definitions(skewbench_harness PRIVATE SKEWBENCH_VERSION="${PROJECT_VERSION}")

add_executable(skewbench cli/main.cpp)
target_link_libraries(skewbench PRIVATE skewbench::harness)
set_target_properties(skewbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
