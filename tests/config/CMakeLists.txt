whorl_add_test(keys)
