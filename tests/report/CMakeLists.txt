whorl_add_test(report)
