if(CMAKE_CROSSCOMPILING)
  # The host's GoogleTest libraries are for another processor.
  set(VECPROP_GTEST_SOURCE /usr/src/googletest CACHE PATH "GoogleTest's source, for a cross build")
  set(CMAKE_POLICY_VERSION_MINIMUM 3.10)  # Debian's asks for an older CMake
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
  # The time goes into compiling the tests, not into running their own code.
  target_compile_options(${folder}_tests PRIVATE $<$<CONFIG:Release>:-O1> -Wno-shadow)
  set_target_properties(${folder}_tests PROPERTIES UNITY_BUILD ON)
  target_link_libraries(${folder}_tests PRIVATE GTest::gtest_main GTest::gmock ${ARGN})
  target_compile_definitions(${folder}_tests PRIVATE
    VECPROP_TEST_DATA="${VECPROP_TEST_DATA}" VECPROP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME ${folder} COMMAND ${folder}_tests)
endfunction()

add_library(kernel_cases STATIC kernels/cases.cpp)
vecprop_configure(kernel_cases)
target_link_libraries(kernel_cases PUBLIC vecprop_kernels)
vecprop_test(kernels kernel_cases)

add_executable(prediction_digest kernels/prediction_digest.cpp)
vecprop_configure(prediction_digest)
target_link_libraries(prediction_digest PRIVATE kernel_cases)
add_test(NAME prediction_digest COMMAND prediction_digest)
set_tests_properties(prediction_digest PROPERTIES SKIP_RETURN_CODE 77)

if(VECPROP_KERNELS_ONLY)
  return()
endif()

find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(test_support STATIC support/checks.cpp support/rows.cpp)
vecprop_configure(test_support)
target_link_libraries(test_support PUBLIC vecprop GTest::gtest)

vecprop_test(engine test_support TBB::tbb)
vecprop_test(process test_support TBB::tbb)
vecprop_test(sharing test_support vecprop::c)
add_subdirectory(c)
vecprop_test(report test_support)

# Other builds would install the same files, and their users would need their sanitizers.
if(VECPROP_INSTALL AND CMAKE_BUILD_TYPE STREQUAL Release)
  add_test(NAME installed_package COMMAND ${CMAKE_COMMAND}
    -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DGENERATOR=${CMAKE_GENERATOR}
    -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${CMAKE_CXX_FLAGS}"
    -DLIBDIR=${CMAKE_INSTALL_LIBDIR} -DTABLES=${VECPROP_TABLES}
    -DMPIRUN=$<$<TARGET_EXISTS:vecprop_mpi>:${MPIEXEC_EXECUTABLE}>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/installed_package.cmake)
endif()

find_package(ZLIB REQUIRED)
vecprop_test(io vecprop nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_link_options(io_tests PRIVATE LINKER:--wrap=open,--wrap=fdatasync)  # to act as other disks
if(VECPROP_TABLES)
  vecprop_test(table vecprop_tables fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)
  vecprop_test(columns vecprop_tables fmt::fmt ZLIB::ZLIB)
  add_subdirectory(fuzz)
endif()
if(VECPROP_CLI)
  vecprop_test(cli vecprop nlohmann_json::nlohmann_json fmt::fmt ZLIB::ZLIB)
  target_compile_definitions(cli_tests PRIVATE VECPROP_PROGRAM="$<TARGET_FILE:vecprop_cli>")
  add_dependencies(cli_tests vecprop_cli)
  # The longest tests start first, and side by side.
  add_test(NAME real_data COMMAND cli_tests --gtest_filter=RealData.*)
  set_tests_properties(cli PROPERTIES ENVIRONMENT GTEST_FILTER=-RealData.*)
  set_tests_properties(cli real_data PROPERTIES COST 100)
endif()
if(TARGET vecprop_mpi)
  vecprop_test(mpi vecprop nlohmann_json::nlohmann_json fmt::fmt)
  target_compile_definitions(mpi_tests PRIVATE
    VECPROP_PROGRAM="$<TARGET_FILE:vecprop_cli>" VECPROP_MPIRUN="${MPIEXEC_EXECUTABLE}"
    VECPROP_MPI_SECONDS="$<IF:$<BOOL:${CMAKE_CROSSCOMPILING}>,3600,60>")  # emulation is slow
  add_dependencies(mpi_tests vecprop_cli)
endif()
