# A user's project, built against an installed libzarr.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

find_package(zarr 0.1 REQUIRED)
add_executable(quickstart ${EXAMPLE})
target_link_libraries(quickstart PRIVATE zarr::zarr)
