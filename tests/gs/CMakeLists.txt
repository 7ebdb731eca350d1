whorl_add_test(gs CUDA RANKS 1 2 3 5 8 SOURCES trial.c)
