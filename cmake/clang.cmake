# Clang, with the C++ library of the g++ on the PATH. It would otherwise take the system's.
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
execute_process(COMMAND g++ -print-file-name= OUTPUT_VARIABLE gcc_folder
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(CMAKE_CXX_FLAGS_INIT "\"--gcc-install-dir=${gcc_folder}\"")
