include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(fmt 8)

if(NOT TARGET skewbench::core)
  include(${CMAKE_CURRENT_LIST_DIR}/skewbench-targets.cmake)
  set_property(TARGET skewbench::core APPEND PROPERTY INTERFACE_LINK_LIBRARIES "@private_libraries@")
endif()
