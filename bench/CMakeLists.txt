add_library(bench_common STATIC common/problem.cpp common/task.cpp common/vecprop_task.cpp)
vecprop_configure(bench_common)
target_link_libraries(bench_common PUBLIC vecprop)

find_package(benchmark REQUIRED)
add_library(bench_suite STATIC suite.cpp)
vecprop_configure(bench_suite)
target_link_libraries(bench_suite PUBLIC bench_common PRIVATE benchmark::benchmark)

foreach(suite api_bench kernel_bench)
  add_executable(${suite} ${suite}.cpp)
  vecprop_configure(${suite})
  target_link_libraries(${suite} PRIVATE bench_suite)
endforeach()

add_executable(call_bench call_bench.cpp)
vecprop_configure(call_bench)
target_link_libraries(call_bench PRIVATE vecprop vecprop::c benchmark::benchmark)

if(VECPROP_TABLES)
  add_executable(read_table tables/read_table.cpp)
  vecprop_configure(read_table)
  target_link_libraries(read_table PRIVATE vecprop_tables)
  add_subdirectory(interfaces)
endif()

# bench/peers/run sets this to the folder in which it has installed the peers.
if(VECPROP_PEERS_PREFIX)
  add_subdirectory(peers/driver)
endif()
