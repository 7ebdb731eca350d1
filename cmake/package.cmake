# CPack's .deb and source archive. What can only be known as they are made is in package_run.cmake.
set(CPACK_PACKAGE_NAME whorl)
set(CPACK_PACKAGE_CONTACT "The Whorl authors")
set(CPACK_PACKAGE_VENDOR "The Whorl authors")
set(CPACK_PACKAGE_DESCRIPTION "Whorl simulates incompressible flow on meshes of hexahedra, with one rank or many.
This package holds the command, the library with its headers, and the manual.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/package_run.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_WHORL_SOURCE_DIR ${PROJECT_SOURCE_DIR})
set(CPACK_WHORL_BINARY_DIR ${PROJECT_BINARY_DIR})

set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
# What the package needs beyond the libraries that it links: the launcher, the header that its own include, and
# the BLAS that it was built with, for which apt would otherwise take the slow reference one.
set(CPACK_WHORL_NEEDED_FILES ${MPIEXEC_EXECUTABLE} ${MPI_C_HEADER_DIR}/mpi.h ${WHORL_BLAS_LINK_LIBRARIES})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/package_debian.cmake)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME whorl-${PROJECT_VERSION})
include(CPack)
