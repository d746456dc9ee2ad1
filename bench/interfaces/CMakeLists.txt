# Two programs, so that each starts with only its own interface's libraries.
add_executable(through_cpp through_cpp.cpp)
vecprop_configure(through_cpp)
target_link_libraries(through_cpp PRIVATE vecprop_tables)

add_executable(through_c through_c.cpp)
vecprop_configure(through_c)
target_link_libraries(through_c PRIVATE vecprop::c)
