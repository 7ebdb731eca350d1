whorl_add_test(operators CUDA RANKS 1 3 SOURCES problem.c)
whorl_add_test(convergence CUDA SOURCES problem.c)
whorl_add_test(boundaries CUDA RANKS 1 3 SOURCES problem.c)
whorl_add_test(agreement CUDA RANKS 1 2 3 SOURCES problem.c)
