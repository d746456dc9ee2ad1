# The libraries, the public headers and what find_package and pkg-config read. What a built
# program needs is the component `runtime`, and what building one needs is `dev`.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/vecprop)

foreach(target vecprop vecprop_kernels vecprop_c vecprop_tables vecprop_cli)
  if(TARGET ${target})
    install(TARGETS ${target} EXPORT vecprop-targets
            RUNTIME COMPONENT runtime
            LIBRARY COMPONENT runtime NAMELINK_COMPONENT dev
            ARCHIVE COMPONENT dev
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endif()
endforeach()
install(DIRECTORY engine/include/ kernels/include/ tools/c/include/ TYPE INCLUDE COMPONENT dev)
install(FILES LICENSE TYPE DOC COMPONENT runtime)
install(EXPORT vecprop-targets NAMESPACE vecprop:: DESTINATION ${package_dir} COMPONENT dev)

write_basic_package_version_file(vecprop-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/vecprop-config.cmake ${PROJECT_BINARY_DIR}/vecprop-config-version.cmake
        DESTINATION ${package_dir} COMPONENT dev)

# Paths are relative to the file, so that the prefix may move.
function(vecprop_install_pkg_config name libraries requires)
  file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
          COMPONENT dev)
endfunction()

vecprop_install_pkg_config(vecprop "-lvecprop -lvecprop_kernels" "tbb fmt zlib")
vecprop_install_pkg_config(vecprop_c -lvecprop_c "")
if(VECPROP_TABLES)
  vecprop_install_pkg_config(vecprop_tables -lvecprop_tables "vecprop libzip pugixml libutf8proc")
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
endif()
