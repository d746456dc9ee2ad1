add_library(bench_common STATIC common/problem.cpp common/task.cpp common/vecprop_task.cpp)
vecprop_configure(bench_common)
target_link_libraries(bench_common PUBLIC vecprop)

find_package(benchmark REQUIRED)
add_executable(api_bench api_bench.cpp)
vecprop_configure(api_bench)
target_link_libraries(api_bench PRIVATE bench_common benchmark::benchmark)

# bench/peers/run sets this to the folder in which it has installed the peers.
if(VECPROP_PEERS_PREFIX)
  add_subdirectory(peers/driver)
endif()
