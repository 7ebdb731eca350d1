# Moves the staged files to where Debian expects them.
if(CPACK_GENERATOR STREQUAL DEB)
  set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
  file(COPY_FILE ${share}/doc/whorl/LICENSE ${share}/doc/whorl/copyright)
  if(EXISTS ${share}/man)
    file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
    execute_process(COMMAND gzip -9n ${share}/man/man1/whorl.1 COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()
