# A user's project, built against an installed libzarr, or against the git repository at REPOSITORY.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

if(REPOSITORY)
  add_compile_options(-ffast-math) # as many models have it
  include(FetchContent)
  FetchContent_Declare(zarr GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(zarr)
else()
  find_package(zarr 0.1 REQUIRED)
endif()
add_executable(quickstart ${EXAMPLE})
target_link_libraries(quickstart PRIVATE zarr::zarr)
add_executable(quickstart_static ${EXAMPLE})
target_link_libraries(quickstart_static PRIVATE zarr::static)
