# Each NAME.in here becomes build/manual/NAME, with the subcommands and their options filled in.
add_executable(whorl_manual_writer main.c man.c completion.c)
target_link_libraries(whorl_manual_writer PRIVATE whorl_subcommands)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/manual)
foreach(name whorl.1 whorl.bash whorl.zsh whorl.fish)
  set(page ${PROJECT_BINARY_DIR}/manual/${name})
  add_custom_command(OUTPUT ${page} DEPENDS whorl_manual_writer ${name}.in VERBATIM
                     COMMAND whorl_manual_writer ${CMAKE_CURRENT_SOURCE_DIR}/${name}.in ${page})
  list(APPEND pages ${page})
endforeach()
add_custom_target(whorl_manual ALL DEPENDS ${pages})
add_dependencies(whorl_all whorl_manual)
