# Gives the target Whorl::whorl, which brings MPI with it.
include(${CMAKE_CURRENT_LIST_DIR}/WhorlMPI.cmake)
whorl_find_mpi(Whorl_MPI_TARGETS QUIET)
if(NOT Whorl_MPI_TARGETS)
  set(Whorl_FOUND FALSE)
  set(Whorl_NOT_FOUND_MESSAGE "Whorl needs MPI for the project's languages, of C, CXX and Fortran, and found none.")
  return()
endif()

# Found through a link, as from /lib to /usr/lib, the targets would take the wrong prefix.
get_filename_component(whorl_targets "${CMAKE_CURRENT_LIST_DIR}/WhorlTargets.cmake" REALPATH)
include("${whorl_targets}")
unset(whorl_targets)
set_property(TARGET Whorl::whorl PROPERTY INTERFACE_LINK_LIBRARIES ${Whorl_MPI_TARGETS})
