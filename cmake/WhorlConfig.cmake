# Gives the target Whorl::whorl, which brings MPI with it.
include(${CMAKE_CURRENT_LIST_DIR}/WhorlMPI.cmake)
whorl_find_mpi(Whorl_MPI_TARGETS QUIET)
if(NOT Whorl_MPI_TARGETS)
  set(Whorl_FOUND FALSE)
  set(Whorl_NOT_FOUND_MESSAGE "Whorl needs MPI for the project's languages, of C, CXX and Fortran, and found none.")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/WhorlTargets.cmake)
set_property(TARGET Whorl::whorl PROPERTY INTERFACE_LINK_LIBRARIES ${Whorl_MPI_TARGETS})
