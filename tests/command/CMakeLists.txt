# Tests of the command, from outside. Those that read field files need pymech, and are skipped without it.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(whorl_add_command_test name)
  foreach(device IN LISTS ARGN)
    set(test command.${name}.${device})
    set(environment ${WHORL_TEST_ENVIRONMENT} WHORL=$<TARGET_FILE:whorl_command> WHORL_DEVICE=${device}
                    MPIEXEC=${MPIEXEC_EXECUTABLE})
    add_test(NAME ${test} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    set_tests_properties(${test} PROPERTIES LABELS ${device} TIMEOUT 900 SKIP_RETURN_CODE 77
                                            ENVIRONMENT "${environment}")
  endforeach()
endfunction()

whorl_add_command_test(usage cpu)
whorl_add_command_test(check cpu)
whorl_add_command_test(schema cpu)
whorl_add_command_test(run cpu cuda)
whorl_add_command_test(output cpu cuda)
whorl_add_command_test(vtkhdf cpu cuda)
whorl_add_command_test(resume cpu cuda)
whorl_add_command_test(start cpu cuda)
whorl_add_command_test(pictures cpu cuda)
whorl_add_command_test(report cpu cuda)
whorl_add_command_test(neko cpu cuda)
whorl_add_command_test(results cpu cuda)
whorl_add_command_test(statistics cpu cuda)
whorl_add_command_test(bench cpu)
whorl_add_command_test(selftest cpu cuda)
