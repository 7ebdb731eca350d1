whorl_add_test(code_cache)
if(WHORL_CUDA)
  whorl_add_test(compiler)
endif()
