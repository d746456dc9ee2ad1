# `cpack` in the build folder makes a Debian package of each component, so that the program alone
# pulls in neither headers nor Open MPI.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The vecprop authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_ENABLE_COMPONENT_DEPENDS ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_COMPONENTS_ALL runtime dev)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME vecprop)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The command line, and the shared library of the C interface.")

set(CPACK_DEBIAN_DEV_DESCRIPTION "The C and C++ headers, the static libraries and the CMake package.")
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_COMPONENT_DEV_DEPENDS runtime)
# What the static libraries link, which dpkg-shlibdeps cannot see.
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "libtbb-dev, libfmt-dev, zlib1g-dev")
if(VECPROP_TABLES)
  string(APPEND CPACK_DEBIAN_DEV_PACKAGE_DEPENDS ", libzip-dev, libpugixml-dev, libutf8proc-dev")
endif()

if(TARGET vecprop_mpi)
  list(APPEND CPACK_COMPONENTS_ALL mpi)
  set(CPACK_DEBIAN_MPI_DESCRIPTION "The module that the command line loads under mpirun.")
  set(CPACK_COMPONENT_MPI_DEPENDS runtime)
  set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS openmpi-bin)
endif()

include(CPack)
