whorl_add_test(fld RANKS 1 3)
foreach(name mesh_files mesh_data)
  whorl_add_test(${name} RANKS 1 2 3 5 SOURCES ../mesh/inspect.c)
endforeach()

# Without Gmsh these tests are skipped.
find_program(GMSH gmsh)
whorl_add_test(mesh_gmsh RANKS 1 3 SOURCES ../mesh/inspect.c)
target_compile_definitions(test_mesh_gmsh PRIVATE
  GMSH="$<$<BOOL:${GMSH}>:${GMSH}>" GEO_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/geo")
