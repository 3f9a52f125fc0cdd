# What find_package(skewbench) finds.
include(CMakePackageConfigHelpers)

# The public headers. They include only each other, the standard library and fmt.
function(install_headers folder)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  install(FILES ${ARGN} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/skewbench/${folder})
endfunction()
install_headers(core catalog.h error.h large_vector.h limits.h memory_budget.h numbers.h parallel.h
                params.h random.h text.h vectorized.h)
install_headers(model assignment.h change.h cluster.h evenness.h load.h serving.h
                traffic_scope.h window.h)
install_headers(workloads workload.h)
install_headers(workloads/generators generator.h request_law.h)
install_headers(workloads/traces file_start.h format.h trace.h)
install_headers(strategies cluster_file.h hash.h key_encoding.h layout.h placement.h point_ring.h
                stage.h)
install_headers(strategies/mitigations capacities.h hot_key_layer.h keys.h layer.h mitigation.h
                operation.h)
install_headers(strategies/simulation simulation.h)
install_headers(harness catalogs.h)
install_headers(harness/cli cli.h)
install_headers(harness/engine diagnosis.h engine.h result.h scenario.h source.h step.h
                step_result.h)
install_headers(harness/study study.h)

# A user finds only the packages that those headers need.
foreach(folder core model workloads strategies harness)
  get_target_property(linked skewbench_${folder} INTERFACE_LINK_LIBRARIES)
  set(public ${linked})
  list(FILTER public INCLUDE REGEX "^(skewbench|fmt|Threads)::")
  list(REMOVE_ITEM linked ${public})
  list(TRANSFORM linked REPLACE ".+" "$<BUILD_INTERFACE:\\0>")
  set_property(TARGET skewbench_${folder} PROPERTY INTERFACE_LINK_LIBRARIES ${public} ${linked})
  install(TARGETS skewbench_${folder} EXPORT skewbench-targets)
endforeach()

# The others are linked as the very files that the program loads, such as libssl.so.3, so their
# development packages are not needed. The compiler brings its own run-time libraries.
install(CODE "
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES \"$<TARGET_FILE:skewbench>\"
       PRE_EXCLUDE_REGEXES [[^(ld-|lib(c|m|fmt|gcc_s|stdc[+][+])[.])]]
       RESOLVED_DEPENDENCIES_VAR private_libraries)
  configure_file(\"${PROJECT_SOURCE_DIR}/cmake/skewbench-config.cmake\" \"${generated}\" @ONLY)")

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/skewbench)
install(EXPORT skewbench-targets NAMESPACE skewbench:: DESTINATION ${package_dir})
write_basic_package_version_file(${generated}/skewbench-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/skewbench-config.cmake ${generated}/skewbench-config-version.cmake
        DESTINATION ${package_dir})
