find_package(Catch2 QUIET)
find_library(SKEWBENCH_MURMURHASH_LIBRARY murmurhash)
if(NOT Catch2_FOUND OR NOT SKEWBENCH_MURMURHASH_LIBRARY)
  message(STATUS "Catch2 or libmurmurhash is not installed, so the tests are left out")
  return()
endif()

add_library(test_support STATIC
  support/main.cpp support/files.cpp support/program.cpp support/statistics.cpp)
set_target_properties(test_support PROPERTIES UNITY_BUILD OFF)
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=all")
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC Catch2::Catch2 skewbench::core PRIVATE Boost::headers)
target_compile_definitions(test_support PRIVATE
  SKEWBENCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SKEWBENCH_PROGRAM_DIR="${PROJECT_BINARY_DIR}")
# Test bodies are large and run once: optimising them hard costs more than it saves.
target_compile_options(test_support PUBLIC $<IF:$<CXX_COMPILER_ID:Clang>,-O0,-Og>)

foreach(folder core model workloads strategies harness)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  skewbench_group_sources(${folder}_tests)
  target_link_libraries(${folder}_tests PRIVATE test_support skewbench::${folder})
endforeach()
target_link_libraries(core_tests PRIVATE ZLIB::ZLIB)
target_link_libraries(strategies_tests PRIVATE ${SKEWBENCH_MURMURHASH_LIBRARY})
add_dependencies(harness_tests skewbench)

add_test(NAME core COMMAND core_tests)
add_test(NAME model COMMAND model_tests)
add_test(NAME workloads COMMAND workloads_tests)
add_test(NAME strategies COMMAND strategies_tests)
add_test(NAME harness COMMAND harness_tests)

# Tests that need something from outside are hidden from those, and can show as skipped.
function(add_test_that_needs need folder)
  add_test(NAME ${folder}-${need}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/needs.sh ${need} $<TARGET_FILE:${folder}_tests>)
  set_tests_properties(${folder}-${need} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
add_test_that_needs(servers harness)
add_test_that_needs(strace harness)
add_test_that_needs(traces harness)
add_test_that_needs(traces workloads)
add_test_that_needs(envoy strategies)

# The python3 on the PATH may not be the one that sees the distribution's packages.
find_program(SKEWBENCH_PYTHON python3 HINTS /usr/bin)
function(add_script_tests name selection)
  add_test(NAME ${name} COMMAND ${SKEWBENCH_PYTHON} -m pytest -q -rs -k "${selection}"
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT SKEWBENCH_BUILD=${PROJECT_BINARY_DIR})
endfunction()
add_script_tests(scripts "not test_plot_")
add_script_tests(scripts-plots test_plot_)

# The longest start first.
set_tests_properties(scripts scripts-plots harness harness-servers PROPERTIES COST 100)
