add_library(whorl_private INTERFACE)
target_include_directories(whorl_private INTERFACE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(whorl_private INTERFACE
  WH_CUDA=$<BOOL:${WHORL_CUDA}> WH_VERSION="${PROJECT_VERSION}")
target_link_libraries(whorl_private INTERFACE whorl_dependencies)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
if(WHORL_CUDA)
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS *.cu)
  list(APPEND sources ${cuda_sources})
endif()
add_library(whorl_objects OBJECT ${sources})
target_link_libraries(whorl_objects PRIVATE whorl_private)
set(objects $<TARGET_OBJECTS:whorl_objects>)

function(whorl_add_library name)
  add_library(${name} SHARED ${objects})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PUBLIC MPI::MPI_C PRIVATE whorl_dependencies)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

whorl_add_library(whorl)
set_target_properties(whorl PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(whorl PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(WHORL_TESTS)
  # The same code with its wh_ names exported too, for tests of the inner layers.
  whorl_add_library(whorl_internal)
  target_link_libraries(whorl_internal PUBLIC whorl_private)
endif()
