# Finds MPI for the languages that the project has enabled, and sets `targets` to what a user of Whorl must link;
# to nothing if MPI is missing. Further arguments go to find_package. The installed package uses this too.
macro(whorl_find_mpi targets)
  set(whorl_languages "")
  if(CMAKE_C_COMPILER_LOADED)
    list(APPEND whorl_languages C) # which serves C++ as well
  elseif(CMAKE_CXX_COMPILER_LOADED)
    list(APPEND whorl_languages CXX)
  endif()
  if(CMAKE_Fortran_COMPILER_LOADED)
    list(APPEND whorl_languages Fortran)
  endif()
  find_package(MPI ${ARGN} COMPONENTS ${whorl_languages})
  set(${targets} "")
  if(MPI_FOUND)
    list(TRANSFORM whorl_languages PREPEND MPI::MPI_ OUTPUT_VARIABLE ${targets})
  endif()
  unset(whorl_languages)
endmacro()
