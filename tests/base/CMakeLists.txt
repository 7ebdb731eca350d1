whorl_add_test(formula CUDA)
