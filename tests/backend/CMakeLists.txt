if(WHORL_CUDA)
  whorl_add_test(compiler)
endif()
