find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FANN REQUIRED fann)
find_package(Eigen3 REQUIRED PATHS ${VECPROP_PEERS_PREFIX} NO_DEFAULT_PATH)

# The peers get every freedom that vecprop's portable build denies itself.
add_library(peer_loops STATIC eigen.cpp fann.cpp layered_task.cpp layers.cpp openblas.cpp)
target_compile_options(peer_loops PRIVATE -march=native -ffp-contract=fast -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(peer_loops PRIVATE -mprefer-vector-width=512)
endif()
target_compile_definitions(peer_loops PRIVATE EIGEN_PACKAGE_VERSION="${Eigen3_VERSION}")
target_include_directories(peer_loops PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(peer_loops SYSTEM PRIVATE ${VECPROP_PEERS_PREFIX}/include)
# OpenBLAS is linked statically: a run path into the prefix would replace vecprop's libraries too.
target_link_libraries(peer_loops PRIVATE bench_common Eigen3::Eigen OpenMP::OpenMP_CXX floatfann
                                         ${VECPROP_PEERS_PREFIX}/lib/libopenblas.a)

add_executable(driver main.cpp serve.cpp)
vecprop_configure(driver)
target_compile_definitions(driver PRIVATE
  VECPROP_PACKAGE_VERSION="${PROJECT_VERSION}" FANN_PACKAGE_VERSION="${FANN_VERSION}"
  COMPILER_VERSION="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_libraries(driver PRIVATE bench_common peer_loops CLI11::CLI11 fmt::fmt
                                     nlohmann_json::nlohmann_json)
set_target_properties(driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
