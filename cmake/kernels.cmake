# The solver's kernels, in the folders named typed/, are compiled for each precision and target.
set(WHORL_ORDERS 3 5 7 9 CACHE STRING "Orders with kernels of their own; the others use run-time sizes")
set(WHORL_SIMD avx2 avx512 CACHE STRING "x86 instruction sets to build for; the best is chosen at run time")

# Each order needs its multigrid levels (see solve/multigrid/multigrid.h) and its default dealiasing.
function(whorl_write_sizes)
  set(dealias "X(8,10)" "X(8,11)")
  foreach(order IN LISTS WHORL_ORDERS)
    math(EXPR nq "${order} + 1")
    math(EXPR points "3 * ${nq} / 2")
    list(APPEND dealias "X(${nq},${points})")
    while(nq GREATER 2)
      list(APPEND level "X(${nq},0)")
      set(fine ${nq})
      math(EXPR nq "(${nq} + 3) / 4 * 2")
      list(APPEND transfer "X(${nq},${fine})")
    endwhile()
  endforeach()
  foreach(kind level transfer dealias)
    list(REMOVE_DUPLICATES ${kind})
    list(JOIN ${kind} " " ${kind}_sizes)
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/src/kernels/sizes.h.in ${PROJECT_BINARY_DIR}/generated/kernels/sizes.h)
endfunction()

# Appends the object files to `objects`.
function(whorl_build_kernels target folder extension)
  foreach(bits 32 64)
    set(name whorl_kernels_${target}_${bits})
    set(path ${PROJECT_SOURCE_DIR}/src/kernels/${folder}/typed)
    add_library(${name} OBJECT ${path}/elements.${extension} ${path}/sweeps.${extension})
    if(bits EQUAL 64)
      target_sources(${name} PRIVATE ${path}/modes.${extension})
    endif()
    target_link_libraries(${name} PRIVATE whorl_private)
    target_include_directories(${name} PRIVATE ${PROJECT_BINARY_DIR}/generated)
    target_compile_definitions(${name} PRIVATE WH_BITS=${bits} WH_MODE_TABLE=wh_modes_${target}
      WH_ELEMENT_TABLE=wh_elements_${target}_${bits} WH_SWEEP_TABLE=wh_sweeps_${target}_${bits})
    target_compile_options(${name} PRIVATE ${ARGN})
    list(APPEND objects $<TARGET_OBJECTS:${name}>)
  endforeach()
  set(objects ${objects} PARENT_SCOPE)
endfunction()

whorl_write_sizes()

# Loops over a line must unroll whole, not turn into memcpy, and sweeps must vectorise. The compiler cannot tell that a line of
# run-time length is never empty, and would warn of values that are not set.
set(whorl_c_flags -ffp-contract=fast -fno-math-errno)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  list(APPEND whorl_c_flags -fpeel-loops -fno-tree-loop-distribute-patterns --param=max-completely-peeled-insns=1000
       --param=max-completely-peel-times=15 -Wno-maybe-uninitialized -Wno-psabi)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/src/kernels/cpu/typed/sweeps.c PROPERTIES
                              COMPILE_OPTIONS $<$<NOT:$<BOOL:${WHORL_SANITIZE}>>:-O3>)
endif()

if(WHORL_SANITIZE) # instrumented kernels are slow to compile, so there is one copy, with run-time sizes
  whorl_build_kernels(plain cpu c -DWH_UNSIZED ${whorl_kernel_sanitizers} $<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND WHORL_SIMD)
  # The generic tuning copies vectors in halves, which stalls the next load.
  set(whorl_avx2_flags -mavx2 -mfma -mtune=skylake-avx512)
  set(whorl_avx512_flags -mavx512f -mavx512vl -mavx512dq -mfma -mtune=skylake-avx512)
  whorl_build_kernels(plain cpu c -DWH_UNSIZED $<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  foreach(simd IN LISTS WHORL_SIMD)
    whorl_build_kernels(${simd} cpu c ${whorl_c_flags} ${whorl_${simd}_flags})
    string(TOUPPER ${simd} simd)
    set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/kernels/tables.c APPEND PROPERTY COMPILE_DEFINITIONS WH_HAS_${simd})
  endforeach()
else()
  whorl_build_kernels(plain cpu c ${whorl_c_flags})
endif()
if(WHORL_CUDA)
  whorl_build_kernels(cuda cuda cu)
endif()
