whorl_add_test(clock)
whorl_add_test(case RANKS 1 2)
whorl_add_test(simulation CUDA RANKS 1 2)
whorl_add_test(footprint CUDA RANKS 1 2)

# A locale with a decimal comma, for which few machines have the compiled form.
if(NOT EXISTS ${CMAKE_CURRENT_BINARY_DIR}/comma)
  execute_process(COMMAND localedef -i de_DE -f ISO-8859-1 ${CMAKE_CURRENT_BINARY_DIR}/comma ERROR_QUIET)
endif()
target_compile_definitions(test_simulation PRIVATE LOCALE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
