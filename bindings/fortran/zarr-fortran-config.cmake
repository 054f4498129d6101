# find_package(zarr-fortran) gives the target zarr::fortran.
include(CMakeFindDependencyMacro)
find_dependency(zarr)
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
