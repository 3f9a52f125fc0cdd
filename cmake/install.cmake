# What `cmake --install` and the .deb hold.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

install(TARGETS skewbench)
include(cmake/install_library.cmake)

# skewbench-plot is a link, so that the script finds its package beside it.
set(scripts_dir ${CMAKE_INSTALL_DATADIR}/skewbench)
install(PROGRAMS scripts/plot.py DESTINATION ${scripts_dir})
install(DIRECTORY scripts/skewbench_plot DESTINATION ${scripts_dir} PATTERN __pycache__ EXCLUDE)
file(RELATIVE_PATH plot_script
     ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/skewbench/plot.py)
file(CREATE_LINK ${plot_script} ${generated}/skewbench-plot SYMBOLIC)
install(FILES ${generated}/skewbench-plot TYPE BIN)

# The program describes itself, so these always match its catalog.
install(CODE "
  execute_process(COMMAND \"$<TARGET_FILE:skewbench>\" --man-page COMMAND gzip -9n
                  OUTPUT_FILE \"${generated}/skewbench.1.gz\" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND \"$<TARGET_FILE:skewbench>\" --bash-completion
                  OUTPUT_FILE \"${generated}/skewbench\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${generated}/skewbench.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/skewbench
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY docs results examples TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

function(packages_of group out)
  file(STRINGS ${PROJECT_SOURCE_DIR}/scripts/packages.txt lines REGEX "^${group}:")
  string(REPLACE "${group}: " "" packages "${lines}")
  string(REGEX REPLACE "[ ;]" ", " packages "${packages}")
  set(${out} "${packages}" PARENT_SCOPE)
endfunction()

packages_of(plots CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libfmt-dev)  # The library's headers include it.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "fonts-noto-cjk, valkey-server | redis-server")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The skewbench authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Says which node of a sharded system is hot, why, what a resize moves and what fixes it.")
set(CPACK_STRIP_FILES ON)
include(CPack)
