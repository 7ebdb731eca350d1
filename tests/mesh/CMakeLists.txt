foreach(name mesh_box mesh_files mesh_faults mesh_data)
  whorl_add_test(${name} RANKS 1 2 3 5 SOURCES inspect.c)
endforeach()

add_executable(measure_mesh_load measure_mesh_load.c)
target_link_libraries(measure_mesh_load PRIVATE whorl_test_support)
set_target_properties(measure_mesh_load PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Without Gmsh these tests are skipped.
find_program(GMSH gmsh)
whorl_add_test(mesh_gmsh RANKS 1 3 SOURCES inspect.c)
target_compile_definitions(test_mesh_gmsh PRIVATE
  GMSH="$<$<BOOL:${GMSH}>:${GMSH}>" GEO_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/geo")
