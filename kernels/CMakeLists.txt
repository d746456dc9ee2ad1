find_package(xsimd REQUIRED)

add_library(vecprop_kernels STATIC assembly.cpp dispatch.cpp)
vecprop_configure(vecprop_kernels)
target_include_directories(vecprop_kernels PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# Debian's xsimd target names a library, xtl, that does not exist.
target_include_directories(vecprop_kernels SYSTEM PRIVATE ${xsimd_INCLUDE_DIRS})

# A back end is optimised in every build type. Without inlining it would leave weak copies of
# shared functions, and the linker might hand its AVX copy to code that runs on any CPU.
function(vecprop_backend source)
  target_sources(vecprop_kernels PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "-O2;${ARGN}")
endfunction()

vecprop_backend(scalar/reference.cpp -fno-tree-vectorize)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  vecprop_backend(targets/avx2.cpp -mavx2 -mfma -mtune=skylake)
  vecprop_backend(targets/avx512.cpp -mavx512f -mavx512cd -mavx512dq -mavx512vl -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  # GCC's early scheduling would load all broadcasts at once, and spill sums to make room.
  vecprop_backend(targets/neon.cpp $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
endif()
