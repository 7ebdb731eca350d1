# CPack reads this as it makes a package.

# The .deb depends on the packages that own the files it needs, whichever MPI that is.
if(CPACK_GENERATOR STREQUAL DEB)
  set(owners "")
  foreach(path IN LISTS CPACK_WHORL_NEEDED_FILES)
    file(REAL_PATH ${path} path)
    execute_process(COMMAND dpkg-query --search ${path} OUTPUT_VARIABLE owner ERROR_QUIET)
    if(owner MATCHES "^([^ :,]+)[:,]")
      list(APPEND owners ${CMAKE_MATCH_1})
    else()
      message(WARNING "No Debian package owns ${path}, so the .deb cannot ask for it.")
    endif()
  endforeach()
  list(JOIN owners ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
endif()

# The source archive leaves out what git does not track; outside a checkout, what building leaves behind.
if(CPACK_INSTALLED_DIRECTORIES)
  set(root ${CPACK_WHORL_SOURCE_DIR})
  if(EXISTS ${root}/.git)
    execute_process(COMMAND git -c core.quotePath=false ls-files --others --directory WORKING_DIRECTORY ${root}
                    OUTPUT_VARIABLE strays OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\n" ";" strays "${strays}")
  else()
    file(GLOB strays RELATIVE ${root} ${root}/build ${root}/build-* ${root}/.*_cache)
  endif()
  set(CPACK_IGNORE_FILES /__pycache__/)
  foreach(path IN LISTS strays ITEMS .git ${CPACK_WHORL_BINARY_DIR})
    get_filename_component(path ${path} ABSOLUTE BASE_DIR ${root})
    string(REGEX REPLACE "[][.*+?^$()|\\]" "\\\\\\0" pattern ${path})
    list(APPEND CPACK_IGNORE_FILES "^${pattern}(/|$)")
  endforeach()
endif()
