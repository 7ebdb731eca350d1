# The NVSHMEM transport is a module beside the library, built if NVSHMEM is found: under NVSHMEM_HOME, in the
# system's folders, or as NVIDIA's Python wheel.
option(WHORL_NVSHMEM "Build the NVSHMEM transport, if NVSHMEM is found" ON)
if(NOT WHORL_CUDA OR NOT WHORL_NVSHMEM)
  return()
endif()

execute_process(COMMAND python3 -c "import nvidia.nvshmem as n; print(n.__path__[0])"
                OUTPUT_VARIABLE wheel OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
set(places HINTS ${NVSHMEM_HOME} $ENV{NVSHMEM_HOME} PATHS ${wheel})
set(cuda ${CUDAToolkit_VERSION_MAJOR})
find_path(WHORL_NVSHMEM_INCLUDE nvshmemx.h ${places} PATH_SUFFIXES include nvshmem_${cuda})
find_library(WHORL_NVSHMEM_HOST NAMES nvshmem_host libnvshmem_host.so.3 ${places} PATH_SUFFIXES lib nvshmem/${cuda})
find_library(WHORL_NVSHMEM_DEVICE nvshmem_device ${places} PATH_SUFFIXES lib nvshmem/${cuda})
if(NOT WHORL_NVSHMEM_INCLUDE OR NOT WHORL_NVSHMEM_HOST OR NOT WHORL_NVSHMEM_DEVICE)
  message(STATUS "NVSHMEM was not found, so its transport is left out; set NVSHMEM_HOME to add it")
  return()
endif()

add_library(whorl_nvshmem MODULE ${PROJECT_SOURCE_DIR}/src/gs/transport/module/nvshmem.cu)
target_include_directories(whorl_nvshmem PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(whorl_nvshmem SYSTEM PRIVATE ${WHORL_NVSHMEM_INCLUDE})
target_compile_definitions(whorl_nvshmem PRIVATE WH_VERSION="${PROJECT_VERSION}")
target_link_libraries(whorl_nvshmem PRIVATE ${WHORL_NVSHMEM_HOST} ${WHORL_NVSHMEM_DEVICE})
target_link_options(whorl_nvshmem PRIVATE $<HOST_LINK:LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/exports.map>)
# NVSHMEM's device library is linked as machine code, which PTX cannot stand in for.
string(REPLACE "-virtual" "-real" architectures "${CMAKE_CUDA_ARCHITECTURES}")
list(REMOVE_DUPLICATES architectures)
set_target_properties(whorl_nvshmem PROPERTIES
  CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES "${architectures}" INSTALL_RPATH_USE_LINK_PATH ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
