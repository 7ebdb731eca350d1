whorl_add_test(allocations CUDA RANKS 1 2 SOURCES failing_malloc.c)
whorl_add_test(growth CUDA)

# The tests of the command preload it. It runs before the sanitizers have started.
add_library(fault_shim MODULE shim_files.c shim_device.c)
target_include_directories(fault_shim PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fault_shim PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
target_compile_options(fault_shim PRIVATE -fno-sanitize=all)
target_link_options(fault_shim PRIVATE -fno-sanitize=all)
set_target_properties(fault_shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

whorl_mark_studies(allocations growth)
