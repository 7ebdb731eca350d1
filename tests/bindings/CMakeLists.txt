# Tests of the Fortran module and the Python package. Those of Python take the package from the source.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(whorl_add_binding_test name)
  cmake_parse_arguments(ARG "" "" "DEVICES;RANKS;COMMAND" ${ARGN})
  foreach(device IN LISTS ARG_DEVICES)
    foreach(ranks IN LISTS ARG_RANKS)
      set(test ${name}.${device}.${ranks})
      set(launcher "")
      if(ranks GREATER 1)
        set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks})
      endif()
      list(TRANSFORM ARG_COMMAND REPLACE "^DEVICE$" ${device} OUTPUT_VARIABLE command)
      add_test(NAME ${test} COMMAND ${launcher} ${command})
      set(environment ${WHORL_TEST_ENVIRONMENT} WHORL_DEVICE=${device} MPIEXEC=${MPIEXEC_EXECUTABLE}
                      WHORL_BUILD=${PROJECT_BINARY_DIR} MPICC=${MPI_C_COMPILER} FC=${fortran_compiler} MPLBACKEND=agg)
      set(paths PYTHONPATH=set:${PROJECT_SOURCE_DIR}/bindings/python:${PROJECT_SOURCE_DIR}/tests/docs
                LD_LIBRARY_PATH=path_list_prepend:${PROJECT_BINARY_DIR})
      if(WHORL_SANITIZE) # Python does not link the sanitizer, and neither language starts MPI where leaks are excused
        list(APPEND environment LD_PRELOAD=${WHORL_ASAN_LIBRARY}
             ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:exitcode=99)
      endif()
      set_tests_properties(${test} PROPERTIES LABELS ${device} TIMEOUT 900 SKIP_RETURN_CODE 77 PROCESSORS ${ranks}
                                              ENVIRONMENT "${environment}" ENVIRONMENT_MODIFICATION "${paths}")
      if(ranks GREATER 1)
        set_property(TEST ${test} APPEND PROPERTY LABELS repeat)
      endif()
    endforeach()
  endforeach()
endfunction()

function(whorl_add_python_test name)
  whorl_add_binding_test(bindings.${name} ${ARGN}
                         COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endfunction()

set(fortran_compiler "")
if(WHORL_FORTRAN)
  find_package(MPI REQUIRED COMPONENTS Fortran)
  set(fortran_compiler ${MPI_Fortran_COMPILER})
  add_executable(test_fortran checks.f90 runtime.f90 operators.f90 test_fortran.f90)
  add_executable(example_fortran ${PROJECT_SOURCE_DIR}/examples/gather_scatter.f90)
  foreach(program test_fortran example_fortran)
    target_link_libraries(${program} PRIVATE Whorl::fortran MPI::MPI_Fortran)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  endforeach()
  whorl_add_binding_test(fortran DEVICES cpu cuda RANKS 1 2 3 COMMAND $<TARGET_FILE:test_fortran> DEVICE)
  whorl_add_binding_test(example.fortran DEVICES cpu cuda RANKS 1 2 3 COMMAND $<TARGET_FILE:example_fortran> DEVICE)
  set_tests_properties(example.fortran.cuda.1 example.fortran.cuda.2 example.fortran.cuda.3 PROPERTIES
                       SKIP_REGULAR_EXPRESSION "finds no GPU;has no CUDA back end")
endif()

whorl_add_python_test(arrays DEVICES cpu cuda RANKS 1 2)
whorl_add_python_test(simulation DEVICES cpu cuda RANKS 1 2)
whorl_add_python_test(lifetimes DEVICES cpu cuda RANKS 1)
if(WHORL_SANITIZE) # the rest run no code of the library that those have not
  return()
endif()
whorl_add_python_test(headers DEVICES cpu RANKS 1)
whorl_add_python_test(results DEVICES cpu cuda RANKS 1)
whorl_add_python_test(install DEVICES cpu RANKS 1)
set_tests_properties(bindings.install.cpu.1 PROPERTIES RESOURCE_LOCK install_manifest)

whorl_mark_studies(bindings.install)
