enable_language(C)
find_package(Threads REQUIRED)

add_executable(c_tests api_test.c)
target_compile_options(c_tests PRIVATE -Wall -Wextra -Wpedantic)
target_compile_definitions(c_tests PRIVATE VECPROP_VERSION="${PROJECT_VERSION}")
target_link_libraries(c_tests PRIVATE vecprop::c Threads::Threads)
# The C++ flags bring in the sanitizers' run-time. The examples link as C.
set_target_properties(c_tests PROPERTIES C_STANDARD 23 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
add_test(NAME c COMMAND c_tests)

# The header is for solvers and firmware of any age.
add_test(NAME c99_header COMMAND ${CMAKE_C_COMPILER} -std=c99 -pedantic-errors -fsyntax-only -x c
                                 ${PROJECT_SOURCE_DIR}/tools/c/include/vecprop.h)

add_test(NAME c_exports COMMAND ${CMAKE_NM} --dynamic --defined-only $<TARGET_FILE:vecprop_c>)
set_tests_properties(c_exports PROPERTIES PASS_REGULAR_EXPRESSION "^([0-9a-f]+ T vecprop_[a-z0-9_]+\n)+$")
