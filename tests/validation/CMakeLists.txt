# The comparisons of docs/validation.md, coarse, and the commands of docs/tutorial.md.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(device IN ITEMS cpu cuda)
  set(test validation.${device})
  set(environment ${WHORL_TEST_ENVIRONMENT} WHORL=$<TARGET_FILE:whorl_command> WHORL_DEVICE=${device}
                  PYTHONPATH=${PROJECT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/tests/command:${PROJECT_SOURCE_DIR}/tests/docs)
  add_test(NAME ${test} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_validation.py)
  set_tests_properties(${test} PROPERTIES LABELS ${device} TIMEOUT 1800 SKIP_RETURN_CODE 77
                                          ENVIRONMENT "${environment}")
endforeach()
set_tests_properties(validation.cpu PROPERTIES COST 180) # among the longest, so CTest starts it first

whorl_mark_studies(validation)
