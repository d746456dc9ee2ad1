# The compiler of tools/scripts/install-arm-compiler, with qemu-user to run what it builds.
cmake_path(SET prefix NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build/arm-gcc)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER ${prefix}/bin/aarch64-conda-linux-gnu-g++)
set(CMAKE_C_COMPILER ${prefix}/bin/aarch64-conda-linux-gnu-gcc)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu max)

# xsimd is headers only, so the host's package serves. The psABI notes are about GCC 9.
set(xsimd_DIR /usr/lib/x86_64-linux-gnu/cmake/xsimd CACHE PATH "The folder of xsimdConfig.cmake")
set(CMAKE_CXX_FLAGS_INIT "-idirafter /usr/include -Wno-psabi")
