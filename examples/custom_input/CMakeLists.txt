cmake_minimum_required(VERSION 3.22)
project(my_skewbench CXX)
set(CMAKE_BUILD_TYPE Release)

find_package(skewbench REQUIRED)
add_executable(my_skewbench main.cpp)
target_link_libraries(my_skewbench PRIVATE skewbench::harness)
