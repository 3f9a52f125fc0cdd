# Makes the current folder the static library skewbench::NAME.
#
# Its headers stay beside their sources and are reached as <skewbench/NAME/...> through a link in
# an include directory of its own, so a folder can include only the folders that it links.
function(skewbench_folder_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(include_root ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(MAKE_DIRECTORY ${include_root}/skewbench)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/skewbench/${name} SYMBOLIC)

  add_library(skewbench_${name} STATIC ${sources})
  skewbench_group_sources(skewbench_${name})
  add_library(skewbench::${name} ALIAS skewbench_${name})
  set_target_properties(skewbench_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(skewbench_${name} PUBLIC
    $<BUILD_INTERFACE:${include_root}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()
