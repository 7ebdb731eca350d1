# Each sanitizer must report a fault of its kind, whatever settings.c excuses.
if(NOT WHORL_SANITIZE)
  add_library(sanitizer_sources OBJECT EXCLUDE_FROM_ALL settings.c faulty.c) # gives clang-tidy their commands
  target_link_libraries(sanitizer_sources PRIVATE whorl)
  return()
endif()

add_executable(faulty faulty.c)
target_link_libraries(faulty PRIVATE whorl)

function(whorl_expect_report fault report)
  add_test(NAME sanitizers.${fault} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 1 $<TARGET_FILE:faulty> ${fault})
  set_tests_properties(sanitizers.${fault} PROPERTIES LABELS cpu TIMEOUT 120 PASS_REGULAR_EXPRESSION "${report}"
                                                      ENVIRONMENT "${WHORL_TEST_ENVIRONMENT}")
endfunction()

whorl_expect_report(leak "detected memory leaks.*whorl_case_schema")
whorl_expect_report(overrun "heap-buffer-overflow")
whorl_expect_report(cast "outside the range of representable values")
