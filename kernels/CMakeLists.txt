find_package(xsimd REQUIRED)

add_library(vecprop_kernels STATIC dispatch.cpp)
vecprop_configure(vecprop_kernels)
target_include_directories(vecprop_kernels PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
