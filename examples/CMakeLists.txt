# A project of its own, to copy from. The tests build it in both ways.
cmake_minimum_required(VERSION 3.25)
project(vecprop_examples LANGUAGES CXX)

if(VECPROP_SOURCE)
  add_subdirectory(${VECPROP_SOURCE} vecprop)
else()
  find_package(vecprop 0.1 REQUIRED)
endif()

enable_testing()
foreach(example regression classification)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE vecprop::vecprop)
  add_test(NAME ${example} COMMAND ${example})
endforeach()
