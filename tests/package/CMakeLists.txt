# Installing, packaging, and projects that take the library. All but package.source reuse this build.
if(NOT WHORL_INSTALL OR NOT PROJECT_IS_TOP_LEVEL OR WHORL_SANITIZE)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Never built from here. It gives the consumer a compile command, for clang-tidy.
add_library(whorl_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.c)
target_link_libraries(whorl_consumer PRIVATE whorl)

set(environment ${WHORL_TEST_ENVIRONMENT} WHORL_BUILD=${PROJECT_BINARY_DIR} CMAKE_COMMAND=${CMAKE_COMMAND}
                CPACK_COMMAND=${CMAKE_CPACK_COMMAND} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/docs)
foreach(name install manual source)
  add_test(NAME package.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(package.${name} PROPERTIES LABELS cpu TIMEOUT 900 ENVIRONMENT "${environment}"
                                                  RESOURCE_LOCK install_manifest)
endforeach()
set_tests_properties(package.source PROPERTIES COST 100) # among the longest, so CTest starts it first

whorl_mark_studies(package.source package.install)
