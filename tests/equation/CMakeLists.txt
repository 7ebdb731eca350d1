whorl_add_test(scalars CUDA RANKS 1 3 SOURCES ../physics/study.c)
