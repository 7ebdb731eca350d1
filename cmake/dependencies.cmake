# Third-party libraries, gathered in the interface target whorl_dependencies. The prefixes keep pkg-config's
# results, which go into the cache, apart from those of a parent project.
include(${CMAKE_CURRENT_LIST_DIR}/WhorlMPI.cmake)
whorl_find_mpi(whorl_mpi REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(WHORL_JSON_C REQUIRED IMPORTED_TARGET json-c)
pkg_check_modules(WHORL_LAPACKE REQUIRED IMPORTED_TARGET lapacke)
pkg_check_modules(WHORL_BLAS REQUIRED IMPORTED_TARGET blas)
pkg_check_modules(WHORL_PNG REQUIRED IMPORTED_TARGET libpng)
find_package(Threads REQUIRED)
pkg_search_module(WHORL_HDF5 REQUIRED IMPORTED_TARGET hdf5-mpi hdf5-openmpi hdf5-mpich hdf5)

add_library(whorl_dependencies INTERFACE)
target_link_libraries(whorl_dependencies INTERFACE
  MPI::MPI_C OpenMP::OpenMP_C PkgConfig::WHORL_JSON_C PkgConfig::WHORL_LAPACKE PkgConfig::WHORL_BLAS PkgConfig::WHORL_HDF5
  PkgConfig::WHORL_PNG Threads::Threads m ${CMAKE_DL_LIBS})
# CUDA files see MPI's C interface only.
target_compile_definitions(whorl_dependencies INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

# For libraries that ship neither a CMake package nor a pkg-config file.
function(whorl_require header folder)
  find_path(WHORL_${folder}_INCLUDE ${header} PATH_SUFFIXES ${folder} REQUIRED)
  target_include_directories(whorl_dependencies SYSTEM INTERFACE ${WHORL_${folder}_INCLUDE})
  foreach(name IN LISTS ARGN)
    find_library(WHORL_${name}_LIBRARY ${name} REQUIRED)
    target_link_libraries(whorl_dependencies INTERFACE ${WHORL_${name}_LIBRARY})
  endforeach()
endfunction()
whorl_require(HYPRE.h hypre HYPRE)
whorl_require(ptscotch.h scotch ptscotch scotch ptscotcherr)
