# find_package(zarr-mpi) gives the target zarr::mpi, and zarr::mpi_fortran if that was built. Each brings the MPI
# of the project's languages.
include(CMakeFindDependencyMacro)
find_dependency(zarr)
find_dependency(MPI)
if(TARGET zarr::mpi)
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
set_property(TARGET zarr::mpi APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<TARGET_NAME_IF_EXISTS:MPI::MPI_C>
             $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
if(TARGET MPI::MPI_Fortran AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/fortran-targets.cmake)
  find_dependency(zarr-fortran)
  include(${CMAKE_CURRENT_LIST_DIR}/fortran-targets.cmake)
endif()
