if(CMAKE_CROSSCOMPILING)
  # The host's GoogleTest libraries are for another processor.
  set(VECPROP_GTEST_SOURCE /usr/src/googletest CACHE PATH "GoogleTest's source, for a cross build")
  add_subdirectory(${VECPROP_GTEST_SOURCE} googletest EXCLUDE_FROM_ALL SYSTEM)
else()
  find_package(GTest REQUIRED)
endif()

set(VECPROP_TEST_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
    "Data sets that the project may not ship; tests that need one are skipped without it")

# One test program from the *_test.cpp files of a folder.
function(vecprop_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${folder}_tests ${sources})
  vecprop_configure(${folder}_tests)
  target_link_libraries(${folder}_tests PRIVATE GTest::gtest_main GTest::gmock ${ARGN})
  target_compile_definitions(${folder}_tests PRIVATE
    VECPROP_TEST_DATA="${VECPROP_TEST_DATA}" VECPROP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME ${folder} COMMAND ${folder}_tests)
endfunction()

if(VECPROP_KERNELS_ONLY)
  return()
endif()

find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

vecprop_test(table vecprop fmt::fmt nlohmann_json::nlohmann_json)
