whorl_add_test(device CUDA RANKS 1 2)
