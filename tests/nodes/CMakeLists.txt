# On 8 ranks each element of the fan is alone.
whorl_add_test(numbering RANKS 1 2 3 6 7 8 SOURCES samples.c)
