whorl_add_test(formula CUDA)
whorl_add_test(clock)
whorl_add_test(case RANKS 1 2 SOURCES scratch.c)
whorl_add_test(fld RANKS 1 3 SOURCES scratch.c)
