find_program(GMSH gmsh)
set(definitions GMSH="$<$<BOOL:${GMSH}>:${GMSH}>" SOURCE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

whorl_add_test(replay RANKS 1 3 SOURCES targets.c seeds.c)
target_compile_definitions(test_replay PRIVATE ${definitions})

# The fuzzer, for tools/fuzz. It is guided by the coverage of the readers and of what judges a mesh.
if(WHORL_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL Clang)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c)
  list(FILTER sources EXCLUDE REGEX "/sem/tensor/|/src/(bench|selftest)/")
  set(guiding ${sources})
  list(FILTER guiding INCLUDE REGEX "/src/(io/|mesh/|sim/|config/|physics/|base/formula|sem/(survey|contact|points|hull))")
  add_library(fuzzed STATIC EXCLUDE_FROM_ALL ${sources} $<TARGET_OBJECTS:whorl_kernels_plain>)
  set_source_files_properties(${guiding} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  target_link_libraries(fuzzed PUBLIC whorl_private)

  add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.c targets.c seeds.c ../support/mesh_maker.c ../support/mesh_writer.c
                 ../support/random.c)
  target_include_directories(fuzzer PRIVATE ..)
  target_compile_definitions(fuzzer PRIVATE ${definitions})
  target_link_libraries(fuzzer PRIVATE fuzzed)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzzer_source OBJECT EXCLUDE_FROM_ALL fuzzer.c) # gives clang-tidy its command
  target_link_libraries(fuzzer_source PRIVATE whorl_test_support)
endif()
