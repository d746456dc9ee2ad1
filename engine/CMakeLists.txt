find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(FastFloat REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(vecprop STATIC ${sources})
add_library(vecprop::vecprop ALIAS vecprop)
vecprop_configure(vecprop)
target_include_directories(vecprop PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(vecprop
  PUBLIC vecprop_kernels
  PRIVATE TBB::tbb fmt::fmt ZLIB::ZLIB
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:FastFloat::fast_float>)
