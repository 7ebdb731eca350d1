whorl_add_test(tensor CUDA SOURCES guarded.c)
whorl_add_test(points CUDA RANKS 1 3 SOURCES guarded.c blocks.c)
whorl_add_test(points_status CUDA RANKS 1 4 10 SOURCES guarded.c blocks.c)
whorl_add_test(operators CUDA RANKS 1 3 SOURCES ../flow/problem.c)
