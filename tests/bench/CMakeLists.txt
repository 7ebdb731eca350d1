whorl_add_test(bench CUDA RANKS 1 3)
