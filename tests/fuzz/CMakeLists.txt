if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "SKEWBENCH_FUZZ needs libFuzzer: configure with -DCMAKE_CXX_COMPILER=clang++")
endif()

# Tracing comparisons too would make the other tests of this build several times slower.
foreach(folder core workloads strategies)
  target_compile_options(skewbench_${folder} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
endforeach()

# New inputs go to the first folder. A zstd frame may ask for a window of 2 GiB.
function(skewbench_fuzzer name folder)
  add_executable(fuzz_${name} fuzz_${name}.cpp)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE skewbench::${folder})
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  add_test(NAME fuzz-${name}
           COMMAND fuzz_${name} -dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict -malloc_limit_mb=2100
                   -max_len=4096 -max_total_time=${SKEWBENCH_FUZZ} corpus/${name} ${ARGN})
endfunction()

skewbench_fuzzer(cluster_file strategies ../data/clusters)
skewbench_fuzzer(csv_file core ../data/cold-caches)
skewbench_fuzzer(decompress core ../data/logs ../data/slot-stats)
skewbench_fuzzer(log_format workloads seeds/log_format)
skewbench_fuzzer(specs core seeds/specs)
skewbench_fuzzer(stats workloads ../data/slot-stats)
skewbench_fuzzer(trace workloads seeds/trace ../data/monitor)
