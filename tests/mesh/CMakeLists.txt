whorl_add_test(mesh_box RANKS 1 2 3 5 SOURCES inspect.c)
