# The record of the public interface. The target whorl_record_api appends what is new.
if(WHORL_SANITIZE)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE flags)
list(JOIN flags " " flags)
set(environment ${WHORL_TEST_ENVIRONMENT} WHORL=$<TARGET_FILE:whorl_command> WHORL_LIBRARY=$<TARGET_FILE:whorl>
                "WHORL_CC=${CMAKE_C_COMPILER} ${flags}")

add_test(NAME api.record COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/record.py)
add_test(NAME api.changes COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_record.py)
add_test(NAME api.layers COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_layers.py)
set_tests_properties(api.record api.changes api.layers PROPERTIES LABELS cpu TIMEOUT 600 ENVIRONMENT "${environment}")

add_custom_target(whorl_record_api VERBATIM COMMAND ${CMAKE_COMMAND} -E env ${environment}
                  ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/record.py --append)
add_dependencies(whorl_record_api whorl_all whorl_command)
