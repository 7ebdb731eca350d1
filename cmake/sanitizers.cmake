# AddressSanitizer, with its leak check, and UBSan. The first report ends the program.
option(WHORL_SANITIZE "Build for the CPU with AddressSanitizer and UBSan" OFF)
if(NOT WHORL_SANITIZE)
  return()
endif()

set(WHORL_CUDA OFF CACHE BOOL "Build the CUDA back end")
set(CMAKE_C_FLAGS_RELEASE "-O1 -g1 -fno-omit-frame-pointer")

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_compile_options(${sanitizers} $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
add_link_options(${sanitizers})
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE WHORL_ASAN_LIBRARY
                OUTPUT_STRIP_TRAILING_WHITESPACE)

add_library(whorl_sanitizer_settings OBJECT ${PROJECT_SOURCE_DIR}/tests/sanitizers/settings.c)
target_link_libraries(whorl_sanitizer_settings PRIVATE MPI::MPI_C)
add_library(whorl_sanitized INTERFACE)
target_sources(whorl_sanitized INTERFACE
  "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<TARGET_OBJECTS:whorl_sanitizer_settings>>")
target_link_libraries(whorl_sanitized INTERFACE MPI::MPI_C)
link_libraries($<BUILD_INTERFACE:whorl_sanitized>)

# In the kernels, checks of every index and pointer, and of the scopes of inlined variables, would take most of the time.
# AddressSanitizer still checks each access.
set(whorl_kernel_sanitizers -fno-sanitize=null,alignment,pointer-overflow,object-size,signed-integer-overflow
    -fno-sanitize-address-use-after-scope)
