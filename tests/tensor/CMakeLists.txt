whorl_add_test(tensor CUDA SOURCES guarded.c)
