set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(NOT MPI_FOUND)
  return()
endif()

# A module that the program loads under mpirun: linking libmpi would slow every start.
add_library(vecprop_mpi MODULE link.cpp)
vecprop_configure(vecprop_mpi)
target_link_libraries(vecprop_mpi PRIVATE MPI::MPI_CXX)
set_target_properties(vecprop_mpi PROPERTIES
  PREFIX "" OUTPUT_NAME vecprop-mpi LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(vecprop_cli vecprop_mpi)
if(VECPROP_INSTALL)
  install(TARGETS vecprop_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR}/vecprop COMPONENT mpi)
endif()
