# test_docs.py copies this project, and builds each compiled block of the manual in it.
cmake_minimum_required(VERSION 4.4)
project(vecprop_snippets LANGUAGES C CXX Fortran)
find_package(vecprop REQUIRED)

add_executable(cpp snippet.cpp)
target_link_libraries(cpp PRIVATE vecprop::tables)
add_executable(c snippet.c)
target_link_libraries(c PRIVATE vecprop::c m)
add_executable(fortran snippet.f90)
target_link_libraries(fortran PRIVATE vecprop::c)
