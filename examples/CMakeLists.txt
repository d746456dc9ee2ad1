# A project of its own, to copy from.
cmake_minimum_required(VERSION 4.4)
project(vecprop_examples LANGUAGES C CXX)

set(VECPROP_URL "" CACHE STRING "A git repository to build vecprop from, in place of an installed one")
set(VECPROP_TAG main CACHE STRING "Its branch, tag or commit")
if(VECPROP_URL)
  include(FetchContent)
  FetchContent_Declare(vecprop GIT_REPOSITORY ${VECPROP_URL} GIT_TAG ${VECPROP_TAG})
  FetchContent_MakeAvailable(vecprop)
else()
  find_package(vecprop 0.1 REQUIRED)
endif()

add_executable(fit_function fit_function.cpp)
target_link_libraries(fit_function PRIVATE vecprop::vecprop)

add_executable(newton newton.c)
target_compile_features(newton PRIVATE c_std_23)
target_link_libraries(newton PRIVATE vecprop::c m)

enable_testing()
add_test(NAME fit_function COMMAND fit_function)
add_test(NAME newton COMMAND newton)
if(TARGET vecprop::cli)
  foreach(script penguins autoencoder)
    add_test(NAME ${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh)
    set_tests_properties(${script} PROPERTIES
      ENVIRONMENT_MODIFICATION PATH=path_list_prepend:$<TARGET_FILE_DIR:vecprop::cli>)
  endforeach()
endif()
