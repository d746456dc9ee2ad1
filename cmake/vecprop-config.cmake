# vecprop is a static library, so its users link what it links.
include(CMakeFindDependencyMacro)
find_dependency(TBB)
find_dependency(fmt)
find_dependency(ZLIB)

include(${CMAKE_CURRENT_LIST_DIR}/vecprop-targets.cmake)
