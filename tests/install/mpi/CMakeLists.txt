# A user's project, built against an installed zarr-mpi.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)
if(WITH_FORTRAN)
  enable_language(Fortran)
endif()

find_package(zarr-mpi 0.1 REQUIRED)
add_executable(steps ${EXAMPLES}/steps.c)
target_link_libraries(steps PRIVATE zarr::mpi)
if(WITH_FORTRAN)
  add_executable(heat ${EXAMPLES}/heat.f90)
  target_link_libraries(heat PRIVATE zarr::mpi_fortran)
endif()
