# What MPI and NCCL ask of those who call them.
whorl_add_test(mpi_rules RANKS 1 2)
whorl_add_test(nccl_faults RANKS 2)

add_library(mock_nccl SHARED mock_nccl.c)
set_target_properties(mock_nccl PROPERTIES OUTPUT_NAME nccl SOVERSION 2)
target_link_libraries(test_nccl_faults PRIVATE mock_nccl)
