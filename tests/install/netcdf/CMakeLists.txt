# A user's netCDF program, relinked so that it writes stores. The order of the two libraries does not matter.
cmake_minimum_required(VERSION 3.22)
project(netcdf_consumer LANGUAGES C)

find_package(zarr 0.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(netcdf REQUIRED IMPORTED_TARGET netcdf)
add_executable(program ${PROGRAM})
target_link_libraries(program PRIVATE PkgConfig::netcdf zarr::netcdf ${CMAKE_DL_LIBS})
