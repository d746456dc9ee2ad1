find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB table_sources CONFIGURE_DEPENDS table/*.cpp columns/*.cpp)
list(REMOVE_ITEM sources ${table_sources})
add_library(vecprop STATIC ${sources})
add_library(vecprop::vecprop ALIAS vecprop)
vecprop_configure(vecprop)
vecprop_join_files(vecprop)
target_include_directories(vecprop PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(vecprop SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(vecprop
  PUBLIC vecprop_kernels
  PRIVATE TBB::tbb fmt::fmt ZLIB::ZLIB
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

if(NOT VECPROP_TABLES)
  return()
endif()

# Data files have a library of their own, so that a program that works on arrays links none of
# what they need. Debian's CMake package of libzip fails without its tools, hence pkg-config.
find_package(FastFloat REQUIRED)
find_package(PkgConfig REQUIRED)
# minizip would start a millisecond sooner, but Debian 12's cannot unpack Zip64.
pkg_check_modules(VECPROP_READERS REQUIRED libzip pugixml libutf8proc)

add_library(vecprop_tables STATIC ${table_sources})
add_library(vecprop::tables ALIAS vecprop_tables)
set_target_properties(vecprop_tables PROPERTIES EXPORT_NAME tables)
vecprop_configure(vecprop_tables)
vecprop_join_files(vecprop_tables)
target_include_directories(vecprop_tables SYSTEM PRIVATE ${VECPROP_READERS_INCLUDE_DIRS})
target_link_libraries(vecprop_tables
  PUBLIC vecprop
  PRIVATE fmt::fmt ${VECPROP_READERS_LINK_LIBRARIES} $<BUILD_INTERFACE:FastFloat::fast_float>)
