cmake_minimum_required(VERSION 4.4)
project(vecprop VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Back-propagation networks on the CPU, with SIMD and threads")

# No file is a module. The scan for them takes time, and would keep files from being joined.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Cross compilers come out later than native ones, and are left to the compile errors.
if(NOT CMAKE_CROSSCOMPILING)
  include(CheckSourceCompiles)
  check_source_compiles(CXX "#include <version>
    static_assert(_GLIBCXX_RELEASE >= 16);
    int main() {}" VECPROP_HAS_GCC_16)
  if(NOT VECPROP_HAS_GCC_16)
    message(FATAL_ERROR "vecprop needs GCC 16, or Clang with --gcc-install-dir of one, and "
                        "${CMAKE_CXX_COMPILER} is neither. Set CXX, and configure with --fresh.")
  endif()
endif()

include(GNUInstallDirs)

option(VECPROP_KERNELS_ONLY "Build only the kernels and their tests, as for a cross build" OFF)
option(VECPROP_TABLES "Build the readers of data files, which the command line needs"
       ${PROJECT_IS_TOP_LEVEL})
option(VECPROP_CLI "Build the command line" ${PROJECT_IS_TOP_LEVEL})
option(VECPROP_MPI "Let the command line run under mpirun, if Open MPI is installed" ON)
option(VECPROP_PYTHON "Build the Python module, as `pip install .` does" OFF)
option(VECPROP_BENCHMARKS "Build the benchmarks" OFF)
option(VECPROP_INSTALL "Install the library and its CMake package" ${PROJECT_IS_TOP_LEVEL})
if(VECPROP_CLI OR VECPROP_PYTHON)
  set(VECPROP_TABLES ON)
endif()

# These are shared by a whole build, so a project that includes this one keeps its own.
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and the examples" ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

# The settings of every target in this project. Only the need for C++23 reaches a user's code.
function(vecprop_configure target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  # Joined files see each other's names, so there only local ones can be checked for shadows.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic
    $<IF:$<BOOL:$<TARGET_PROPERTY:UNITY_BUILD>>,$<$<CXX_COMPILER_ID:GNU>:-Wshadow=local>,-Wshadow>)
  # No contraction: a multiply and an add that the compiler fuses on one CPU would change bits.
  target_compile_options(${target} PRIVATE -ffp-contract=off)
  # Copying a small struct as one vector, just after its fields were stored, stalls the CPU.
  target_compile_options(${target} PRIVATE -fno-tree-slp-vectorize)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
                                             OPTIMIZE_DEPENDENCIES ON)
endfunction()

# Small files spend most of their time on the same headers and templates, so many compile as one.
function(vecprop_join_files target)
  if(DEFINED CMAKE_UNITY_BUILD)
    return()
  endif()
  # With relative paths in the joined files, ccache also serves a copy of the source elsewhere.
  # In a subproject they would put the enclosing project on our include path.
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 64 UNITY_BUILD_RELOCATABLE ${PROJECT_IS_TOP_LEVEL})
  # GCC takes a joined file for a header, where an anonymous namespace would be a fault.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

add_subdirectory(kernels)
# With every sanitizer check, each SIMD file takes minutes to compile: the asan preset narrows them.
set(VECPROP_KERNEL_FLAGS "" CACHE STRING "More compiler flags for the kernels, as a list")
target_compile_options(vecprop_kernels PRIVATE ${VECPROP_KERNEL_FLAGS})

if(NOT VECPROP_KERNELS_ONLY)
  add_subdirectory(engine)
  add_subdirectory(tools/c)
  if(VECPROP_BENCHMARKS)
    add_subdirectory(bench)
  endif()
  if(VECPROP_CLI)
    add_subdirectory(tools/cli)
    if(VECPROP_MPI)
      add_subdirectory(tools/mpi)
    endif()
  endif()
  if(VECPROP_PYTHON)
    add_subdirectory(tools/python)
  endif()
  if(VECPROP_INSTALL)
    include(cmake/install.cmake)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
