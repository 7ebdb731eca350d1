whorl_add_test(coarse CUDA RANKS 1 2 3 SOURCES reference.c ../mesh/samples.c)
whorl_add_test(direct CUDA RANKS 1 2 SOURCES reference.c ../mesh/samples.c)
whorl_add_test(extruded CUDA RANKS 1 2 3 7 SOURCES poisson.c reference.c ../mesh/samples.c)
whorl_add_test(solver CUDA RANKS 1 3 SOURCES poisson.c reference.c ../mesh/samples.c)
