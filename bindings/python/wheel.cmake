# What pip's build adds to the Python package: the library and the command, side by side. A wheel holds no links,
# so the library's file has the name that the loader asks for.
set_target_properties(whorl PROPERTIES VERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(whorl whorl_command PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS whorl whorl_command
        LIBRARY DESTINATION whorl COMPONENT whorl_python NAMELINK_SKIP
        RUNTIME DESTINATION whorl COMPONENT whorl_python)
if(TARGET whorl_nvshmem)
  install(TARGETS whorl_nvshmem LIBRARY DESTINATION whorl COMPONENT whorl_python)
endif()
