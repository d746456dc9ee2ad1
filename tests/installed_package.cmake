# Installs the build in BUILD, moves the prefix, and builds and runs the examples against it.
set(work ${BUILD}/tests/installed_package)
file(REMOVE_RECURSE ${work})

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/first)
file(RENAME ${work}/first ${work}/prefix)
run(${CMAKE_COMMAND} -S ${SOURCE}/examples -B ${work}/build -G ${GENERATOR}
    -DCMAKE_CXX_COMPILER=${COMPILER} "-DCMAKE_CXX_FLAGS=${FLAGS}" -Dvecprop_ROOT=${work}/prefix)
run(${CMAKE_COMMAND} --build ${work}/build)
run(${CMAKE_CTEST_COMMAND} --test-dir ${work}/build --no-tests=error --output-on-failure)

# The same without CMake.
set(ENV{PKG_CONFIG_PATH} ${work}/prefix/${LIBDIR}/pkgconfig)
function(run_shell line)
  run(sh -ec "${line}" WORKING_DIRECTORY ${work})
endfunction()

run_shell("\${CC:-cc} '${SOURCE}/examples/newton.c' -o newton $(pkg-config --cflags --libs vecprop_c) -lm \
             -Wl,-rpath,$(pkg-config --variable=libdir vecprop_c)
           ./newton
           ${COMPILER} -std=c++23 -c '${SOURCE}/examples/fit_function.cpp' $(pkg-config --cflags vecprop)
           ${COMPILER} fit_function.o -o fit_function $(pkg-config --libs vecprop)
           ./fit_function")
if(TABLES)
  # The example reads no file, so the linker is told to take the readers anyway.
  run_shell("${COMPILER} fit_function.o -Wl,--whole-archive $(pkg-config --libs vecprop_tables) \
               -Wl,--no-whole-archive")
endif()

# The program finds its module in the library folder. The ranks use no network.
if(MPIRUN)
  run_shell("test $(ls prefix/bin) = vecprop
             '${MPIRUN}' --allow-run-as-root --oversubscribe --timeout 60 --mca plm isolated \
               --mca oob_tcp_if_include lo --mca pml ob1 --mca btl self,vader -n 2 \
               prefix/bin/vecprop train '${SOURCE}/data/classic/sphere-train.csv' --hidden 2 --epochs 1")
endif()

file(READ ${SOURCE}/docs/library.md manual)
file(READ ${SOURCE}/examples/fit_function.cpp example)
string(FIND "${manual}" "${example}" position)
if(position EQUAL -1)
  message(FATAL_ERROR "docs/library.md does not show examples/fit_function.cpp as it is")
endif()
