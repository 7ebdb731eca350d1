find_program(GMSH gmsh)
set(definitions GMSH="$<$<BOOL:${GMSH}>:${GMSH}>" SOURCE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

whorl_add_test(replay RANKS 1 3 SOURCES targets.c seeds.c ../sim/scratch.c)
target_compile_definitions(test_replay PRIVATE ${definitions})

# The fuzzer, for tools/fuzz. It is guided by the coverage of the readers and of what judges a mesh. It leaves out the
# solver's kernels, which take minutes to compile.
if(WHORL_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL Clang)
  set(src ${PROJECT_SOURCE_DIR}/src)
  file(GLOB guiding CONFIGURE_DEPENDS ${src}/io/*.c ${src}/mesh/*.c ${src}/base/formula.c ${src}/sem/survey.c
       ${src}/sem/contact.c ${src}/sem/loca*.c ${src}/sem/box_tree.c ${src}/sem/points*.c)
  file(GLOB_RECURSE others CONFIGURE_DEPENDS ${src}/archive/*.c ${src}/base/*.c ${src}/device/*.c ${src}/gs/*.c
       ${src}/sem/*.c)
  add_library(fuzzed STATIC EXCLUDE_FROM_ALL ${guiding} ${others} ${src}/context.c ${src}/kernels/cpu/gs.c
              ${src}/kernels/cpu/points.c)
  set_source_files_properties(${guiding} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  target_link_libraries(fuzzed PUBLIC whorl_private)

  add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.c targets.c seeds.c ../support/mesh_maker.c ../support/mesh_writer.c
                 ../support/random.c)
  target_include_directories(fuzzer PRIVATE ..)
  target_compile_definitions(fuzzer PRIVATE ${definitions})
  target_link_libraries(fuzzer PRIVATE fuzzed)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
