find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# The demo's data becomes part of the program.
foreach(name sphere-train sphere-test three-bits)
  set(file ${PROJECT_SOURCE_DIR}/data/classic/${name}.csv)
  string(MAKE_C_IDENTIFIER ${name} variable)
  file(READ ${file} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
configure_file(classic_data.hpp.in classic_data.hpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(vecprop_cli ${sources})
add_executable(vecprop::cli ALIAS vecprop_cli)
vecprop_configure(vecprop_cli)
vecprop_join_files(vecprop_cli)
# It has no loop over rows, and CLI11 takes twice as long to compile at -O3.
target_compile_options(vecprop_cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_include_directories(vecprop_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(vecprop_cli PRIVATE
  VECPROP_VERSION="${PROJECT_VERSION}" VECPROP_LIB_FROM_BIN="${lib_from_bin}")
target_link_libraries(vecprop_cli PRIVATE vecprop_tables CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
                                          ${CMAKE_DL_LIBS})
set_target_properties(vecprop_cli PROPERTIES
  EXPORT_NAME cli OUTPUT_NAME vecprop RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
