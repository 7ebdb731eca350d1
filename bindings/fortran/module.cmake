# The Fortran module, as the static library Whorl::fortran. By default it is built if there is a Fortran compiler;
# as part of another project, if that has enabled the language.
set(whorl_has_fortran OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED WHORL_FORTRAN)
  include(CheckLanguage)
  check_language(Fortran)
endif()
if(CMAKE_Fortran_COMPILER AND (PROJECT_IS_TOP_LEVEL OR CMAKE_Fortran_COMPILER_LOADED))
  set(whorl_has_fortran ON)
endif()
option(WHORL_FORTRAN "Build the Fortran module" ${whorl_has_fortran})

if(WHORL_INSTALL) # a .mod file serves one compiler only, and the source serves all
  install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR} DESTINATION ${CMAKE_INSTALL_DATADIR}/whorl
          COMPONENT whorl_development FILES_MATCHING PATTERN whorl*)
endif()
if(NOT WHORL_FORTRAN)
  return()
endif()

enable_language(Fortran)
add_compile_options(
  "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2018;-Wall;-Wextra;$<$<BOOL:${WHORL_WERROR}>:-Werror>>")
set(whorl_modules ${PROJECT_BINARY_DIR}/fortran)
add_library(whorl_fortran STATIC ${CMAKE_CURRENT_LIST_DIR}/whorl.f90)
add_library(Whorl::fortran ALIAS whorl_fortran)
add_dependencies(whorl_all whorl_fortran)
target_link_libraries(whorl_fortran PUBLIC whorl)
target_include_directories(whorl_fortran INTERFACE $<BUILD_INTERFACE:${whorl_modules}>)
set_target_properties(whorl_fortran PROPERTIES EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${whorl_modules})

if(WHORL_INSTALL)
  set(whorl_installed_modules ${CMAKE_INSTALL_LIBDIR}/whorl/fortran)
  install(TARGETS whorl_fortran EXPORT WhorlTargets ARCHIVE COMPONENT whorl_development
          INCLUDES DESTINATION ${whorl_installed_modules})
  install(FILES ${whorl_modules}/whorl.mod DESTINATION ${whorl_installed_modules} COMPONENT whorl_development)
endif()
