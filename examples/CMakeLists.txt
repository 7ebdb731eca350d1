# Each C file here is a program that uses only the public library, checks its own result, and runs as a test.
file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS examples)
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE whorl m)
  add_test(NAME example.${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:example_${name}>)
  set_tests_properties(example.${name} PROPERTIES LABELS cpu TIMEOUT 120 ENVIRONMENT "${WHORL_TEST_ENVIRONMENT}")
endforeach()
