cmake_minimum_required(VERSION 3.25)
project(vecprop VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Back-propagation networks on the CPU, with SIMD and threads")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})

# The settings of every target in this project. None of them reaches a user's code.
function(vecprop_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # No contraction: a multiply and an add that the compiler fuses on one CPU would change bits.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF)
endfunction()

add_subdirectory(kernels)
add_subdirectory(engine)

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(tests)
endif()
