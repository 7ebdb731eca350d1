# The solver's kernels are compiled for each precision and target.
set(WHORL_ORDERS 3 7 CACHE STRING "Orders whose kernels are built in; a run on a GPU compiles the others")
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
  configure_file(${PROJECT_SOURCE_DIR}/src/backend/sizes.h.in ${PROJECT_BINARY_DIR}/generated/backend/sizes.h)
endfunction()

# Writes the files that compile each set of kernels (see src/backend/kernel.h), one for each launcher and precision, and
# the list of all kernels, for the self-test.
function(whorl_write_stub header bits cpu cuda)
  string(MAKE_C_IDENTIFIER ${header} name)
  set(stub ${PROJECT_BINARY_DIR}/generated/kernels/${name}_${bits})
  file(CONFIGURE OUTPUT ${stub}.c CONTENT "#define WH_BITS ${bits}\n${cpu}")
  file(CONFIGURE OUTPUT ${stub}.cu CONTENT "#define WH_BITS ${bits}\n${cuda}")
  set(stubs ${stubs} ${stub} PARENT_SCOPE)
endfunction()

# The text that a run compiles is the set with all that it includes. It goes into the library as the string `name`.
function(whorl_keep_source header bits name)
  set(text ${PROJECT_BINARY_DIR}/generated/sources/${name})
  file(CONFIGURE OUTPUT ${text}.h CONTENT "#include \"backend/cuda/block.cuh\"\n#include \"${header}\"\n")
  add_custom_command(OUTPUT ${text}.txt DEPFILE ${text}.d VERBATIM
    COMMAND ${CMAKE_C_COMPILER} -E -P -x c -nostdinc -I${PROJECT_SOURCE_DIR}/src -D__CUDACC__ -D__CUDACC_RTC__
            -DWH_BITS=${bits} -MD -MF ${text}.d -MT ${text}.txt ${text}.h -o ${text}.txt)
  file(CONFIGURE OUTPUT ${text}.c CONTENT
       "__asm__(\".pushsection .rodata\\n.globl ${name}\\n.type ${name}, %object\\n${name}: .incbin \\\"${text}.txt\\\"\\n.byte 0\\n.size ${name}, . - ${name}\\n.popsection\");\n")
  set_source_files_properties(${text}.c PROPERTIES OBJECT_DEPENDS ${text}.txt)
  target_sources(whorl_objects PRIVATE ${text}.c)
endfunction()

function(whorl_find_kernels)
  file(GLOB_RECURSE sets CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src *.sweeps.h *.elements.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sets})
  foreach(set IN LISTS sets)
    string(REGEX MATCH "(sweeps|elements)\\.h$" _ ${set})
    set(run run_${CMAKE_MATCH_1})
    file(READ ${PROJECT_SOURCE_DIR}/src/${set} text)
    foreach(bits 32 64)
      string(REGEX MATCHALL "_KERNEL\\([a-z0-9_]+,[ \n]+[a-z0-9_]+,[ \n]+WH_(FP${bits}|BOTH)" found "${text}")
      list(TRANSFORM found REPLACE "_KERNEL\\(([a-z0-9_]+),.*" "X(\\1, WHORL_FLOAT${bits})")
      list(APPEND all ${found})
      string(MAKE_C_IDENTIFIER wh_source_of_${set}_${bits} source)
      if(found)
        whorl_write_stub(${set} ${bits} "#include \"backend/cpu/${run}.h\"\n#include \"${set}\"\n"
                         "#define WH_SOURCE ${source}\n#include \"backend/cuda/${run}.cuh\"\n#include \"${set}\"\n")
      endif()
      if(found AND WHORL_CUDA AND run STREQUAL run_elements)
        whorl_keep_source(${set} ${bits} ${source})
      endif()
    endforeach()
  endforeach()
  foreach(bits 32 64)
    whorl_write_stub(teams ${bits} "#include \"backend/cpu/teams.h\"\n" "#include \"backend/cuda/teams.cuh\"\n")
    whorl_write_stub(stages ${bits} "#include \"solve/direct/stages_cpu.h\"\n" "#include \"solve/direct/stages_cuda.cuh\"\n")
  endforeach()
  list(JOIN all " " all)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/selftest/kernels.h CONTENT "#define WH_KERNELS(X) ${all}\n")
  set(stubs ${stubs} PARENT_SCOPE)
endfunction()

# Appends the object files to `objects`.
function(whorl_build_kernels target extension)
  set(name whorl_kernels_${target})
  list(TRANSFORM stubs APPEND .${extension})
  add_library(${name} OBJECT ${stubs})
  target_link_libraries(${name} PRIVATE whorl_private)
  target_compile_definitions(${name} PRIVATE WH_TARGET=${target})
  target_compile_options(${name} PRIVATE ${ARGN} $<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-pass-failed>)
  set(objects ${objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

target_include_directories(whorl_private INTERFACE ${PROJECT_BINARY_DIR}/generated)
whorl_find_kernels()
whorl_write_sizes()

# Loops over a line must unroll whole, not turn into memcpy, and sweeps must vectorise. The compiler cannot tell that a line of
# run-time length is never empty, and would warn of values that are not set.
set(whorl_c_flags -ffp-contract=fast -fno-math-errno)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  list(APPEND whorl_c_flags -fpeel-loops -fno-tree-loop-distribute-patterns --param=max-completely-peeled-insns=1000
       --param=max-completely-peel-times=18 -Wno-maybe-uninitialized -Wno-psabi)
  list(TRANSFORM stubs APPEND .c OUTPUT_VARIABLE sweeps)
  list(FILTER sweeps INCLUDE REGEX "_sweeps_h_")
  set_source_files_properties(${sweeps} PROPERTIES COMPILE_OPTIONS $<$<NOT:$<IN_LIST:WH_UNSIZED,$<TARGET_PROPERTY:COMPILE_DEFINITIONS>>>:-O3>)
endif()

if(WHORL_SANITIZE) # instrumented kernels are slow to compile, so there is one copy, with run-time sizes
  whorl_build_kernels(plain c ${whorl_kernel_sanitizers} $<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  target_compile_definitions(whorl_kernels_plain PRIVATE WH_UNSIZED)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND WHORL_SIMD)
  # The generic tuning copies vectors in halves, which stalls the next load.
  set(whorl_avx2_flags -mavx2 -mfma -mtune=skylake-avx512)
  set(whorl_avx512_flags -mavx512f -mavx512vl -mavx512dq -mfma -mtune=skylake-avx512)
  whorl_build_kernels(plain c -O1 $<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>) # only for processors without AVX2
  target_compile_definitions(whorl_kernels_plain PRIVATE WH_UNSIZED)
  foreach(simd IN LISTS WHORL_SIMD)
    whorl_build_kernels(${simd} c ${whorl_c_flags} ${whorl_${simd}_flags})
    string(TOUPPER ${simd} simd)
    target_compile_definitions(whorl_private INTERFACE WH_HAS_${simd})
  endforeach()
else()
  whorl_build_kernels(plain c ${whorl_c_flags})
endif()
if(WHORL_CUDA)
  whorl_build_kernels(cuda cu)
endif()
