add_library(whorl_private INTERFACE)
target_include_directories(whorl_private INTERFACE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(whorl_private INTERFACE
  WH_CUDA=$<BOOL:${WHORL_CUDA}> WH_NVSHMEM=$<TARGET_EXISTS:whorl_nvshmem> WH_VERSION="${PROJECT_VERSION}")
target_link_libraries(whorl_private INTERFACE whorl_dependencies)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
if(WHORL_CUDA)
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS *.cu)
  list(FILTER cuda_sources EXCLUDE REGEX /transport/module/)
  list(APPEND sources ${cuda_sources})
endif()
add_library(whorl_objects OBJECT ${sources})
target_link_libraries(whorl_objects PRIVATE whorl_private)
set(objects $<TARGET_OBJECTS:whorl_objects>)
include(${PROJECT_SOURCE_DIR}/cmake/kernels.cmake)
# What these compute goes into the checksum of a mesh, which must not depend on the compiler.
set_source_files_properties(mesh/geometry.c mesh/lattice.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(sem/tensor/cpu.c PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;${whorl_kernel_sanitizers}")

function(whorl_add_library name)
  add_library(${name} SHARED ${objects})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${name} PUBLIC "$<BUILD_INTERFACE:${whorl_mpi}>" PRIVATE whorl_dependencies)
  # Without these, mpi.h makes a C++ program need the library of MPI's former C++ interface.
  target_compile_definitions(${name} INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX,CUDA>:OMPI_SKIP_MPICXX;MPICH_SKIP_MPICXX>")
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(TARGET whorl_nvshmem)
    add_dependencies(${name} whorl_nvshmem)
  endif()
endfunction()

whorl_add_library(whorl)
add_library(Whorl::whorl ALIAS whorl)
add_dependencies(whorl_all whorl)
set_target_properties(whorl PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(whorl PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(WHORL_TESTS)
  # The same code with its wh_ names exported too, for tests of the inner layers.
  whorl_add_library(whorl_internal)
  target_link_libraries(whorl_internal PUBLIC whorl_private)
endif()
