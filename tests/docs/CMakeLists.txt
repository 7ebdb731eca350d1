# The commands, cases and snippets of the manual, and its links.
if(WHORL_SANITIZE)
  return() # the manual's lines for the compiler link no sanitizer
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(device IN ITEMS cpu cuda)
  set(environment ${WHORL_TEST_ENVIRONMENT} WHORL=$<TARGET_FILE:whorl_command> WHORL_DEVICE=${device}
                  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/command)
  add_test(NAME docs.${device} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_docs.py)
  set_tests_properties(docs.${device} PROPERTIES LABELS ${device} TIMEOUT 900 PROCESSORS 2 SKIP_RETURN_CODE 77
                                                 ENVIRONMENT "${environment}")
endforeach()
