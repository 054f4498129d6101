# A user's Fortran project, built against an installed zarr-fortran.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES Fortran)

find_package(zarr-fortran 0.1 REQUIRED)
add_executable(model ${EXAMPLE})
target_link_libraries(model PRIVATE zarr::fortran)
