# What `cmake --install` gives. No file names the prefix, so it may be chosen late, and the tree may be moved.
# The components are whorl_library, whorl_command, whorl_development and whorl_documentation.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(whorl_data ${CMAKE_INSTALL_DATADIR})
set(whorl_docs ${CMAKE_INSTALL_DATADIR}/doc/whorl)
set(whorl_package ${CMAKE_INSTALL_LIBDIR}/cmake/Whorl)

# The way from one folder to another. Each is absolute, or below the prefix.
function(whorl_relative_path from to result)
  get_filename_component(from ${from} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX}/)
  get_filename_component(to ${to} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX}/)
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE way)
  set(${result} ${way} PARENT_SCOPE)
endfunction()

function(whorl_write_pkg_config)
  whorl_relative_path(${CMAKE_INSTALL_LIBDIR}/pkgconfig . pc_prefix)
  whorl_relative_path(. ${CMAKE_INSTALL_LIBDIR} pc_libdir)
  whorl_relative_path(. ${CMAKE_INSTALL_INCLUDEDIR} pc_includedir)
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I)
  list(JOIN MPI_C_INCLUDE_DIRS " " pc_mpi_cflags)
  string(JOIN " " pc_mpi_libs ${MPI_C_LINK_FLAGS} ${MPI_C_LIBRARIES})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/whorl.pc.in whorl.pc @ONLY)
endfunction()

# The library. It remembers where its dependencies are, since on a cluster they are seldom in the loader's path.
whorl_relative_path(${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR} whorl_bin_to_lib)
set_property(TARGET whorl whorl_command PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET whorl_command APPEND PROPERTY INSTALL_RPATH $ORIGIN/${whorl_bin_to_lib})
install(TARGETS whorl EXPORT WhorlTargets
        LIBRARY COMPONENT whorl_library NAMELINK_COMPONENT whorl_development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET whorl_nvshmem)
  install(TARGETS whorl_nvshmem LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT whorl_library)
endif()

# The command.
install(TARGETS whorl_command COMPONENT whorl_command)

# For programs that use the library.
whorl_write_pkg_config()
write_basic_package_version_file(WhorlConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY include/whorl TYPE INCLUDE COMPONENT whorl_development)
install(FILES ${PROJECT_BINARY_DIR}/whorl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT whorl_development)
install(EXPORT WhorlTargets NAMESPACE Whorl:: DESTINATION ${whorl_package} COMPONENT whorl_development)
install(FILES cmake/WhorlConfig.cmake cmake/WhorlMPI.cmake ${PROJECT_BINARY_DIR}/WhorlConfigVersion.cmake
        DESTINATION ${whorl_package} COMPONENT whorl_development)

# The manual, and what shells and editors read.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME whorl_documentation)
install(FILES README.md LICENSE DESTINATION ${whorl_docs})
install(DIRECTORY docs examples DESTINATION ${whorl_docs} PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
if(TARGET whorl_manual)
  set(manual ${PROJECT_BINARY_DIR}/manual)
  install(FILES ${PROJECT_BINARY_DIR}/case.schema.json DESTINATION ${whorl_data}/whorl)
  install(FILES ${manual}/whorl.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${manual}/whorl.bash DESTINATION ${whorl_data}/bash-completion/completions RENAME whorl)
  install(FILES ${manual}/whorl.zsh DESTINATION ${whorl_data}/zsh/site-functions RENAME _whorl)
  install(FILES ${manual}/whorl.fish DESTINATION ${whorl_data}/fish/vendor_completions.d)
endif()
unset(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME)
