whorl_add_test(gs CUDA RANKS 1 2 3 5 8 SOURCES trial.c)
whorl_add_test(transport CUDA RANKS 1 2 3 4 SOURCES trial.c)

# On a GPU, again with each transport by name. Those that the machine lacks are skipped. These tests take turns,
# since any may start NVSHMEM, and two of its jobs whose ranks share a GPU claim the same shared-memory file.
if(WHORL_CUDA)
  set_tests_properties(transport.cuda.2 PROPERTIES RESOURCE_LOCK nvshmem)
  foreach(name gs transport)
    foreach(transport gpu-mpi nccl nvshmem)
      foreach(ranks 2 3 4)
        set(test ${name}.cuda.${ranks}.${transport})
        add_test(NAME ${test} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                      $<TARGET_FILE:test_${name}> cuda)
        set_tests_properties(${test} PROPERTIES LABELS cuda TIMEOUT 600 SKIP_RETURN_CODE 77
                             ENVIRONMENT "${WHORL_TEST_ENVIRONMENT};WHORL_TEST_TRANSPORT=${transport}"
                             RESOURCE_LOCK nvshmem)
      endforeach()
    endforeach()
  endforeach()
endif()
