cmake_minimum_required(VERSION 3.22)
project(skewbench VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Load-skew benchmark harness for sharding and consistent hashing")

option(SKEWBENCH_TESTS "Build the tests when Catch2 is installed" ON)
option(SKEWBENCH_WERROR "Treat warnings as errors" OFF)
set(SKEWBENCH_FUZZ 0 CACHE STRING "Seconds for which CTest runs each libFuzzer target; needs clang")
set(SKEWBENCH_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/folder_library.cmake)
include(cmake/unity_groups.cmake)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${SKEWBENCH_WERROR}>:-Werror>)
# Both report libstdc++ 12's own code: clang in stable_sort, and GCC in string concatenation.
add_compile_options($<IF:$<CXX_COMPILER_ID:Clang>,-Wno-deprecated-declarations,-Wno-restrict>)
if(SKEWBENCH_SANITIZE)
  add_compile_options(-fsanitize=${SKEWBENCH_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SKEWBENCH_SANITIZE})
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()

add_subdirectory(core)
add_subdirectory(model)
add_subdirectory(workloads)
add_subdirectory(strategies)
add_subdirectory(harness)
include(cmake/install.cmake)

enable_testing()
if(SKEWBENCH_TESTS)
  add_subdirectory(tests)
endif()
if(SKEWBENCH_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
